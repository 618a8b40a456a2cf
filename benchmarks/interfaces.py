"""Every tool through the library, stdio, HTTP and the command line, on the demo and on awkward inputs.

    python -m benchmarks.interfaces [STORED_RESULTS]

Prints medians in ms. STORED_RESULTS, 100,000 by default, are on disk throughout.
"""

import json
import os
import re
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import anyio

from mcp_server.demo import site_if_demo
from mcp_server.demo.build import build
from tests.support.serving import http_server
from tests.support.stdio import call, sourcebrief, stdio_client
from tools.service import Service

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT {} FROM n"


NAMES = COUNTING.format("{}", "'Grinder ' || char(65 + i % 26) || '{}' || (100 + i) AS name")
MORE = """
[sources.large]
kind = "sql"
url = "sqlite:///large.db"
definitions = "shop.definitions.toml"

[channels.team]
kind = "webhook"
url = "{site}/hook"
"""


def at_two_sizes(lists):
    """The demo's 22,000 orders, and ten times as many."""
    for source, orders in (("shop", "22,000"), ("large", "220,000")):
        asked = {"source": source, "period": "last month", "compare": "previous"}
        metrics = {"metrics": ["revenue", "gross_margin"], "by": ["market", "category"]}
        yield f"query_metrics, {orders} orders", ("query_metrics", asked | metrics)
        yield f"explain_change, {orders} orders", ("explain_change", asked | {"metric": "revenue"})
    for count, (left, right) in lists.items():
        sides = {"left": left, "right": right, "left_column": "name", "right_column": "name"}
        yield f"match_rows, {count:,} names a side", ("match_rows", sides)


def work(orders, sales, lists):
    def sql(query):
        return "sql_query", {"query": query, "source": "shop"}

    markdown = f"{{{{table {sales}}}}}\n\n{{{{chart {sales} bar x=market y=revenue}}}}"
    return {
        "list_tables": ("list_tables", {}),
        "get_schema": ("get_schema", {"tables": ["orders", "products"], "source": "shop"}),
        "verify_query": ("verify_query", sql("SELECT market, sum(amount) FROM orders GROUP BY 1")[1]),
        "sql_query, one row": sql("SELECT * FROM orders WHERE id = 7"),
        "sql_query, 22,000 rows": sql("SELECT * FROM orders"),
        "sql_query, 1,000 rows of 500 columns": sql(
            COUNTING.format(1000, ", ".join(f"i + {n}" for n in range(500)))
        ),
        "sql_query, 200 cells of 100 KB, Chinese": sql(COUNTING.format(200, "i || printf('%.33000c', '茶')")),
        "sql_query, a join of handles": sql(
            f"SELECT market, count(*) FROM {orders} JOIN {sales} USING (market) GROUP BY 1"
        ),
        "http_api, 7 pages": ("http_api", {"url": "prices"}),
        "web_page": ("web_page", {"url": "{site}/review/espresso-market"}),
        "web_search": ("web_search", {"query": "espresso"}),
        "search_text, Chinese": ("search_text", {"query": "配送 太慢"}),
        "find_themes, 1,800 comments": ("find_themes", {}),
        "save_report, a table and a chart": ("save_report", {"title": "Sales", "markdown": markdown}),
        "run_recipe, 19 steps": ("run_recipe", {"name": "competitor-review"}),
        **dict(at_two_sizes(lists)),
        "read_report, one report": ("read_report", {"report": "latest"}),
        "remember, up to the question": (
            "remember",
            {"source": "shop", "name": "n", "text": "Units", "sql": "sum(orders.quantity)"},
        ),
        "schedule_report, up to the question": (
            "schedule_report",
            {"report": "latest", "cron": "0 9 2 * *", "channel": "team"},
        ),
    }


async def milliseconds(make, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        reply = await make()
        times.append(1000 * (time.perf_counter() - started))
        assert "error" not in reply, reply
    return times


async def measure(config, site, stored):
    async def shell(tool, arguments):
        return json.loads(sourcebrief("call", tool, json.dumps(arguments), "--config", config).stdout)

    with http_server("--config", config) as server:
        async with (
            Service(config) as service,
            stdio_client("--config", config) as stdio,
            server.client() as http,
        ):

            async def stored_as(query):
                return (await service.call("sql_query", {"query": query, "source": "shop"}))["result"]

            orders = await stored_as("SELECT * FROM orders")
            sales = await stored_as("SELECT market, sum(amount) AS revenue FROM orders GROUP BY 1")
            lists = {n: [await stored_as(NAMES.format(n, mark)) for mark in ("-", "")] for n in (500, 5000)}
            small = service.home / f"local/results/{sales}.parquet"
            for number in range(stored):
                small.with_stem(f"r_0{number:06}").write_bytes(small.read_bytes())
            print("| Work | Library | stdio | stdio, first | HTTP | Command |\n|---|---|---|---|---|---|")
            for name, (tool, given) in work(orders, sales, lists).items():
                arguments = json.loads(json.dumps(given).replace("{site}", site))
                library, piped, served, command = [
                    await milliseconds(make, runs)
                    for make, runs in (
                        (lambda t=tool, a=arguments: service.call(t, a), 7),
                        (lambda t=tool, a=arguments: call(stdio, t, **a), 7),
                        (lambda t=tool, a=arguments: call(http, t, **a), 7),
                        (lambda t=tool, a=arguments: shell(t, a), 3),
                    )
                ]
                figures = map(statistics.median, (library, piped, piped[:1], served, command))
                print(f"| {name} |", " | ".join(f"{each:,.0f}" for each in figures), "|", flush=True)


def main(stored="100000"):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SOURCEBRIEF_HOME"] = scratch
        config = build(Path(scratch) / "demo")
        os.environ["BROWSER"] = "true"  # a request that waits would open its page
        site = Service(config).config.sources["search"]["url"]
        text = config.read_text(encoding="utf-8") + MORE.format(site=site)
        config.write_text(re.sub(r"(\[sources\.\w+\]\n)", r"\1cache_s = 0\n", text), encoding="utf-8")
        with (
            closing(
                sqlite3.connect(shutil.copy(config.with_name("shop.db"), config.with_name("large.db")))
            ) as large,
            large,
        ):
            columns = "ordered_on, product_id, market, channel, quantity, amount"
            large.execute(
                f"INSERT INTO orders ({columns}) SELECT {columns} FROM orders, ({COUNTING.format(9, 'i')})"
            )
        with site_if_demo(config.parent):
            anyio.run(measure, config, site, int(stored))


if __name__ == "__main__":
    main(*sys.argv[1:])
