import pytest

from tests.support.desk import BY_NATION, Desk
from tests.support.everywhere import everywhere
from tools.publish.saved import open_report

REPEATED = (
    "SELECT sum(o.total) AS revenue, count(DISTINCT o.id) AS n FROM orders o JOIN parts p ON p.id = o.id"
)
WHY = "Rows of orders may be counted more than once, as each can match several rows of parts."
PLANS = """<p>Our plans, for teams of every size.</p><table><tr><th>plan</th><th>seats</th></tr>
<tr><td>Pro</td><td>40</td></tr><tr><td>Lite</td><td>2</td></tr><tr><td>Total</td><td>42</td></tr></table>"""


@pytest.fixture
async def repeated(desk):
    desk.change("CREATE TABLE parts AS SELECT 1 AS id UNION ALL SELECT 1")
    return await desk.sql(REPEATED)


async def test_only_a_figure_that_rests_on_a_doubt_is_marked_and_the_banner_says_why(desk, repeated):
    reply = await desk.save("{{@a.n}} order brought {{@a.revenue}}, or about 16,000.", a=repeated)
    assert desk.shown(reply) == "1 order brought 16,000.5 [in doubt], or about 16,000 [in doubt]."
    assert desk.banner(reply) == ["Based on 1 of 1 sources", f"warning: In doubt: shop [1]. {WHY}"]
    [warning] = reply["warnings"]
    assert WHY in warning and "Aggregate parts before joining" in warning


async def test_a_table_is_marked_at_the_head_of_the_doubted_column(desk, repeated):
    reply = await desk.save("{{table @a}}\n\n{{chart @a bar x=n y=revenue}}", a=repeated)
    text = desk.file(reply, "md")
    assert "| Revenue \\[in doubt\\] | N |" in text
    assert text.count("These figures are in doubt") == 2


async def test_a_chinese_report_gives_the_reason_in_chinese(desk, repeated):
    reply = await desk.save("收入为 {{@a.revenue}}。", title="月报", a=repeated)
    assert desk.shown(reply) == "收入为 16,000.5 [存疑]。"
    assert (
        desk.banner(reply)[1]
        == "warning: 存疑：shop [1]。orders 的一行可能对应 parts 的多行，因而被重复计算。"
    )


async def test_a_zero_that_the_data_contradicts_is_marked(desk):
    zero = await desk.sql("SELECT count(*) AS n FROM orders WHERE nation = 'peru'")
    reply = await desk.save("{{@a.n}} orders.", a=zero)
    assert desk.shown(reply) == "0 [in doubt] orders."
    assert "Nothing matches nation = 'peru'" in desk.banner(reply)[1]


async def test_of_a_series_only_the_running_period_is_marked(desk):
    desk.change("UPDATE orders SET year = strftime('%Y', 'now') WHERE id = 4")
    desk.change("UPDATE orders SET year = 2025 WHERE id < 4")
    years = await desk.sql("SELECT year, count(*) AS n FROM orders GROUP BY year")
    reply = await desk.save("{{@a.n[year=2025]}} then {{@a.n[n=1]}}.\n\n{{table @a}}", a=years)
    assert desk.shown(reply) == "3 then 1 [in doubt]."
    assert "| 2025 | 3 |" in desk.file(reply, "md") and "| 1 \\[in doubt\\] |" in desk.file(reply, "md")


async def test_a_pages_total_is_doubted_only_when_it_is_added_to_the_rest(open_service, site, tmp_path):
    desk = Desk(open_service, site, tmp_path, more=f'[sources.site]\nkind = "web"\ndomains = ["{site.host}"]')
    site.routes["/plans"] = PLANS
    table = (await desk.call("web_page", url=f"{site.url}/plans"))["tables"][0]["result"]
    sums = [
        await desk.sql(f"SELECT sum(seats) AS n FROM {table} {where}")
        for where in ("", "WHERE plan <> 'Total'")
    ]
    reply = await desk.save("{{@t.seats[plan=Total]}}, {{@a.n}}, {{@b.n}}", t=table, a=sums[0], b=sums[1])
    assert desk.shown(reply) == "42, 84 [in doubt], 42"


async def test_numbers_that_an_api_sends_as_text_are_doubted_when_ranked_as_text(desk):
    desk.site.routes["/prices"] = [{"price": "9.50"}, {"price": "12.00"}]
    prices = await desk.handle("http_api", url="prices")
    top = await desk.sql(f"SELECT max(price) AS a, max(price::DECIMAL(9,2)) AS b FROM {prices}")
    assert desk.shown(await desk.save("{{@t.a}}, {{@t.b}}", t=top)) == "9.50 [in doubt], 12.00"


async def test_a_quoted_number_is_no_evidence_where_the_engine_takes_it_for_text(desk, mariadb):
    assert "error" in await desk.call("sql_query", query='SELECT id, 1 + 1, "4242" AS revenue FROM orders')
    url = mariadb.create("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
    desk.service.path.write_text(f'[sources.shop]\nkind = "sql"\nurl = "{url}"')
    made_up = await desk.sql('SELECT "4242" AS revenue FROM t')
    assert (await desk.save("{{@a.revenue}}", a=made_up))["untraced"] == ["4242"]


@pytest.mark.parametrize(
    ("sentence", "untraced"),
    [
        ("Hire 3 more couriers.", ["3"]),
        ("Add 3 nations.", ["3"]),
        ("We sell in 3 nations.", []),
        ("共3个国家。", []),
    ],
)
async def test_a_number_is_not_linked_to_the_row_count_by_chance(desk, sentence, untraced):
    reply = await desk.save(sentence + "\n\n{{table @a}}", a=await desk.sql(BY_NATION))
    assert reply["untraced"] == untraced


async def test_every_format_and_channel_has_the_same_banner(desk, repeated):
    first = await desk.save("{{@a.revenue}}", a=repeated)
    reply = await desk.call("run_recipe", name=first["report"])
    saved = open_report(desk.folder / "reports", reply["report"])
    texts = everywhere(saved)
    for name, text in texts.items():
        assert all(line in text for line in ("Based on 1 of 1 sources", WHY, "The text was written on")), name
        assert ("[in doubt]" in text or "<small>in doubt" in text) == (name != "xlsx"), name
        assert "Not consulted: prices" in text, name
