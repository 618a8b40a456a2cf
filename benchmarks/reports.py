"""Listing, searching, reading, revising and rerunning among many saved reports.

    python -m benchmarks.reports [REPORTS]

Prints medians in ms. The reports, 1,000 by default, are copies of the demo's, each with its own id and day.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import anyio

from benchmarks.interfaces import milliseconds
from mcp_server.demo import site_if_demo
from mcp_server.demo.build import build
from tests.support.stdio import call, sourcebrief, stdio_client
from tools.service import Service

SALES = (
    "SELECT market, sum(amount) AS revenue FROM orders WHERE ordered_on BETWEEN :start AND :end GROUP BY 1"
)
LAST_MONTH = {"start": "start of last month", "end": "end of last month"}


def copy(folder, count):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    for number in range(1, count):
        created = datetime.fromisoformat(manifest["created"]) - timedelta(hours=8 * number)
        name = f"{created:%Y-%m-%d}-review-{number:04}"
        target = shutil.copytree(folder, folder.with_name(name), copy_function=os.link)
        for path in target.glob(f"{folder.name}.*"):
            path.rename(target / f"{name}{path.suffix}")
        (target / "manifest.json").unlink()
        (target / "manifest.json").write_text(
            json.dumps(manifest | {"report": name, "created": str(created)})
        )


async def by_command(config, tool, arguments):
    return json.loads(sourcebrief("call", tool, json.dumps(arguments), "--config", config).stdout)


async def measure(config, count):
    async with Service(config) as service, stdio_client("--config", config) as client:
        review = await service.call("run_recipe", {"name": "competitor-review"})
        copy(Path(review["files"]["md"]).parent, count)
        sales = (await service.call("sql_query", {"query": SALES, "params": LAST_MONTH}))["result"]
        markdown = f"Sales by market.\n\n{{{{table {sales}}}}}"
        monthly = (await service.call("save_report", {"title": "Monthly", "markdown": markdown}))["report"]
        edits = [{"old": "Sales by", "new": "Revenue by"}]
        work = {
            "list": ("read_report", {}),
            "search, in every report": ("read_report", {"search": "competitor prices"}),
            "search, in none": ("read_report", {"search": "zeppelin 退货率"}),
            "search, in every report's queries alone": ("read_report", {"search": "select"}),
            "read the demo's report": ("read_report", {"report": review["report"]}),
            "revise": ("save_report", {"revises": monthly, "edits": edits}),
            "run for another period": ("run_recipe", {"name": monthly, "params": {"period": "last quarter"}}),
        }
        print(f"{count:,} reports: library, stdio, command")
        for name, (tool, arguments) in work.items():
            times = [
                await milliseconds(partial(service.call, tool, arguments), 5),
                await milliseconds(partial(call, client, tool, **arguments), 5),
                await milliseconds(partial(by_command, config, tool, arguments), 3),
            ]
            print(f"{name:42}", *(f"{statistics.median(each):7.0f}" for each in times))


def main(count=1000):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SOURCEBRIEF_HOME"] = f"{folder}/home"
        config = build(Path(folder) / "demo")
        with site_if_demo(config.parent):
            anyio.run(measure, config, count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
