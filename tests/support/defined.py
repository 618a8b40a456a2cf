"""A small shop with definitions, whose answers can be worked out by hand."""

import pytest

from tests.support.shop import sqlite_url
from tests.support.warehouse import stored_rows
from tools.core.caller import Caller

SCHEMA = """
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL, cost REAL);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, ordered_on DATE,
    market TEXT, status TEXT, amount REAL, cost REAL
);
CREATE TABLE lines (order_id INTEGER REFERENCES orders, product_id INTEGER, quantity INTEGER);
CREATE TABLE budget (market TEXT, revenue REAL);
INSERT INTO products VALUES (1, 'Kettle', 'kitchen', 50, 40), (2, 'Lamp', 'light', 20, 10);
INSERT INTO customers VALUES (1, 'Acme', 'JP'), (2, 'Globex', 'PE');
INSERT INTO orders VALUES
    (1, 1, '2024-01-10', 'Japan', 'paid', 100, 80), (2, 2, '2024-01-31', 'Peru', 'paid', 300, 200),
    (3, 1, '2024-02-05', 'Japan', 'paid', 523.06, 400), (4, 2, '2024-02-06', 'Peru', 'cancelled', 999, 1),
    (5, NULL, '2024-02-29', 'Chile', 'paid', 40, 20);
INSERT INTO lines VALUES (1, 1, 2), (2, 1, 4), (2, 2, 5), (3, 2, 1), (3, 1, 10);
INSERT INTO budget VALUES ('Japan', 500), ('Peru', 250);
"""

DEFINITIONS = """\
format = 1
joins = ["lines.product_id -> products.id"]

[tables.orders]
time = "ordered_on"
dimensions = ["market"]

[tables.products]
dimensions = ["category", "name"]

[tables.customers]
dimensions = ["country", "name"]

# Finance's own.
[metrics.revenue]
sql = "sum(orders.amount)"
where = "orders.status <> 'cancelled'"
format = "USD"
aliases = ["sales", "收入"]
description = "Before tax and refunds"

[metrics.cost]
sql = "sum(orders.cost)"
where = "orders.status <> 'cancelled'"
format = "USD"

[metrics.margin]
sql = "(revenue - cost) / cost"
format = "percent"
aliases = ["毛利率"]
description = "Profit over cost"

[metrics.order_count]
sql = "count(orders.id)"

[metrics.units]
sql = "sum(lines.quantity)"

[metrics.list_value]
sql = "sum(lines.quantity * products.price)"

[terms]
"active customer" = "Ordered in the last 90 days"

[queries.big_orders]
question = "Which orders were unusually large?"
sql = "SELECT id FROM orders WHERE amount > 500"
"""


class DefinedShop:
    def __init__(self, open_service, folder, more="", schema="", keys=""):
        self.folder, self.file = folder, folder / "shop.toml"
        self.file.write_text(DEFINITIONS + more, encoding="utf-8")
        url = sqlite_url(folder / "shop.db", SCHEMA + schema)
        self.service = open_service(
            f"[sources.shop]\nkind = 'sql'\nurl = '{url}'\ndefinitions = 'shop.toml'\n{keys}"
        )

    async def call(self, tool, caller=None, **arguments):
        return await self.service.call(tool, arguments, caller or Caller())

    async def ask(self, *metrics, **arguments):
        return await self.call("query_metrics", metrics=list(metrics), **arguments)

    async def rows(self, *metrics, **arguments):
        return stored_rows(self.service, await self.ask(*metrics, **arguments))

    async def refusal(self, *metrics, **arguments):
        error = (await self.ask(*metrics, **arguments))["error"]
        return f"{error['message']} {error.get('hint', '')}"

    async def origin(self, reply):
        assert "error" not in reply, reply
        async with self.service.session("read") as call:
            return call.store.get(reply["result"]).origin

    async def sql(self, query):
        return await self.origin(await self.call("sql_query", query=query))


@pytest.fixture
def defined(open_service, tmp_path):
    return lambda *more, **options: DefinedShop(open_service, tmp_path, *more, **options)
