"""Questions whose plainest SQL gives a wrong number, and no sign of it."""

from datetime import timedelta

import pytest

from tests.support.warehouse import comparable, stored_rows
from tools.core.caller import Caller
from tools.core.dates import today_in

REFUNDS = """
CREATE TABLE refunds (order_id REFERENCES orders, amount REAL);
INSERT INTO refunds VALUES (1, 5), (3, 23);
"""
NET = "[metrics.net]\nsql = 'revenue - sum(refunds.amount)'\n"
VISITS = """
CREATE TABLE visits (at TEXT, left_at DATETIME, epoch DATETIME);
INSERT INTO visits VALUES ('2024-01-31 09:00:00', '2024-01-31 09:30:00', 1706691600),
    ('2024-01-31 15:00:00', '2024-01-31 15:30:00', 1706713200), ('2024-02-01 08:00:00', NULL, NULL);
"""


def visits(time):
    return f"""[metrics.visits]\nsql = 'count(*)'\ntable = 'visits'
[tables.visits]\ntime = "{time}"\ndimensions = ['at', 'left_at']"""


async def test_a_group_that_lacks_one_part_of_a_difference_is_not_taken_for_zero(defined):
    shop = defined(NET, schema=REFUNDS)
    reply = await shop.ask("net", by=["market"], period="2024-02", compare="previous")
    assert comparable(row[:3] for row in reply["rows"]) == [
        ["Chile", None, 0],
        ["Japan", 500.06, 95],
        ["Peru", 0, None],
    ]
    assert any("coalesce(part, 0)" in note for note in reply["notes"])
    total = await shop.sql(f"SELECT sum(net) AS whole FROM {reply['result']}")
    assert [doubt.kind for doubt in total.warnings] == ["not_additive"]


async def test_the_slices_of_a_difference_add_up_though_some_lack_a_part(defined):
    shop = defined(NET, schema=REFUNDS)
    reply = await shop.call("explain_change", metric="net", period="2024-02", by=["market"])
    rows = [dict(zip(reply["columns"], row, strict=True)) for row in stored_rows(shop.service, reply)]
    assert [sum(row[name] for row in rows) for name in ("before", "after")] == pytest.approx([395, 540.06])


@pytest.mark.parametrize(
    "sql",
    [
        "sum(orders.amount) FILTER (WHERE lines.quantity > 0)",
        "avg(CASE WHEN lines.quantity > 0 THEN orders.amount END)",
        "count(CASE lines.product_id WHEN 1 THEN orders.id END)",
    ],
)
async def test_a_test_of_its_lines_does_not_repeat_an_order(defined, sql):
    shop = defined(f"[metrics.odd]\nsql = '{sql}'")
    assert "count a row of orders once for each of its rows in lines" in await shop.refusal("odd")


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        ("sql = 'count(DISTINCT orders.id) FILTER (WHERE lines.quantity > 0)'", 3),
        ("sql = 'sum(products.price) FILTER (WHERE lines.quantity > 4)'\ntable = 'lines'", 70),
        ("sql = 'sum(orders.cost) FILTER (WHERE customers.id = 1)'", 480),
        ("sql = 'sum(orders.cost) / count(*)'\nwhere = 'customers.id = 1'", 240),
        ("sql = 'count(*) FILTER (WHERE orders.cost > 100) / count(*)'", 0.4),
    ],
)
async def test_an_aggregate_takes_the_rows_that_are_meant(defined, entry, value):
    assert await defined(f"[metrics.odd]\n{entry}").rows("odd") == [[value]]


async def test_a_dimension_named_as_its_column_does_not_change_a_metric(defined):
    shop = defined()
    text = shop.file.read_text("utf-8").replace('["market"]', '{ status = "upper(status)" }')
    shop.file.write_text(text, "utf-8")
    assert await shop.rows("cost", by=["orders.status"]) == [["PAID", 700]]


async def test_a_window_of_months_takes_whole_ones(defined):
    shop = defined("[metrics.trailing]\nsql = 'order_count'\ncumulative = '3 months'")
    assert await shop.rows("trailing", period="2024-04") == [[3]]  # and not 31 January's


