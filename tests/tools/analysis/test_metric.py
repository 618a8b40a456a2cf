"""`explain_change` over a defined metric."""

import itertools
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from pytest import approx

from tests.support.warehouse import loaded, stored_rows

DEFINITIONS = """
format = 1
joins = ["sales.product_id -> products.id"]
[tables.sales]
time = "sold_on"
dimensions = ["market", "channel", "email", "sold_on"]
[tables.products]
dimensions = ["category"]
[metrics]
revenue = { sql = "sum(sales.price * sales.quantity)", format = "USD" }
units.sql = "sum(sales.quantity)"
unit_price.sql = "revenue / units"
takings.sql = "units * unit_price"
refunds.sql = "sum(sales.refunded)"
refund_rate = { sql = "refunds / units", format = "percent" }
kept_pct.sql = "round(100 * (1 - refund_rate), 1)"
net_rate.sql = "refund_rate - refunds / units / 2"
mean_price.sql = "avg(sales.price)"
buyers.sql = "count(DISTINCT sales.email)"
spend_a_buyer.sql = "revenue / buyers"
middle_price.sql = "median(sales.price)"
odd.sql = "refund_rate + unit_price / refunds"
"""
DECEMBER = {"period": "2026-12"}


def shop():
    """In December, tea in Peru costs 15 for 10, and refunds on the web are three times what they were."""
    sales = []
    for month, market, channel, product in itertools.product(
        (11, 12), ("Peru", "Chile", "Japan", "Kenya"), ("Web", "Shop", "App"), (1, 2, 3)
    ):
        sales.append(
            {
                "sold_on": date(2026, month, 5),
                "market": market,
                "channel": channel,
                "product_id": product,
                "email": f"{market}{product}@example.com",
                "quantity": 100,
                "price": Decimal("15.00" if (month, market, product) == (12, "Peru", 1) else "10.00"),
                "refunded": 15 if (month, channel) == (12, "Web") else 5,
            }
        )
    products = pa.table({"id": [1, 2, 3], "category": ["Tea", "Coffee", "Cocoa"]})
    return {"sales": pa.Table.from_pylist(sales), "products": products}


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def service(engine, request, open_service, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "shop.definitions.toml").write_text(DEFINITIONS)
    return open_service("[sources.shop]\n" + loaded(engine, request, tmp_path / "data", shop()))


async def explain(service, metric, **arguments):
    reply = await service.call("explain_change", {"metric": metric} | DECEMBER | arguments)
    if "error" in reply:
        return reply, f"{reply['error']['message']} {reply['error'].get('hint', '')}"
    return reply, [dict(zip(reply["columns"], row, strict=True)) for row in stored_rows(service, reply)]


@pytest.mark.parametrize("engine", ["sqlite", "duckdb", "files", "postgresql", "mysql"])
async def test_a_metric_is_explained_by_its_usual_dimensions(service):
    reply, rows = await explain(service, "revenue")
    assert reply["columns"] == [
        *("slice", "market", "channel", "category"),
        *("before", "after", "change", "volume", "price", "mix"),
    ]
    assert [list(row.values()) for row in rows] == [
        ["market = Peru, category = Tea", "Peru", None, "Tea", 3000, 4500, 1500, 0, 1500, 0],
        ["…", None, None, None, 33000, 33000, 0, 0, 0, 0],
    ]
    assert (reply["source"], reply["period"], reply["before"]) == ("shop", "2026-12", "2026-11")


@pytest.mark.parametrize(
    ("metric", "first", "before", "after", "whole"),
    [
        ("refunds", "channel = Web", 60, 180, 120),
        ("refund_rate", "channel = Web", 0.05, 0.15, 0.1 / 3),
        ("kept_pct", "channel = Web", 95, 85, -10 / 3),
        ("net_rate", "channel = Web", 0.025, 0.075, 0.05 / 3),
        ("mean_price", "market = Peru, category = Tea", 10, 15, 5 / 12),
        ("takings", "market = Peru, category = Tea", 3000, 4500, 1500),
    ],
)
async def test_metrics_made_of_sums_are_taken_apart(service, metric, first, before, after, whole):
    reply, rows = await explain(service, metric)
    assert (rows[0]["slice"], rows[0]["before"], rows[0]["after"]) == (first, approx(before), approx(after))
    assert sum(row.get("contribution", row["change"]) for row in rows) == approx(whole)
    assert float(reply["overall"]["change"]) == approx(whole)


