"""A shop with an order in each of the last thirty months, so that "last month" has one on any day."""

import sqlite3
from contextlib import closing

from tests.support.desk import Desk
from tools.core.dates import moved, today_in
from tools.core.period import Period

LAST_MONTH = {"start": "start of last month", "end": "end of last month"}
REVENUE = "SELECT sum(total) AS revenue FROM sales WHERE market = :market AND day BETWEEN :start AND :end"
DEFINITIONS = """format = 1
[tables.sales]
time = "day"
dimensions = ["market"]
[metrics.revenue]
sql = "sum(sales.total)"
"""


def month(ago):
    return Period.of("month", moved(today_in("UTC"), -ago, "month"))


def in_words(ago):
    return f"{month(ago).start:%B %Y}"


def monthly_desk(open_service, site, folder, **options):
    """So many months ago, Brazil sold 100 more than that number, and Japan 500 more."""
    (folder / "books.toml").write_text(DEFINITIONS, encoding="utf-8")
    more = '[sources.books]\nkind = "sql"\nurl = "sqlite:///shop.db"\ndefinitions = "books.toml"'
    desk = Desk(open_service, site, folder, more=more, **options)
    rows = [
        (m, base + ago, str(month(ago).start))
        for ago in range(30)
        for m, base in (("Brazil", 100), ("Japan", 500))
    ]
    with closing(sqlite3.connect(folder / "shop.db")) as connection, connection:
        connection.execute("CREATE TABLE sales (market TEXT, total INTEGER, day DATE)")
        connection.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    return desk
