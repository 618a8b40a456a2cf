import pytest

LIVE = "FROM orders WHERE status <> 'cancelled'"


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT sum(amount) AS revenue {LIVE}",
        f"SELECT market, round(sum(amount), 2) AS Sales {LIVE} AND market <> 'Peru' GROUP BY 1",
        "SELECT coalesce(sum(o.amount), 0) AS revenue FROM orders o WHERE status NOT IN ('cancelled', 'x')",
        "SELECT sum(CASE WHEN status = 'cancelled' THEN 0 ELSE amount END) AS revenue FROM orders",
        "SELECT sum(amount) FILTER (WHERE 'cancelled' != status) AS 收入 FROM orders",
        f"WITH live AS (SELECT * {LIVE}) SELECT sum(amount - cost) / sum(cost) AS margin FROM live",
        f"SELECT 1.0 * sum(amount) / nullif(sum(cost), 0) - 1 AS margin {LIVE}",
        f"SELECT sum(part) AS revenue FROM (SELECT market, sum(amount) AS part {LIVE} GROUP BY 1)",
        "SELECT count(*) AS order_count FROM orders",
        "SELECT count(*) AS order_count FROM customers c JOIN orders o ON o.customer_id = c.id",
        "SELECT count(DISTINCT order_id) AS order_count FROM lines",
        "SELECT count(DISTINCT o.id) AS order_count FROM customers c JOIN orders o ON o.customer_id = c.id",
        "SELECT sum(p.price * l.quantity) AS list_value FROM lines l JOIN products p ON p.id = l.product_id",
    ],
)
async def test_a_metric_written_out_rightly_gains_its_meaning(defined, query):
    origin = await defined().sql(query)
    assert origin.warnings == []
    assert [bool(meaning.metric) for meaning in origin.meanings.values()] == [True]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(amount) AS revenue FROM orders",
        "SELECT sum(amount) AS sales FROM orders WHERE status = 'cancelled'",
        f"SELECT avg(amount) AS revenue {LIVE}",
        f"SELECT sum(amount - cost) AS revenue {LIVE}",
        f"SELECT (sum(amount) - sum(cost)) / sum(amount) AS margin {LIVE}",
        f"SELECT avg((amount - cost) / cost) AS 毛利率 {LIVE}",
        f"SELECT id, (amount - cost) / amount AS margin {LIVE}",
        f"WITH t AS (SELECT sum(amount) a, sum(cost) c {LIVE}) SELECT (a - c) / a AS margin FROM t",
        "SELECT count(*) AS order_count FROM lines",
        "SELECT count(DISTINCT customer_id) AS order_count FROM orders",
        "SELECT count(order_id) AS order_count FROM lines",
        "SELECT count(*) AS order_count FROM orders JOIN lines ON order_id = id",
        f"SELECT avg(m) AS margin FROM (SELECT sum(amount) / sum(cost) - 1 AS m {LIVE} GROUP BY market)",
    ],
)
async def test_a_metrics_name_on_another_computation_is_a_warning(defined, query):
    shop = defined()
    reply = await shop.call("sql_query", query=query)
    [doubt] = (await shop.origin(reply)).warnings
    assert (doubt.kind, doubt.columns) == ("other_definition", (reply["columns"][-1],))
    assert "Use query_metrics, or give the column another name." in reply["notes"][0]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT market, revenue FROM budget",
        "SELECT sum(revenue) AS revenue FROM budget",
        "SELECT id, amount AS revenue FROM orders",
        "SELECT sum(amount) AS gross FROM orders",
        "SELECT id, (amount - cost) / cost AS margin FROM orders",
        f"SELECT 100.0 * (sum(amount) - sum(cost)) / sum(cost) AS margin {LIVE}",
    ],
)
async def test_what_claims_to_be_nothing_else_is_left_alone(defined, query):
    assert (await defined().sql(query)).warnings == []


async def test_a_metric_is_followed_through_stored_results(defined):
    shop = defined()
    metrics = (await shop.ask("revenue", "cost", by=["market"], period="2024-02", compare="previous"))[
        "result"
    ]
    rows = (await shop.call("sql_query", query="SELECT * FROM orders"))["result"]
    for query, kinds in [
        (f"SELECT market, (revenue - cost) / revenue AS margin FROM {metrics}", ["other_definition"]),
        (f"SELECT (sum(revenue) - sum(cost)) / sum(cost) AS margin FROM {metrics}", []),
        (f"SELECT sum(amount) AS revenue FROM {rows}", ["other_definition"]),
        (f"SELECT sum(amount) AS revenue FROM {rows} WHERE status != 'cancelled'", []),
        (f"SELECT revenue_before AS revenue FROM {metrics}", []),
    ]:
        assert [doubt.kind for doubt in (await shop.sql(query)).warnings] == kinds, query
