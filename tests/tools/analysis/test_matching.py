"""`match_rows`."""

import csv
from pathlib import Path

import pytest

from tests.support.desk import Desk
from tools.analysis.matching import rows as matching
from tools.analysis.matching.pairing import matches

PRODUCTS = Path(__file__).parents[4] / "shared/data/products"
OURS = {"name": ["Tesla Model 3", "Acme Kettle 1.7L", None, "Acme Toaster T200"], "price": [100, 30, 5, 20]}
THEIRS = {
    "title": ["ACME 2-slice toaster, T-200", "Tesla Model Y", "Acme electric kettle, 1.7 l"],
    "price": [22, 90, 28],
}


@pytest.fixture
def match(tables):
    async def match(left=OURS, right=THEIRS, query="SELECT * FROM {}", **arguments):
        handles = {"left": await tables.store(left), "right": await tables.store(right, query)}
        columns = {"left_column": next(iter(left)), "right_column": next(iter(right))}
        return await tables.call("match_rows", **handles | columns | arguments)

    return match


def pairs(rows):
    return [list(row.values())[:-1] for row in rows]


async def test_every_left_row_comes_with_its_match_or_with_nulls(tables, match):
    reply = await match()
    assert reply["columns"] == ["left_name", "left_price", "right_title", "right_price", "score"]
    assert pairs(tables.rows(reply)) == [
        ["Tesla Model 3", 100, None, None],
        ["Acme Kettle 1.7L", 30, "Acme electric kettle, 1.7 l", 28],
        [None, 5, None, None],
        ["Acme Toaster T200", 20, "ACME 2-slice toaster, T-200", 22],
    ]
    assert [reply[name] for name in ("estimate", "matched", "unmatched", "right_unmatched")] == [
        True,
        2,
        2,
        1,
    ]


async def test_the_preview_shows_the_least_sure_pairs_first(match):
    same = [f"Widget {number}" for number in range(100, 140)]
    reply = await match(
        {"name": [*same, "Hario grinder", "Teapot"]}, {"name": ["Hario Skerton grinder", *same]}
    )
    assert reply["rows"][0][:2] == ["Hario grinder", "Hario Skerton grinder"]
    assert reply["rows"][0][2] < reply["rows"][1][2] == 1
    assert (reply["rows"][-1], reply["result_count"]) == (["Teapot", None, None], 42)


async def test_the_reply_says_when_it_shows_only_some_unmatched_rows(match):
    ours = ["Kettle", "Teapot", "Ladle", "Whisk", "Sieve", "Grater", "Apron"]
    reply = await match({"name": ours}, {"name": ["Kettle"]})
    assert len(reply["rows"]) == 5
    assert "(a few of 6; for all, query WHERE score IS NULL)" in " ".join(reply["notes"])


async def test_chinese_names(tables, match):
    ours = ["格兰仕微波炉 20L", "格兰仕烤箱 32L", "光明酸奶 200g*12", "小米15 Pro 256GB", "光明鲜牛奶 950ml"]
    theirs = [
        "光明 酸奶 200克×12盒",
        "小米15 256G",
        "格兰仕（Galanz）家用微波炉20升",
        "格兰仕烤箱 42升",
        "三元鲜牛奶 950ml",
    ]
    rows = tables.rows(await match({"名称": ours}, {"名称": theirs}))
    assert [row["right_名称"] for row in rows] == [theirs[2], None, theirs[0], None, None]


async def test_a_right_row_goes_to_its_likest_name_and_is_used_once(tables, match):
    reply = await match({"name": ["Blue mug large", "Blue mug", "Blue mug"]}, {"name": ["blue MUG"]})
    assert [row["right_name"] for row in tables.rows(reply)] == [None, "blue MUG", None]
    assert reply["notes"][-1].startswith("1 unmatched rows repeat a matched name")


async def test_an_empty_side_leaves_every_row_unmatched(tables, match):
    reply = await match(query="SELECT * FROM {} WHERE false")
    assert [row["score"] for row in tables.rows(reply)] == [None] * 4
    empty = await tables.store(OURS, "SELECT * FROM {} WHERE false")
    reply = await tables.call("match_rows", left=empty, right=empty, left_column="name", right_column="name")
    assert (reply["result_count"], reply["columns"][-1]) == (0, "score")


async def test_a_wrong_call_is_told_why(match, monkeypatch):
    assert (await match(right_column="titel"))["error"]["hint"] == "Did you mean title?"
    assert "not names" in (await match({"cost": [1.5]}))["error"]["message"]
    monkeypatch.setattr(matching, "MOST_ROWS", 3)
    assert (await match())["error"]["kind"] == "refused"


async def test_a_figure_from_it_is_an_estimate_in_the_report_and_replays(tables, match):
    gap = await tables.sql(
        f"SELECT sum(left_price - right_price) + 7 AS gap FROM {(await match())['result']}"
    )
    saved = await tables.save("The gap is {{@a.gap}}.", a=gap)
    assert "matched automatically by name" in " ".join(tables.banner(saved))
    tables.write("t1", THEIRS | {"price": [22, 90, 18]})
    assert (tables.text(saved), tables.text(await tables.replayed(saved))) == (
        "The gap is 7.",
        "The gap is 17.",
    )


async def test_a_made_up_column_stays_marked_under_its_new_name(tables, match):
    reply = await match(query="SELECT title, 4242 AS price FROM {}")
    total = await tables.sql(
        f"SELECT max(left_price) AS ours, max(right_price) AS theirs FROM {reply['result']}"
    )
    assert not (await tables.save("Ours is {{@a.ours}}.", a=total)).get("untraced")
    assert (await tables.save("Theirs is {{@a.theirs}}.", a=total))["untraced"]


async def test_a_warning_stays_with_its_column(tables):
    left = await tables.handle(
        "sql_query", source="shop", query="SELECT nation, year / 7 AS cut, total FROM orders"
    )
    right = await tables.store({"nation": ["Chile"]})
    found = await tables.handle(
        "match_rows", left=left, right=right, left_column="nation", right_column="nation"
    )
    markdown = "{{@a.left_cut[right_nation=Chile]}}, {{@a.left_total[right_nation=Chile]}}"
    assert tables.shown(await tables.save(markdown, a=found)) == "289 [in doubt], 1,234,567"


async def test_a_cut_side_gives_an_incomplete_result(open_service, site, tmp_path):
    desk = Desk(open_service, site, tmp_path, limits="max_rows = 3")
    left, right = (
        await desk.sql("SELECT nation FROM orders WHERE id = 1"),
        await desk.sql("SELECT nation FROM orders"),
    )
    reply = await desk.call("match_rows", left=left, right=right, left_column="nation", right_column="nation")
    assert reply["complete"] is False


@pytest.mark.skipif(not PRODUCTS.exists(), reason="../shared is absent")
def test_abt_and_buy():
    def read(name):
        with (PRODUCTS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))[1:]

    abt, buy, truth = read("abt"), read("buy"), set(map(tuple, read("matches")))
    found = matches([row[1] for row in abt], [row[1] for row in buy], lambda: None)
    right = sum((abt[each.left][0], buy[each.right][0]) in truth for each in found)
    assert 2 * right / (len(found) + len(truth)) >= 0.96
