"""Plans definitions against their database."""

from collections.abc import Callable, Iterator
from functools import partial

from tools.core.dates import today_in
from tools.core.period import Period
from tools.core.problem import Problem
from tools.definitions.compile import compiled
from tools.definitions.formula import formula_of
from tools.definitions.graph import Graph
from tools.definitions.model import Dimension, Join, Metric
from tools.definitions.prepare import check_link, check_times
from tools.definitions.question import Question
from tools.definitions.reach import Field, reach_of
from tools.sql.probe import Probe


def plan_metric(probe: Probe, graph: Graph, metric: Metric) -> None:
    """By month too, where its rows have a time."""
    formula, year = formula_of(graph, metric), Period.of("year", today_in(probe.context.timezone))
    scopes = [each.scope for each in formula.aggregates]
    is_dated = any(each.is_shifted or each.time or each.fact.dataset.time for each in scopes)
    is_dated = is_dated and all(each.is_shifted or reach_of(each.fact).time(each.time) for each in scopes)
    question = Question(period=year) if is_dated else Question()
    probe.source.plan(compiled(graph, {metric.name: formula}, question).sql, probe.context)
    if is_dated:
        check_times(probe, scopes)


def faults(probe: Probe, graph: Graph) -> Iterator[tuple[str, Problem]]:
    """Each definition that does not work, as what it is and its name."""
    known = graph.definitions
    yield from ((f"{what} {name}", Problem.bad_request(why)) for (what, name), why in known.broken.items())
    trials: dict[str, Callable[[], object]] = {
        f"table {each.name}": partial(graph.node, each.name) for each in known.datasets.values()
    }
    for node in graph.nodes.values():
        for each in node.dataset.dimensions.values():
            trials[f"dimension {node.name}.{each.name}"] = partial(
                _plan_dimension, probe, graph, node.name, each
            )
    trials |= {f"join {each}": partial(_try_join, probe, graph, each) for each in known.joins}
    trials |= {
        f"metric {each.name}": partial(plan_metric, probe, graph, each) for each in known.metrics.values()
    }
    trials |= {
        f"query {each.name}": partial(probe.source.plan, each.sql, probe.context)
        for each in known.queries.values()
    }
    for name, trial in trials.items():
        try:
            trial()
        except Problem as problem:
            if problem.is_outage:
                raise
            yield name, problem


def _plan_dimension(probe: Probe, graph: Graph, table: str, dimension: Dimension) -> None:
    reach = reach_of(node := graph.node(table))
    sql = reach.piece(Field((), node, dimension)).sql
    if not (node.table and node.table.column(dimension.sql or dimension.name)):
        probe.source.plan(f"SELECT {sql} FROM {reach.joined([])[0]}", probe.context)


def _try_join(probe: Probe, graph: Graph, join: Join) -> None:
    target = graph.node(join.target)
    for link in graph.node(join.source).links:
        if link.target is target and link.columns == join.columns:
            link.sides("s", "t")  # each column must exist
            check_link(probe, link)