async def test_a_distinct_count_is_sliced_only_where_its_slices_add_up(service):
    reply, rows = await explain(service, "spend_a_buyer")
    assert (rows[0]["slice"], rows[0]["before"], rows[0]["after"]) == (
        "market = Peru, category = Tea",
        3000,
        4500,
    )
    assert "Not searched, as its slices overlap there: channel." in reply["notes"]
    _, said = await explain(service, "buyers", by=["market", "channel"])
    assert said.endswith('several values of channel, so those slices do not add up to it. Use by=["market"].')


@pytest.mark.parametrize(
    ("metric", "arguments", "said"),
    [
        ("middle_price", {}, "is not made of sums"),
        ("odd", {}, "is not made of sums"),
        (
            "revenue",
            {"compare": "last year"},
            "no rows in 2025-12. Its table runs from 2026-11-05 to 2026-12-05.",
        ),
        ("revenue", {"by": ["month"]}, "by takes no time"),
        ("revenue", {"by": ["markt"]}, "Did you mean market?"),
        ("revenue", {"period": ""}, "needs a metric and a period"),
    ],
)
async def test_what_cannot_be_explained_is_told_why(service, metric, arguments, said):
    assert said in (await explain(service, metric, **arguments))[1]


async def test_where_narrows_it(service):
    _, rows = await explain(service, "revenue", where="market = 'Peru'", by=["category", "channel"])
    assert [(row["slice"], row["change"]) for row in rows] == [("category = Tea", 1500), ("…", 0)]


async def test_a_result_of_query_metrics_is_explained_only_if_its_rows_add_up(service):
    async def by_handle(metric):
        asked = {"metrics": [metric], "by": ["channel", "market"], "compare": "previous"} | DECEMBER
        return await service.call(
            "explain_change", {"source": (await service.call("query_metrics", asked))["result"]}
        )

    assert (await by_handle("refunds"))["rows"][0] == ["channel = Web", "Web", None, 60, 180, 120]
    assert "Give metric and period" in (await by_handle("buyers"))["error"]["hint"]


async def test_a_report_knows_its_unit_and_period_and_replays_it(service, tmp_path):
    reply, _ = await explain(service, "revenue", where="channel <> 'App'")
    markdown = "In {{period @}}: {{@.change[highest change]}}.".replace("@", reply["result"])
    saved = await service.call("save_report", {"title": "Why", "markdown": markdown})
    again = await service.call("run_recipe", {"name": saved["report"]})
    for each in (saved, again):
        assert "In December 2026: $1,000" in each["text"].replace("+", "")


async def test_periods_of_unlike_length_are_pointed_out_for_a_sum_but_not_for_a_ratio(service):
    note = "2026-12 has 31 days and 2026-11 has 30: that alone changes a sum by +3.3%."
    asked = {"metrics": ["units"], "by": ["market"], "compare": "previous"} | DECEMBER
    stored = await service.call("query_metrics", asked)
    replies = [
        await service.call("explain_change", {"source": stored["result"]}),
        (await explain(service, "units"))[0],
        (await explain(service, "refund_rate"))[0],
        (await explain(service, "units", period="2026-12-01..2026-12-30", compare="2026-11"))[0],
    ]
    assert [[each for each in reply["notes"] if "days" in each] for reply in replies] == [
        [note],
        [note],
        [],
        [],
    ]


async def test_a_source_with_no_metrics_is_told_how_to_use_a_handle(open_service):
    service = open_service("[sources.shop]\nkind = 'sql'\nurl = 'sqlite:///shop.db'")
    reply = await service.call(
        "explain_change", {"metric": "sum(amount)", "period": "2024", "source": "shop"}
    )
    assert reply["error"]["message"] == "No metrics are defined for shop."
    assert "those columns as before and after" in reply["error"]["hint"]
