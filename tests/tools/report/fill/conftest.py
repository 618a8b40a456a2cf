"""A shop whose metrics are defined, and tables whose columns mean nothing to us."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.desk import Desk
from tools.report.model import Chart, Table, Tiles, plain

DEFINITIONS = """
format = 1
[tables.sales]
time = "day"
dimensions = ["region"]
[metrics.m1]
label = "Revenue"
sql = "sum(sales.amount)"
format = "USD"
aliases = ["turnover", "收入"]
description = "Before tax"
[metrics.m2]
label = "Cost"
sql = "sum(sales.cost)"
format = "USD"
aliases = ["成本"]
[metrics.margin]
sql = "(m1 - m2) / m1"
format = "percent"
aliases = ["毛利率"]
[metrics.weight]
sql = "sum(sales.kg)"
format = "kg"
"""
SALES = [
    ("2025-10-04", "North", 100.0, 60.0, 1),
    ("2025-11-03", "North", 300.0, 150.0, 5),
    ("2025-11-20", "South", 200.0, 150.0, 7),
    ("2025-12-02", "North", 423.06, 200.0, 1200),
    ("2025-12-09", "South", 100.0, 87.683, 34),
]


class Writer:
    def __init__(self, desk):
        self.desk, self.handles, self.reply = desk, {}, None

    async def metrics(self, *metrics, name="a", period="2025-12", **more):
        self.handles[name] = await self.desk.handle(
            "query_metrics", metrics=list(metrics), period=period, **more
        )

    async def sql(self, query, name="a", **more):
        self.handles[name] = await self.desk.handle("sql_query", query=self._named(query), **more)

    async def rows(self, columns, *rows, select="*"):
        self.desk.change(f"CREATE TABLE t ({columns})")
        for row in rows:
            self.desk.change(f"INSERT INTO t VALUES ({', '.join('?' * len(row))})", row)
        await self.sql(f"SELECT {select} FROM t", source="shop")

    async def text(self, markdown, title="Review"):
        """With its marks; or why it was refused."""
        self.reply = await self.desk.save(self._named(markdown), title=self._named(title))
        return self.reply["error"]["message"] if "error" in self.reply else self.desk.shown(self.reply)

    async def block(self, markdown, title="Review"):
        await self.text(markdown, title)
        return next(b for b in self.desk.report(self.reply).blocks if isinstance(b, Table | Chart | Tiles))

    async def table(self, markdown="{{table @a}}", title="Review"):
        table = await self.block(markdown, title)
        return [" | ".join(map(plain, row)) for row in (table.header, *table.rows)]

    async def tiles(self, markdown, title="Review"):
        row = await self.block(markdown, title)
        return [f"{t.label}: {t.value.text} {plain(t.comparison())}".strip() for t in row.tiles]

    async def replay(self, **params):
        recipes = self.desk.folder / "recipes"
        recipes.mkdir(exist_ok=True)
        (recipes / "review.toml").write_text(self.desk.file(self.reply, "recipe"), encoding="utf-8")
        return await self.desk.call("run_recipe", name="review", params=params)

    def _named(self, text):
        return re.sub(r"@(\w)\b", lambda found: self.handles[found[1]], text)


@pytest.fixture
def writer(open_service, site, tmp_path):
    (tmp_path / "defined.toml").write_text(DEFINITIONS, encoding="utf-8")
    more = '[sources.defined]\nkind = "sql"\nurl = "sqlite:///sales.db"\ndefinitions = "defined.toml"'
    with closing(sqlite3.connect(tmp_path / "sales.db")) as database, database:
        database.execute("CREATE TABLE sales (day DATE, region TEXT, amount REAL, cost REAL, kg INT)")
        database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?)", SALES)
    return Writer(Desk(open_service, site, tmp_path, more=more))