@pytest.mark.parametrize(
    ("metric", "asked"),
    [
        ("ever", {"by": ["orders.ordered_on__month"]}),
        ("ever", {"grain": "month", "where": "orders.ordered_on >= '2024-02-01'"}),
        ("ever", {"where": "metric_time >= '2024-02-01'"}),
        ("revenue", {"by": ["orders.ordered_on"], "period": "2024-02", "compare": "previous"}),
        ("opening", {"grain": "quarter"}),
    ],
)
async def test_what_looks_back_is_not_cut_short_by_its_own_time(defined, metric, asked):
    shop = defined(
        "[metrics.ever]\nsql = 'revenue'\ncumulative = 'all'\n"
        "[metrics.opening]\nsql = 'revenue'\noffset = 'start of month'"
    )
    assert "grain" in await shop.refusal(metric, **asked)


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("at <= '2024-01-31'", 2),
        ("at = '2024/1/31'", 2),
        ("left_at BETWEEN '2024-01-01' AND '2024-01-31'", 2),
        ("left_at >= '2024-01-31 12:00:00'", 1),
        ("strftime('%H', left_at) = '15'", 1),
    ],
)
async def test_a_time_is_compared_by_its_day_unless_its_hour_is_asked_for(defined, where, count):
    assert await defined(visits("at"), schema=VISITS).rows("visits", where=where) == [[count]]


async def test_times_that_sqlite_cannot_read_are_refused_with_the_remedy(defined):
    shop = defined(visits("epoch"), schema=VISITS)
    assert "date(column, 'unixepoch')" in await shop.refusal("visits", period="2024-01")
    shop.file.write_text(visits("date(epoch, 'unixepoch')"), "utf-8")
    assert await shop.rows("visits", period="2024-01") == [[2]]


def one_a_day(defined, first, last):
    """Visits around today, which is the middle of the period that is given with them."""
    today = today_in("UTC")
    days = ", ".join(f"('{today + timedelta(n)}', NULL)" for n in range(first, last + 1))
    shop = defined(
        visits("at") + "\n[metrics.week]\nsql = 'visits'\ncumulative = '7 days'"
        "\n[metrics.earlier]\nsql = 'visits'\noffset = '30 days'",
        schema=f"CREATE TABLE visits (at DATE, left_at DATE); INSERT INTO visits VALUES {days};",
    )
    return shop, f"{today - timedelta(9)}..{today + timedelta(10)}"


async def test_a_running_period_looks_back_from_today(defined):
    shop, period = one_a_day(defined, -60, 0)
    assert await shop.rows("visits", "week", "earlier", period=period) == [[10, 7, 10]]


async def test_to_date_leaves_out_rows_that_are_dated_later_in_a_replay_too(defined):
    shop, period = one_a_day(defined, -60, 60)
    assert await shop.rows("visits", "earlier", period=period) == [[20, 20]]
    reply = await shop.ask("visits", period="month to date")
    assert reply["rows"] == [[days := today_in("UTC").day]]
    saved = await shop.call(
        "save_report", title="So far", markdown=f"Seen: {{{{{reply['result']}.visits}}}}."
    )
    assert f"Seen: {days}." in (await shop.call("run_recipe", recipe=saved["report"]))["text"]


async def test_one_table_may_be_defined_for_each_of_its_roles(defined):
    shop = defined(
        schema="CREATE TABLE parcels (id INTEGER, sender_id REFERENCES customers,"
        " receiver_id REFERENCES customers); INSERT INTO parcels VALUES (1, 1, 2), (2, 1, 2);"
    )
    shop.file.write_text(
        "joins = ['parcels.sender_id -> senders.id', 'parcels.receiver_id -> receivers.id']\n"
        "tables = { senders.source = 'customers', receivers.source = 'customers' }\n"
        "metrics.parcels = 'count(parcels.id)'"
    )
    assert await shop.rows("parcels", by=["senders.country", "receivers.country"]) == [["JP", "PE", 2]]


