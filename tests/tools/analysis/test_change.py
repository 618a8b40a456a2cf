"""`explain_change` over a stored result."""

import itertools
from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from tests.support.desk import Desk
from tools.analysis.change.measure import Amounts, Measure
from tools.analysis.change.rows import explained

REGIONS, CHANNELS, PLANS = (
    ["North", "South", "East", "West", "Centre"],
    ["Web", "Shop", "App", "Phone"],
    "ABC",
)
GRID = list(itertools.product(REGIONS, CHANNELS, PLANS))


def grid(factor=lambda region, channel, plan: 1, sign=lambda region: 1):
    """Every cell holds 1,000 and grows by a tenth, and then by `factor`."""
    region, channel, plan = map(list, zip(*GRID, strict=True))
    return {
        "region": region,
        "channel": channel,
        "plan": plan,
        "before": [1000 * sign(cell[0]) for cell in GRID],
        "after": [round(1100 * factor(*cell) * sign(cell[0])) for cell in GRID],
    }


@pytest.fixture
def explain(tables):
    async def explain(columns, query="SELECT * FROM {}", **arguments):
        explain.reply = await tables.call(
            "explain_change", source=await tables.store(columns, query), **arguments
        )
        return explain.reply["error"] if "error" in explain.reply else tables.rows(explain.reply)

    return explain


def brief(rows, *names):
    return [[row[name] for name in names or ("slice", "before", "after", "change")] for row in rows]


async def test_it_names_the_slice_that_moved_and_not_the_largest(explain):
    columns = grid(lambda region, channel, _: 0.5 if (region, channel) == ("East", "App") else 1)
    rows = await explain(columns, by=["region", "channel", "plan"], before="before", after="after")
    assert [list(row.values()) for row in rows] == [
        ["region = East, channel = App", "East", "App", None, 3000, 1650, -1350],
        ["…", None, None, None, 57000, 62700, 5700],
    ]
    assert explain.reply["columns"] == ["slice", "region", "channel", "plan", "before", "after", "change"]
    assert explain.reply["overall"] == {"before": 60000, "after": 64350, "change": 4350}
    assert "not proof of its cause" in explain.reply["notes"][0]


async def test_slices_that_cross_share_no_row_and_say_so(explain):
    rows = await explain(
        grid(lambda region, channel, _: 0.2 ** (region == "East") * 1.5 ** (channel == "Web"))
    )
    assert brief(rows) == [
        ["region = East", 12000, 2970, -9030],
        ["channel = Web, region ≠ East", 12000, 19800, 7800],
        ["…", 36000, 39600, 3600],
    ]


async def test_new_and_vanished_slices_count(explain):
    columns = {"product": [*"abcdefg"], "before": [500, 300, 200, 400, 250, None, 600]}
    rows = await explain(columns | {"after": [510, 305, 200, 410, 255, 900, None]})
    assert brief(rows) == [["product = f", 0, 900, 900], ["product = g", 600, 0, -600], ["…", 1650, 1680, 30]]


async def test_drift_of_a_few_percent_is_no_finding(explain):
    drift = {"North": 1.04, "South": 0.96, "Web": 1.03, "Phone": 0.97, "B": 1.05}
    rows = await explain(grid(lambda *cell: np.prod([drift.get(each, 1) for each in cell])))
    assert brief(rows, "slice", "before") == [["…", 60000]]
    assert explain.reply["notes"][0].startswith("Nothing stands out")


@pytest.mark.parametrize(
    ("before", "after", "slices"),
    [
        ([100, 100, 100], [100, 40, 100], ["x = b", "…"]),
        ([700.0, 300.0], [400.0, 303.0], ["x = a", "…"]),
        ([3, 4, 5], [6, 4, 5], ["…"]),
        ([5000], [100], ["…"]),
        ([0, 0], [10, 30], ["…"]),
    ],
)
async def test_a_table_of_a_few_rows(explain, before, after, slices):
    rows = await explain({"x": [*"abc"][: len(before)], "before": before, "after": after})
    assert [row["slice"] for row in rows] == slices


async def test_a_loss_that_grew_like_the_rest_is_no_finding_but_one_that_deepened_is(explain):
    def sign(region):
        return -1 if region == "West" else 1

    assert brief(await explain(grid(lambda *_: 1.3, sign))) == [["…", 36000, 51480, 15480]]
    rows = await explain(grid(lambda region, _, plan: 3 if (region, plan) == ("West", "A") else 1, sign))
    assert brief(rows)[0] == ["region = West, plan = A", -4000, -13200, -9200]


