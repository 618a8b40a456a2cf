"""How well and how fast `explain_change` finds a cause.

    python -m benchmarks.changes planted [SEED] [CASES]   # ../shared/data/incidents/planted.py
    python -m benchmarks.changes real                     # the incidents beside it
    python -m benchmarks.changes speed

Only an exact slice counts, and F1 is pooled over the cases. Seeds 11 and 12, and the real incidents,
were used for tuning.
"""

import json
import os
import runpy
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.support.stdio import call, sourcebrief, stdio_client
from tools.service import Service

INCIDENTS = Path(__file__).parents[2] / "shared/data/incidents"
CONFIG = '[limits]\ntimeout_s = 120\n[sources.data]\nkind = "files"\npath = "data"\n'
VALUES = {
    "region": 6,
    "channel": 4,
    "category": 12,
    "device": 3,
    "plan": 3,
    "city": 25,
    "pay": 5,
    "campaign": 8,
}


@asynccontextmanager
async def scratch_service():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SOURCEBRIEF_HOME"] = scratch
        (Path(scratch) / "data").mkdir()
        (Path(scratch) / "sourcebrief.toml").write_text(CONFIG)
        async with Service(Path(scratch) / "sourcebrief.toml") as service:
            yield service


async def stored(service, table, name="cases"):
    pq.write_table(table, service.path.parent / f"data/{name}.parquet")
    return (await service.call("sql_query", {"query": f"SELECT * FROM {name}"}))["result"]


def rows_of(service, reply):
    assert "error" not in reply, reply
    return pq.read_table(service.home / f"local/results/{reply['result']}.parquet").to_pylist()


async def slices(service, handle, by, before, after):
    reply = await service.call(
        "explain_change", {"source": handle, "by": by, "before": before, "after": after}
    )
    return [{name: row[name] for name in by if row[name] is not None} for row in rows_of(service, reply)[:-1]]


def f1(counts):
    return 2 * counts["right"] / (counts["found"] + counts["true"])


def scored(found, causes):
    return Counter(right=sum(each in causes for each in found), found=len(found), true=len(causes))


async def planted(service, seed="101", count="500"):
    make = runpy.run_path(str(INCIDENTS / "planted.py"))["case"]
    for hard in (0, 1):
        counts = Counter()
        for case in (make(number, int(seed), hard) for number in range(int(count))):
            names = [*case["dims"], "orders_before", "orders_after", "before", "after"]
            handle = await stored(service, pa.table(list(zip(*case["rows"], strict=True)), names))
            found = await slices(service, handle, case["dims"], "before", "after")
            counts += scored(found, case["causes"])
            counts += Counter() if case["causes"] else Counter(none=1, quiet=not found)
        print(f"hard={hard}: F1 {f1(counts):.3f}; quiet on {counts['quiet']} of {counts['none']}")


async def real(service):
    counts = {}
    for line in (INCIDENTS / "cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        table = duckdb.sql(
            f"""SELECT {", ".join(case["dims"])},
                sum(value) FILTER (min < $now) AS n0, sum(cnt) FILTER (min < $now) AS d0,
                sum(value) FILTER (min = $now) AS n1, sum(cnt) FILTER (min = $now) AS d1
            FROM read_parquet($file) WHERE "case" = $name AND min BETWEEN $now - 240 AND $now GROUP BY ALL""",
            params={"now": case["timestamp"], "file": str(INCIDENTS / "rows.parquet"), "name": case["case"]},
        ).to_arrow_table()
        found = await slices(service, await stored(service, table), case["dims"], "n0/d0", "n1/d1")
        for group in ("All", "One cause") if len(case["causes"]) == 1 else ("All",):
            counts[group] = (
                counts.get(group, Counter()) + scored(found[:1], case["causes"]) + Counter(cases=1)
            )
    for group, each in sorted(counts.items()):
        print(f"{group}: F1 {f1(each):.3f} for the first slice, right in {each['right']} of {each['cases']}")


def sales(count, values):
    """Rows of random combinations. Three slices have a cause."""
    random = np.random.default_rng(1)
    codes = {name: random.integers(0, most, count) for name, most in values.items()}
    first, second, third, *_ = codes.values()
    factor = 0.5 ** ((first == 1) & (second == 2)) * 1.5 ** (third == 0) * 0.7 ** (first == 3)
    orders = random.poisson(20, count), random.poisson(22 * factor)
    columns = {
        name: pa.array([f"{name} {n}" for n in range(values[name])]).take(codes[name]) for name in values
    }
    money = {
        name: each * random.lognormal(3, 0.2, count) for name, each in zip(("r0", "r1"), orders, strict=True)
    }
    return pa.table(columns | money | {"o0": orders[0], "o1": orders[1], "visits": np.full(count, 200)})


async def timed(make, runs=5):
    """The median of seconds on the clock, and of this process's CPU seconds."""
    times = []
    for _ in range(runs):
        started = time.perf_counter(), time.process_time()
        reply = await make()
        times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        assert "error" not in reply, reply
    return [statistics.median(each) for each in zip(*times, strict=True)]


async def through_each_interface(service, name, tool, arguments, runs=5):
    async def command():
        return json.loads(sourcebrief("call", tool, json.dumps(arguments), "--config", service.path).stdout)

    library, cpu = await timed(lambda: service.call(tool, arguments), runs)
    async with stdio_client("--config", service.path) as client:
        piped, _ = await timed(lambda: call(client, tool, **arguments), runs)
    shell, _ = await timed(command, 1)
    print(f"{name}: library {library:.2f} s (CPU {cpu:.2f}), stdio {piped:.2f} s, command {shell:.2f} s")


async def speed(service):
    for name, count, values in (
        ("10,000 rows, 8 dimensions", 10_000, VALUES),
        ("1,000,000 rows, 8 dimensions", 1_000_000, VALUES),
        ("1,000,000 rows, 8 dimensions of 50 values", 1_000_000, dict.fromkeys(VALUES, 50)),
    ):
        asked = {"source": await stored(service, sales(count, values)), "by": list(values)}
        for kind, before, after in (("sum", "r0", "r1"), ("ratio", "o0/visits", "o1/visits")):
            arguments = asked | {"before": before, "after": after}
            await through_each_interface(service, f"{name}, {kind}", "explain_change", arguments, 3)
    days = pa.array(np.datetime64("2026-11-01") + np.arange(1_000_000) % 61)
    await stored(service, sales(1_000_000, VALUES).append_column("day", days))
    (service.path.parent / "data.definitions.toml").write_text(
        f'format = 1\n[tables.cases]\ntime = "day"\ndimensions = {json.dumps(list(VALUES))}\n'
        '[metrics.revenue]\nsql = "sum(cases.r1)"\n'
    )
    arguments = {"metric": "revenue", "period": "2026-12"}
    await through_each_interface(
        service, "A metric over 1,000,000 rows, 8 dimensions", "explain_change", arguments, 3
    )


async def main(part, *arguments):
    async with scratch_service() as service:
        await {"planted": planted, "real": real, "speed": speed}[part](service, *arguments)
    print("Load:", *(f"{each:.1f}" for each in os.getloadavg()))


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
