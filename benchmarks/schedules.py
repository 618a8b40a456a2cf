"""`sourcebrief schedule tick` as a timer starts it: with nothing due, and with every schedule due.

    python -m benchmarks.schedules [COUNT ...]

For 1, 100 and 1,000 schedules by default, each a one-query report for a webhook on loopback.
Prints wall time, CPU time and peak memory; with nothing due, the median of five.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio

from tests.support.http import Site
from tests.support.scheduling import Planner
from tests.support.stdio import COMMAND
from tools.schedules.book import Entry
from tools.service import Service

# A child's peak memory starts at its parent's, so a small process starts it.
TIMED = """
import os, subprocess, sys
used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)[2]
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def measured(*words, runs=1):
    figures = []
    for _ in range(runs):
        started = time.perf_counter()
        cpu, peak = subprocess.check_output([sys.executable, "-S", "-c", TIMED, *COMMAND, *words]).split()
        figures.append((time.perf_counter() - started, float(cpu), int(peak) / 1024))
    return "{:6.2f} s, {:6.2f} s CPU, {:4.0f} MiB".format(*map(statistics.median, zip(*figures, strict=True)))


async def measure(count, folder, site):
    def open_service(text):
        (folder / "sourcebrief.toml").write_text(text)
        return Service(folder / "sourcebrief.toml")

    os.environ["SOURCEBRIEF_HOME"] = str(folder / "home")
    planner = Planner(open_service, site, folder)
    async with planner.service:
        await planner.orders()
        await planner.schedule()
        (first,) = planner.entries()
        for number in range(1, count):
            Entry(first.folder.with_name(f"s_{number}"), first.schedule).save(first.recipe.read_text())
        tick = ("schedule", "tick", "--config", str(planner.config))
        print(f"{count:5} not due  {measured(*tick, runs=5)}")
        started = time.perf_counter()
        await planner.notes()
        print(f"{count:5} list_tables {time.perf_counter() - started:.3f} s")
        planner.let_years_pass()
        print(f"{count:5} all due  {measured(*tick)}")
        assert len(planner.got("team")) == count


if __name__ == "__main__":
    print(f"      --help   {measured('--help', runs=5)}")
    for count in map(int, sys.argv[1:] or (1, 100, 1000)):
        with tempfile.TemporaryDirectory() as folder, Site() as site:
            anyio.run(measure, count, Path(folder), site)
