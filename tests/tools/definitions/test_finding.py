import pytest

from tests.support.feedback import CONCEPTS, embeddings
from tests.support.shop import sqlite_url

GLOSSARY = "".join(
    f"[metrics.filler_{n}]\nsql = 'sum(budget.revenue)'\ndescription = '{'A long account of it. ' * 9}'\n"
    for n in range(300)
)
TABLES = "".join(f"CREATE TABLE extra_table_{n} (x);" for n in range(25))


async def listed(shop, **arguments):
    return (await shop.call("list_tables", **arguments))["sources"][0]


async def test_the_list_gives_metrics_dimensions_and_terms(defined):
    entry = await listed(defined())
    assert entry["metrics"][0] == {
        "name": "revenue",
        "format": "USD",
        "description": "Before tax and refunds",
        "aliases": ["sales", "收入"],
    }
    assert entry["dimensions"] == ["market", "category", "products__name", "country", "customers__name"]
    assert entry["terms"] == {"active customer": "Ordered in the last 90 days"}


async def test_many_definitions_crowd_out_no_table(defined):
    entry = await listed(defined(GLOSSARY, schema=TABLES))
    assert len(entry["tables"]) == 30
    assert len(entry["metrics"]) + entry["not_shown"]["metrics"] == 306


@pytest.mark.parametrize(
    ("question", "metric"), [("上个月的毛利率是多少", "margin"), ("How were sales?", "revenue")]
)
async def test_a_question_finds_its_metric_and_that_metrics_table(defined, question, metric):
    shop = defined(GLOSSARY, schema=TABLES)
    entry = await listed(shop, search=question)
    assert ([each["name"] for each in entry["metrics"]], entry["tables"][0]["name"]) == ([metric], "orders")
    assert entry["dimensions"] == ["market", "country", "name"]
    assert f'"name":"{metric}"' in await shop.service.prompt(question)


async def test_a_question_finds_its_checked_query(defined):
    entry = await listed(defined(), search="any unusually large purchases?")
    assert entry["queries"][0]["sql"] == "SELECT id FROM orders WHERE amount > 500"


async def test_a_model_finds_by_meaning_and_its_outage_leaves_the_keywords(defined, site):
    known, asked = sorted(CONCEPTS[0])[:2]
    site.routes["/embeddings"] = embeddings
    shop = defined(f"{GLOSSARY}[metrics.{known}]\nsql = 'count(orders.id)'", keys=f"model = '{site.url}'")
    assert (await listed(shop, search=asked))["metrics"][0]["name"] == known
    del site.routes["/embeddings"]
    entry = await listed(shop, search="sales")
    assert entry["metrics"][0]["name"] == "revenue"
    assert entry["note"].startswith("Searched by keywords alone.")


async def test_a_schema_has_its_metrics_terms_and_the_way_between_its_tables(defined):
    reply = await defined().call("get_schema", tables=["customers", "products", "orders"])
    assert sorted(reply["joins"]) == [
        "lines.order_id -> orders.id",
        "lines.product_id -> products.id",
        "orders.customer_id -> customers.id",
    ]
    assert [each["name"] for each in reply["metrics"]] == ["revenue", "cost", "margin", "order_count"]
    assert list(reply["terms"]) == ["active customer"]


async def test_joins_that_no_key_declares_are_inferred_and_tried_on_the_values(open_service, tmp_path):
    script = """
    CREATE TABLE dim_store (id INTEGER, city TEXT); INSERT INTO dim_store VALUES (1, 'Lima'), (2, 'Kyoto');
    CREATE TABLE buyers (id INTEGER, name TEXT); INSERT INTO buyers VALUES (7, 'a'), (8, 'b');
    CREATE TABLE staff (id INTEGER, name TEXT); INSERT INTO staff VALUES (1, 'a'), (1, 'b');
    CREATE TABLE rates (iso TEXT, rate REAL); INSERT INTO rates VALUES ('PEN', 1), ('JPY', 2), ('USD', 3);
    CREATE TABLE sales (id INTEGER, StoreId INTEGER, buyer_id INTEGER, staff_id INTEGER, paid_in TEXT);
    INSERT INTO sales VALUES (1, 1, 90, 1, 'PEN'), (2, 2, 91, 1, 'JPY'), (3, 2, 92, 1, 'USD');
    CREATE TABLE 客户 (客户编号 INTEGER, 名称 TEXT); CREATE TABLE 订单 (订单编号 INTEGER, 客户编号 INTEGER);
    """
    service = open_service(f"[sources.s]\nkind = 'sql'\nurl = '{sqlite_url(tmp_path / 's.db', script)}'")

    async def joins(*tables):
        return (await service.call("get_schema", {"tables": list(tables)})).get("joins")

    assert await joins("sales", "dim_store", "buyers", "staff", "rates") == [
        "sales.StoreId -> dim_store.id (inferred)",
        "sales.paid_in -> rates.iso (inferred from values alone)",
    ]
    assert await joins("订单", "客户") == ["订单.客户编号 -> 客户.客户编号 (inferred from names alone)"]


async def test_a_question_has_the_best_tables_described_in_the_same_reply(defined):
    shop = defined(schema=TABLES)
    entry = await listed(shop, search="orders by customers' country")
    assert {each["name"] for each in entry["described"][:2]} == {"orders", "customers"}
    assert "orders.customer_id -> customers.id" in entry["joins"]
    assert "described" not in await listed(shop)


async def test_a_search_that_fits_only_a_sources_description_is_not_said_to_match_nothing(defined):
    shop = defined(keys="description = '我们的商品与售价'")
    assert "notes" not in await shop.call("list_tables", search="哪些商品最贵")
    assert "Nothing matches" in (await shop.call("list_tables", search="天气"))["notes"][0]