async def test_decimals_and_huge_integers_add_up_to_the_last_digit(explain):
    before = [Decimal("12345678901234567890.01"), Decimal("22345678901234567890.02")] * 2
    rows = await explain({"x": [*"abcd"], "before": before, "after": [Decimal("0.1"), *before[1:]]})
    assert brief(rows, "slice", "change") == [["x = a", Decimal("-12345678901234567889.91")], ["…", 0]]
    assert rows[1]["after"] == Decimal("57037036703703703670.05")
    (row,) = await explain({"x": [*"abc"], "before": [2**62 + 1] * 3, "after": [2**62 + 2] * 3})
    assert (row["before"], row["change"]) == (3 * 2**62 + 3, 3)


async def test_a_null_value_is_a_slice_and_other_values_keep_their_type(explain):
    columns = {"store": [1, 2, 3, None], "before": [900] * 4}
    assert brief(await explain(columns | {"after": [900, 900, 900, 90]}, by=["store"]), "slice", "store") == [
        ["store = ∅", "∅"],
        ["…", None],
    ]
    assert (await explain(columns | {"after": [90, 900, 900, 900]}, by=["STORE"]))[0]["store"] == 1


async def test_chinese_slices_hold_no_english(explain):
    columns = {"地区": ["华东", "华南", "华北", "西南"], "上月": [800] * 4, "本月": [810, 805, 300, 795]}
    rows = await explain(columns, before="上月", after="本月")
    assert [row["slice"] for row in rows] == ["地区 = 华北", "…"]


async def test_a_dimension_with_one_of_our_names_gets_another(explain):
    await explain({"change": [*"ab"], "before": [1, 2], "after": [1, 2]})
    assert explain.reply["columns"] == ["slice", "change_2", "before", "after", "change"]


async def test_one_of_many_values_is_found(explain):
    random = np.random.default_rng(1)
    size = 30_000
    columns = {
        name: [f"{name}{n}" for n in random.integers(0, most, size)]
        for name, most in (("a", 9000), ("b", 700), ("c", 90))
    }
    before = random.uniform(50, 150, size)
    after = before * random.normal(1, 0.05, size) * np.where(np.array(columns["b"]) == "b77", 3, 1)
    rows = await explain(columns | {"before": before, "after": after})
    assert [row["slice"] for row in rows] == ["b = b77", "…"]


async def test_a_dimension_that_only_tells_the_periods_apart_is_not_searched(explain):
    columns = {
        "month": [date(2026, 11, 1)] * 4 + [date(2026, 12, 1)] * 4,
        "x": [*"abcd"] * 2,
        "before": [500] * 4 + [None] * 4,
        "after": [None] * 4 + [500, 500, 100, 500],
    }
    assert brief(await explain(columns, by=["month", "x"]), "slice") == [["x = c"], ["…"]]
    assert "Not searched, as hardly any values occur in both periods: month." in explain.reply["notes"]


RATIO = {"before": "n0/d0", "after": "n1 / d1"}
SHARES = ("slice", "before", "after", "mix", "rate", "contribution")


async def test_a_ratio_that_rose_in_one_slice_is_all_rate(explain):
    columns = {
        "x": [*"abcd"],
        "n0": [100] * 4,
        "d0": [1000] * 4,
        "n1": [100, 100, 100, 300],
        "d1": [1000] * 4,
    }
    assert brief(await explain(columns, **RATIO), *SHARES) == [
        ["x = d", 0.1, 0.3, 0, approx(0.05), approx(0.05)],
        ["…", 0.1, 0.1, 0, 0, 0],
    ]
    assert explain.reply["overall"] == approx({"before": 0.1, "after": 0.15, "change": 0.05})


async def test_adding_up_the_ratios_of_its_rows_is_in_doubt(tables, explain):
    await explain(
        {"x": [*"ab"], "n0": [100, 100], "d0": [1000] * 2, "n1": [100, 300], "d1": [1000] * 2}, **RATIO
    )
    sums = "sum(change) AS wrong, sum(contribution) AS step, sum(before * share_before) AS start"
    handle = await tables.sql(f"SELECT {sums} FROM {explain.reply['result']}")
    saved = await tables.save(
        "{{@a.wrong | round:1}}; {{@a.step | round:1}}; {{@a.start | round:1}}", a=handle
    )
    assert tables.shown(saved) == "0.2 [in doubt]; 0.1; 0.1"


async def test_a_ratio_that_rose_though_no_slice_did_is_all_mix(explain):
    columns = {"x": [*"abcd"], "n0": [100, 100, 100, 500], "d0": [1000] * 4}
    rows = await explain(columns | {"n1": [100, 100, 100, 1500], "d1": [1000, 1000, 1000, 3000]}, **RATIO)
    assert brief(rows, *SHARES) == [
        ["x = d", 0.5, 0.5, approx(0.1), 0, approx(0.1)],
        ["…", 0.1, 0.1, 0, 0, 0],
    ]


