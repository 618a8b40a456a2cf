"""Every tool through the library, stdio, HTTP and the command line, on the demo and on awkward inputs.

    python -m benchmarks.interfaces [STORED_RESULTS]

Prints medians in ms. STORED_RESULTS, 100,000 by default, are on disk throughout.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import anyio

from mcp_server.demo import site_if_demo
from mcp_server.demo.build import build
from tests.support.serving import http_server
from tests.support.stdio import call, sourcebrief, stdio_client
from tools.service import Service

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT {} FROM n"


def work(orders, sales):
    def sql(query):
        return "sql_query", {"query": query}

    markdown = f"{{{{table {sales}}}}}\n\n{{{{chart {sales} bar x=market y=revenue}}}}"
    return {
        "list_tables": ("list_tables", {}),
        "get_schema": ("get_schema", {"tables": ["orders", "products"]}),
        "verify_query": ("verify_query", {"query": "SELECT market, sum(amount) FROM orders GROUP BY 1"}),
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
            queries = ("SELECT * FROM orders", "SELECT market, sum(amount) AS revenue FROM orders GROUP BY 1")
            orders, sales = [
                (await service.call("sql_query", {"query": query}))["result"] for query in queries
            ]
            small = service.home / f"local/results/{sales}.parquet"
            for number in range(stored):
                small.with_stem(f"r_0{number:06}").write_bytes(small.read_bytes())
            print("| Work | Library | stdio | stdio, first | HTTP | Command |\n|---|---|---|---|---|---|")
            for name, (tool, given) in work(orders, sales).items():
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
        text = config.read_text(encoding="utf-8")
        config.write_text(text.replace("\nkind =", "\ncache_s = 0\nkind ="), encoding="utf-8")
        site = Service(config).config.sources["search"]["url"]
        with site_if_demo(config.parent):
            anyio.run(measure, config, site, int(stored))


if __name__ == "__main__":
    main(*sys.argv[1:])
