"""Sourcebrief beside its peers (Linux only). Prints one Markdown row for each target.

    python -m benchmarks.race FOLDER [CONTEST ...]

The peers and the TPC-H data are put in FOLDER and reused. Each figure is a median of interleaved runs.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.race import job, peers, world
from benchmarks.tokens import tokens
from tests.support.databases import Postgres
from tests.support.stdio import COMMAND
from tools.handlers import TOOLS

RUNS = 5
JOIN = "SELECT l.*, o_orderdate FROM lineitem l JOIN orders ON o_orderkey = l_orderkey"


def medians(**contestants):
    """Each function gives a tuple of figures; they take turns, so that all meet the same load."""
    runs = [{name: run() for name, run in contestants.items()} for _ in range(RUNS)]
    return {
        name: tuple(map(statistics.median, zip(*(run[name] for run in runs), strict=True)))
        for name in contestants
    }


def row(work, unit, ours, peer_name, peer):
    print(
        f"| {work} | {ours:,.4g} {unit} | {peer_name}: {peer:,.5g} {unit} | {ours / peer:.2f} |", flush=True
    )


class Race:
    def __init__(self, folder, scratch, database):
        self.folder, self.scratch, self.database = folder, scratch, database
        self.peers = peers.peers(folder, database)

    def ours(self, site=None, more=""):
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        config = f'[sources.shop]\nkind = "sql"\nurl = "{self.database.url()}"\n{more}\n'
        if site:
            config += f'[sources.market]\nkind = "api"\nurl = "{site.url}/api/"\n'
            config += 'paging = { style = "page", param = "page" }\n'
            config += f'[sources.press]\nkind = "web"\ndomains = ["{site.host}"]\n'
        (home / "sourcebrief.toml").write_text(config)
        command = [*COMMAND, "serve", "--config", home / "sourcebrief.toml"]
        return peers.Peer(command, "sql_query", "query", {"SOURCEBRIEF_HOME": str(home)})

    def timed(self, peer, query, at_once=1):
        with peer.start() as wire:
            peer.sql(wire, "SELECT 1 FROM nation LIMIT 1")
            return peer.sql(wire, query, at_once).seconds, wire.peak_mib()

    def contest_job(self):
        def cost(answers):
            return sum(each.seconds for each in answers), sum(tokens(each.text) for each in answers)

        with world.site(self.folder, latency_s=0.05) as site:
            got = medians(
                ours=lambda: cost(job.on_ours(self.ours(site), site.url)),
                peer=lambda: cost(job.on_peers(self.peers, site.url)),
            )
        for place, unit in enumerate(("s", "tokens")):
            row("Reference job", unit, got["ours"][place], "MotherDuck + fetch", got["peer"][place])

    def contest_rows(self):
        duck = self.peers["MotherDuck"]
        got = medians(
            whole=lambda: self.timed(self.ours(), "SELECT * FROM lineitem"),
            floor=lambda: (world.psql(self.database, "COPY lineitem TO STDOUT (FORMAT binary)"),),
            joined=lambda: self.timed(self.ours(), JOIN),
            duck=lambda: self.timed(duck, f"CREATE TEMP TABLE kept AS FROM postgres_query('pg', '{JOIN}')"),
        )
        row("600,572 rows", "s", got["whole"][0], "psql COPY", got["floor"][0])
        row("A 600,572-row join, kept", "s", got["joined"][0], "MotherDuck", got["duck"][0])
        row("Peak memory for that join", "MiB", got["joined"][1], "MotherDuck", got["duck"][1])
        seconds, peak = self.timed(
            self.ours(more="timeout_s = 120"), "SELECT l.* FROM lineitem l, generate_series(1, 10)"
        )
        row("Ten times the rows", "s", seconds, "once", got["whole"][0])
        row("Peak memory at ten times", "MiB", peak, "once", got["whole"][1])

    def contest_lookup(self):
        def lookups(peer):
            with peer.start() as wire:
                answers = [
                    peer.sql(wire, f"SELECT * FROM customer WHERE c_custkey = {key * 67}")
                    for key in range(1, 211)
                ]
            return (1000 * statistics.median(each.seconds for each in answers[10:]),)

        got = medians(
            **{
                name: lambda name=name: lookups(self.peers.get(name) or self.ours())
                for name in ("ours", "MotherDuck", "Toolbox")
            }
        )
        for name in ("MotherDuck", "Toolbox"):
            row("One-row look-up", "ms", got["ours"][0], name, got[name][0])

    def contest_concurrent(self):
        sleep = "SELECT pg_sleep(0.5)::text"
        got = medians(
            ours=lambda: self.timed(self.ours(), sleep, 8),
            peer=lambda: self.timed(self.peers["DBHub"], sleep, 8),
        )
        row("8 half-second queries at once", "s", got["ours"][0], "DBHub", got["peer"][0])

    def contest_start(self):
        def start(peer):
            with peer.start() as wire:
                return wire.ready_s, tokens(json.dumps(wire.tools, separators=(",", ":"), ensure_ascii=False))

        every_tool = self.ours(
            more='[sources.a]\nkind = "api"\n[sources.s]\nkind = "search"\n[channels.team]\nkind = "webhook"'
            '\n[sources.m]\nkind = "mcp"\n[sources.d]\nkind = "files"\ndefinitions = "d.toml"'
        )
        recipes = every_tool.command[-1].with_name("recipes")
        recipes.mkdir()
        (recipes / "weekly.toml").write_text('format = 1\ntitle = "Weekly sales"\nmarkdown = "Text."')
        with every_tool.start() as wire:
            assert len(wire.tools) == len(TOOLS)
        got = medians(
            ours=lambda: start(self.ours()),
            every_tool=lambda: start(every_tool),
            **{name: lambda name=name: start(self.peers[name]) for name in ("bare SDK", "Toolbox", "DBHub")},
        )
        for name in ("bare SDK", "Toolbox"):
            row("Start to `tools/list`", "s", got["ours"][0], name, got[name][0])
        row("The same, every tool on", "s", got["every_tool"][0], "bare SDK", got["bare SDK"][0])
        row("`tools/list`, every tool on", "tokens", got["every_tool"][1], "DBHub, 2 tools", got["DBHub"][1])

    def contest_page(self):
        def read(peer, tool, **arguments):
            with peer.start() as wire:
                answers = [
                    wire.call(tool, url=f"{site.url}/article{number}", **arguments) for number in range(9)
                ]
            return 1000 * statistics.median(each.seconds for each in answers), tokens(answers[0].text)

        with world.site(self.folder, latency_s=0) as site:
            got = medians(
                ours=lambda: read(self.ours(site), "web_page", find="market share by nation"),
                peer=lambda: read(self.peers["fetch"], "fetch", max_length=999_999),
            )
        for place, unit in enumerate(("ms", "tokens")):
            row("A 100 KB page", unit, got["ours"][place], "fetch", got["peer"][place])


def main(folder, *contests):
    folder = Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    peers.install(folder)
    with Postgres.running() as database, tempfile.TemporaryDirectory() as scratch:
        world.load_tpch(folder, database)
        race = Race(folder, scratch, database)
        print("| Work | Sourcebrief | Beside | Ratio |\n|---|---|---|---|")
        for name in contests or ("job", "rows", "lookup", "concurrent", "start", "page"):
            getattr(race, f"contest_{name}")()


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