async def test_a_slice_that_only_grew_does_not_explain_a_ratio(explain):
    columns = {"x": [*"abcd"], "n0": [100] * 4, "d0": [1000] * 4, "n1": [100, 100, 100, 300]}
    assert brief(await explain(columns | {"d1": [1000, 1000, 1000, 3000]}, **RATIO), "slice") == [["…"]]


async def test_a_rate_is_followed_where_hardly_any_combination_occurs_in_both_periods(explain):
    random, is_now = np.random.default_rng(1), np.arange(20_000) >= 10_000
    columns = {name: random.integers(0, 9, 20_000) for name in "abcdefg"}
    is_hit = random.random(20_000) < np.where(is_now & (columns["c"] == 4), 0.3, 0.08)
    columns |= {"n0": is_hit & ~is_now, "d0": ~is_now, "n1": is_hit & is_now, "d1": is_now}
    first, _ = await explain(columns, by=[*"abcdefg"], **RATIO)
    assert (first["slice"], first["rate"]) == ("c = 4", approx(0.22 / 9, rel=0.2))


async def test_a_new_slice_has_no_ratio_before(explain):
    columns = {"x": [*"abcd"], "n0": [100, 100, 100, None], "d0": [1000, 1000, 1000, None]}
    rows = await explain(columns | {"n1": [100, 100, 100, 500], "d1": [1000] * 4}, **RATIO)
    assert brief(rows, *SHARES)[0] == ["x = d", None, 0.5, approx(0.1), 0, approx(0.1)]


async def test_a_small_fall_in_a_rate_near_one_stands_out(explain):
    columns = {"x": [*"abcd"], "n0": [9900] * 4, "d0": [10000] * 4, "n1": [9900, 9500, 9895, 9905]}
    assert brief(await explain(columns | {"d1": [10000] * 4}, **RATIO), "slice") == [["x = b"], ["…"]]


async def test_a_quantity_times_a_price_splits_into_volume_price_and_mix(explain):
    columns = {"x": [*"ab"], "q0": [100, 100], "p0": [10, 30], "q1": [100, 150], "p1": [12, 30]}
    rows = await explain(columns, before="q0*p0", after="q1*p1")
    totals = {name: sum(row[name] for row in rows) for name in ("change", "volume", "price", "mix")}
    assert totals == approx({"change": 1700, "volume": 1000, "price": 200, "mix": 500})


async def test_the_price_may_come_first(explain):
    columns = {"x": ["a"], "n0": [100], "price0": [10], "n1": [100], "price1": [12]}
    assert brief(await explain(columns, before="price0*n0", after="price1*n1"), "volume", "price") == [
        [0, 200]
    ]


async def test_a_column_may_have_a_sign_in_its_name(explain):
    columns = {"x": [*"ab"], "w/48": [10, 20], "w/49": [11, 22], "n": [5, 5]}
    assert brief(await explain(columns, before="w/48", after="w/49")) == [["…", 30, 33, 3]]
    assert brief(await explain(columns, before="w/48/n", after="w/49/n"), "before") == [[3]]


@pytest.mark.parametrize(
    ("value", "is_refused"),
    [
        ("avg(v)", True),
        ("round(median(v), 2)", True),
        ("100.0 * sum(v) / nullif(count(*), 0)", True),
        ("sum(v) / 100", False),
        ("avg(v) * count(*)", False),
        ("max(CASE WHEN v > 0 THEN v END)", False),
    ],
)
async def test_averages_and_ratios_are_not_added_up(tables, value, is_refused):
    query = f"WITH g AS (SELECT x, {value} AS a FROM {{}} GROUP BY x) SELECT x, a AS b FROM g"
    first = await tables.store({"x": [*"aab"], "v": [1, 2, 3]}, query)
    second = await tables.sql(f"SELECT x, b AS before, b * 2 AS after FROM {first}")
    reply = await tables.call("explain_change", source=await tables.sql(f"SELECT * FROM {second}"))
    assert ("its rows do not add up" in reply.get("error", {}).get("message", "")) == is_refused, reply


