"""Holds the columns of a model's own SQL to the definitions of the metrics that they are named after."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.handlers.metrics import defined_sources
from tools.results.result import Result
from tools.runtime.call import Call
from tools.sources.base import SqlSource
from tools.sql.probe import Probe
from tools.sql.runner import Runner


def misnamed(
    call: Call, sql: str, runner: Runner, parents: Sequence[Result], rows: Rows, columns: Sequence[str]
) -> list[Doubt]:
    """Blocks. A column that does compute its metric is given that meaning, in `rows`."""
    behind = [source for each in parents for source in each.origin.sources] if parents else [runner.name]
    doubts: list[Doubt] = []
    configured = [each for each in dict.fromkeys(behind) if each in call.config.sources]
    for name in defined_sources(call.config, configured):
        with suppress(Problem):  # advice is never a reason for a query to fail
            source = call.sources.get(name)
            if isinstance(source, SqlSource):
                doubts += _misnamed(call, source, sql, bool(parents), rows, columns)
    return doubts


def _misnamed(
    call: Call, source: SqlSource, sql: str, over_results: bool, rows: Rows, columns: Sequence[str]
) -> list[Doubt]:
    definitions = source.definitions()
    named = {column: metric for column in columns if (metric := definitions.metric(column))}
    if all(
        column in rows.meanings and rows.meanings[column].metric == named[column].name for column in named
    ):
        return []
    from tools.definitions.agreement import Judge
    from tools.definitions.prepare import with_graph

    @cache
    def stored(handle: str) -> Result | None:
        return call.store.get(handle) if call.store.has(handle) else None

    probe = Probe(source, call.context(source))
    with probe.briefly():
        graph = with_graph(probe, definitions, lambda graph: graph)
    judge, doubts = Judge(source.name, graph, stored), []
    for column, verdict in judge.verdicts(sql, call.params, columns, over_results=over_results):
        if isinstance(verdict, Doubt):
            doubts.append(verdict)
        else:
            rows.meanings[column] = verdict
    return doubts