async def test_names_may_be_as_odd_as_a_spreadsheets(open_service, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "销售 (1).csv").write_text("日期,门店(ID),No. of units\n2024/1/5,1,2\n2024/1/6,2,5\n", "utf-8")
    (data / "My Stores.csv").write_text("门店(ID),Mgr. Name\n1,Li\n2,Wu\n", "utf-8")
    (tmp_path / "s.definitions.toml").write_text(
        """joins = ['销售 (1)."门店(ID)" -> My Stores."门店(ID)"']
tables."销售 (1)".time = "日期"
tables."My Stores".dimensions = ["Mgr. Name"]
metrics."件数" = 'sum("销售 (1)"."No. of units")'""",
        "utf-8",
    )
    service = open_service("[sources.s]\nkind = 'files'\npath = 'data'")
    for by in ("Mgr. Name", "My Stores.Mgr. Name", '"My Stores"."Mgr. Name"'):
        asked = {"metrics": ["件数"], "by": [by], "period": "2024-01", "where": "\"Mgr. Name\" = 'Wu'"}
        reply = await service.call("query_metrics", asked)
        assert (reply["columns"], reply["rows"]) == (["Mgr. Name", "件数"], [["Wu", 5]])


async def test_names_that_differ_only_in_case_are_told_apart(open_service, postgres, tmp_path):
    url = postgres.create(
        'CREATE TABLE "Sales" ("Net" int, net int, "SoldAt" text);'
        """INSERT INTO "Sales" VALUES (1, 20, '2024-01-05');"""
    )
    (tmp_path / "s.definitions.toml").write_text(
        """tables.Sales.time = '"SoldAt"::date'\nmetrics = { a = 'sum(Sales."Net")', b = 'sum(Sales.net)' }"""
    )
    service = open_service(f"[sources.s]\nkind = 'sql'\nurl = '{url}'")
    assert (await service.call("query_metrics", {"metrics": ["a", "b"], "period": "2024"}))["rows"] == [
        [1, 20]
    ]


async def test_on_a_team_where_cannot_read_other_users_queries(open_service, postgres, tmp_path):
    (tmp_path / "s.definitions.toml").write_text("metrics.total = 'sum(t.n)'")
    service = open_service(f"[sources.s]\nkind = 'sql'\nurl = '{postgres.create('CREATE TABLE t (n int);')}'")
    asked = {"metrics": ["total"], "where": "pg_stat_get_backend_activity(1) LIKE '%a%'"}
    reply = await service.call("query_metrics", asked, Caller(user="ana"))
    assert "other users' queries" in reply["error"]["message"]


async def test_a_cached_answer_does_not_outlive_its_definition(defined):
    shop = defined(keys="cache_s = 600")
    assert await shop.rows("cost") == [[700]]
    shop.file.write_text("metrics.cost = 'sum(orders.cost)'")
    assert await shop.rows("cost") == [[701]]


@pytest.mark.parametrize(
    ("sql", "asked", "adds_up"),
    [
        ("count(DISTINCT orders.customer_id)", {"by": ["market"]}, False),
        ("count(DISTINCT orders.customer_id)", {"by": ["country"]}, True),
        ("count(DISTINCT orders.customer_id)", {"by": ["country"], "grain": "month"}, False),
        ("count(DISTINCT orders.id)", {"by": ["market"], "grain": "month"}, True),
        ("median(orders.amount)", {"by": ["market"]}, False),
        ("max(orders.amount)", {"grain": "month"}, False),
    ],
)
async def test_a_sum_of_rows_that_do_not_add_up_is_a_warning(defined, sql, asked, adds_up):
    shop = defined(f"[metrics.odd]\nsql = '{sql}'")
    total = await shop.sql(f"SELECT sum(odd) AS whole FROM {(await shop.ask('odd', **asked))['result']}")
    assert [doubt.kind for doubt in total.warnings] == ([] if adds_up else ["not_additive"])


async def test_the_size_of_a_change_in_a_rate_is_still_in_points(defined):
    shop = defined()
    handle = (await shop.ask("margin", period="2024-02", compare="previous"))["result"]
    meaning = (await shop.sql(f"SELECT abs(margin_change) AS size FROM {handle}")).meanings["size"]
    assert (meaning.format, meaning.role) == ("percent", "change")