async def test_adding_up_distinct_counts_is_in_doubt(tables, explain):
    query = "SELECT x, count(DISTINCT v) AS before, count(DISTINCT v) + 1 AS after FROM {} GROUP BY x"
    await explain({"x": [*"aab"], "v": [1, 2, 1]}, query)
    saved = await tables.save("It is {{@a.after}}.", a=explain.reply["result"])
    assert tables.shown(saved) == "It is 5 [in doubt]."


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"before": "befor", "after": "after"}, "Did you mean before?"),
        ({"before": "x", "after": "after", "by": ["zero"]}, "x does not hold numbers"),
        ({"before": "before/zero", "after": "after"}, "not of the same form"),
        ({"before": "before/zero", "after": "after/before"}, "no value before"),
        ({"before": "zero", "after": "zero"}, "Neither period has any data"),
        ({"before": "nan", "after": "after"}, "NaN or infinity"),
        ({"before": "zero"}, "needs before and after"),
        ({"by": ["tags"]}, "holds lists or objects"),
        ({"period": "last month"}, "A handle takes only"),
    ],
)
async def test_a_wrong_call_is_told_why(explain, arguments, said):
    columns = {"x": [*"ab"], "before": [1, 2], "after": [2, 3], "zero": [0, 0], "nan": [1, float("nan")]}
    error = await explain(columns, "SELECT *, [1] AS tags FROM {}", **arguments)
    assert said in f"{error['message']} {error['hint']}"


@pytest.mark.parametrize(
    "query", ["SELECT * FROM {} WHERE false", "SELECT * REPLACE (NULL AS before) FROM {}"]
)
async def test_a_period_with_no_values_is_not_taken_for_zero(explain, query):
    assert (await explain(grid(), query))["message"] == "before has no values, so that period is not known."


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["sum", "ratio", "product"])
def test_the_rows_of_any_table_add_up(kind):
    labels = [
        ["a", "", None],
        [True, False, None],
        [1.5, float("nan"), 2.0],
        [date(2026, 1, 1), date.max, None],
    ]
    for seed in range(150):
        random = np.random.default_rng(seed)
        size, least = random.integers(1, 40), random.choice([-900, 0])
        by = {
            f"d{n}": pa.array(each).take(random.integers(0, 3, size))
            for n, each in enumerate(labels[: 1 + seed % 4])
        }
        amounts, weights = random.integers([[[least]], [[0]]], 1000, (2, 2, size)) * (
            random.random((2, 2, size)) < 0.7
        )
        amounts[1] *= np.where(by["d0"].is_null(), 20, 1)
        weights[:, 0] += 1
        amounts[0, 0] += 1001
        parts = [Amounts(*(pa.chunked_array([each]) for each in part)) for part in (amounts, weights)]
        measure = Measure(kind, *parts[: 1 + (kind != "sum")])
        (table,) = explained(measure, list(by), pa.table(by).column, lambda: None)[0].batches
        totals = amounts.sum(axis=1) / (weights.sum(axis=1) if kind == "ratio" else 1)
        steps = {"sum": ["change"], "ratio": ["mix", "rate"], "product": ["volume", "price", "mix"]}[kind]
        assert sum(sum(table[name].to_pylist()) for name in steps) == approx(
            totals[1] - totals[0], abs=1e-6
        ), seed


async def test_a_warning_passes_on_only_from_a_column_that_is_used(tables):
    query = "SELECT nation, year / 7 AS cut, total, total * 2 AS more FROM orders"
    handle = await tables.handle("sql_query", source="shop", query=query)
    for before, is_doubted in (("cut", True), ("total", False)):
        found = await tables.handle("explain_change", source=handle, before=before, after="more")
        assert bool((await tables.save("{{table @a}}", a=found)).get("warnings")) == is_doubted


async def test_a_cut_result_gives_an_incomplete_one(open_service, site, tmp_path):
    desk = Desk(open_service, site, tmp_path, limits="max_rows = 3")
    handle = await desk.sql("SELECT nation, total AS before, total AS after FROM orders")
    assert (await desk.call("explain_change", source=handle))["complete"] is False


async def test_a_made_up_column_stays_marked(tables, explain):
    await explain({"x": [*"ab"], "v": [5, 6]}, "SELECT x, 4242 AS was, v FROM {}", before="was", after="v")
    handle = explain.reply["result"]
    assert (await tables.save("It is {{@a.after}}.", a=handle)).get("untraced", []) == []
    assert (await tables.save("It was {{@a.before}}.", a=handle))["untraced"]


async def test_a_replay_finds_the_slice_of_the_day(tables, explain):
    await explain(grid(lambda region, *_: 0.5 if region == "East" else 1))
    saved = await tables.save("See {{@a.slice[lowest change]}}.", a=explain.reply["result"])
    assert tables.text(saved) == "See East."
    tables.write("t0", grid(lambda _, channel, __: 0.5 if channel == "App" else 1))
    assert tables.text(await tables.replayed(saved)) == "See App."
