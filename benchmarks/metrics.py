"""How long a metrics query takes to compile, over dbt's cases; and a whole call beside its SQL alone.

python -m benchmarks.metrics [DBT_FOLDER]
"""

import json
import sys
import tempfile
import time
from datetime import date
from pathlib import Path
from statistics import median

import anyio
import duckdb

from tools.core.period import Period
from tools.definitions.compile import compiled
from tools.definitions.formula import formula_of, metric_named
from tools.definitions.graph import Graph
from tools.definitions.question import question_of
from tools.service import Service
from tools.sql.catalog.reading import current_catalog
from tools.sql.probe import Probe

DBT = Path(__file__).resolve().parents[2] / "shared/data/dbt"
LARGE = {
    "metrics": ["revenue", "order_value"],
    "by": ["location_name"],
    "period": "2019-08",
    "compare": "previous",
}


def build(folder: Path, work: Path, copies: int) -> Path:
    with duckdb.connect(work / f"{copies}.duckdb") as connection:
        for table in (folder / "tables").iterdir():
            is_fact = table.stem.startswith("order")
            rows = f"* REPLACE (order_id || range AS order_id) FROM '{table}', range({copies})"
            connection.execute(
                f"CREATE TABLE {table.stem} AS SELECT {rows if is_fact else f'* FROM {str(table)!r}'}"
            )
    source = f"[sources.shop]\nkind = 'sql'\nurl = 'duckdb:///{copies}.duckdb'\ndefinitions = '{folder}'"
    (config := work / f"{copies}.toml").write_text(source, encoding="utf-8")
    return config


async def compiling(folder: Path, work: Path) -> None:
    cases = map(json.loads, (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines())
    async with Service(build(folder, work, 1), work) as service, service.session("benchmark") as call:
        source = call.sources.get("shop")
        catalog, definitions = current_catalog(Probe(source, call.context(source))), source.definitions()
    times = []
    for case in (each for each in cases if not each.get("refused")):
        started = time.process_time()
        graph = Graph(definitions, catalog, "duckdb", "UTC")
        question = question_of(graph, date.today(), case["by"], case["where"], case["grain"])
        question.days = Period.of("year", date(2019, 1, 1))
        compiled(
            graph, {n: formula_of(graph, metric_named(definitions, n)) for n in case["metrics"]}, question
        )
        times.append((time.process_time() - started) * 1000)
    print(f"Compiling {len(times)} cases: median {median(times):.1f} ms, most {max(times):.1f} ms")


async def calling(folder: Path, work: Path, copies: int) -> None:
    async with Service(build(folder, work, copies), work) as service:
        first = await service.call("query_metrics", LARGE)
        async with service.session("benchmark") as call:
            sql = call.store.get(first["result"]).origin.sql
        ours, alone = [], []
        for _ in range(7):
            ours.append((await service.call("query_metrics", LARGE))["elapsed_ms"])
            started = time.perf_counter()
            with duckdb.connect(work / f"{copies}.duckdb", read_only=True) as connection:
                connection.sql(sql).fetchall()
            alone.append((time.perf_counter() - started) * 1000)
    print(f"{16_636 * copies:,} items: a call {median(ours)} ms, DuckDB alone {median(alone):.0f} ms")


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else DBT
    with tempfile.TemporaryDirectory() as work:
        anyio.run(compiling, folder, Path(work))
        for copies in (10, 100):
            anyio.run(calling, folder, Path(work), copies)


if __name__ == "__main__":
    main()
