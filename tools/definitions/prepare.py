"""Makes a metrics query ready to run: asks the database what the definitions cannot say."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import TypeVar

from tools.core.dates import today_in
from tools.core.period import Period
from tools.core.problem import Problem
from tools.definitions.branch import looks_back
from tools.definitions.compile import Compiled, compiled, fills_periods
from tools.definitions.formula import Formula, Scope
from tools.definitions.graph import Graph, Link, Node, table_for
from tools.definitions.model import Definitions
from tools.definitions.question import Question
from tools.definitions.reach import reach_of
from tools.sql.catalog.catalog import Catalog, parts_of
from tools.sql.catalog.names import quoted
from tools.sql.catalog.reading import current_catalog, kept_catalog
from tools.sql.probe import Probe

T = TypeVar("T")
_ROWS_TRIED = 500


def graph_of(probe: Probe, definitions: Definitions, catalog: Catalog) -> Graph:
    graph = catalog.derived.get(Graph)
    if not (isinstance(graph, Graph) and graph.definitions is definitions):
        graph = catalog.derived[Graph] = Graph(definitions, catalog, probe.dialect, probe.context.timezone)
    return graph


def with_graph(probe: Probe, definitions: Definitions, work: Callable[[Graph], T]) -> T:
    """Over the catalogue that was last read or, where that will not do, over a new one."""
    if not probe.dialect:
        raise Problem.refused(
            f"The SQL of {probe.source.name} is not known, so its metrics cannot be compiled.",
            f"Set sources.{probe.source.name}.dialect.",
        )
    if kept := kept_catalog(probe.source):
        try:
            return work(graph_of(probe, definitions, kept))
        except Problem as problem:
            if problem.is_outage:
                raise
    return work(graph_of(probe, definitions, current_catalog(probe)))


def prepared(probe: Probe, graph: Graph, formulas: Mapping[str, Formula], question: Question) -> Compiled:
    """Refuses a join that would repeat rows, whatever the definitions say of it."""
    scopes = scopes_of(formulas)
    needy = [each for each in scopes if looks_back(each, question) or fills_periods(formulas, question)]
    if needy and question.period:
        question = replace(question, days=_days_so_far(probe, needy, question.period))
    elif needy and question.grain:
        question = replace(question, days=_days(probe, graph, needy, question.grain))
    statement = compiled(graph, formulas, question)
    if question.grain or question.period:
        check_times(probe, scopes)
    for link in {(each.target, each.targets): each for each in statement.links}.values():
        check_link(probe, link)
    return statement


def scopes_of(formulas: Mapping[str, Formula]) -> list[Scope]:
    return list(dict.fromkeys(each.scope for formula in formulas.values() for each in formula.aggregates))


def check_link(probe: Probe, link: Link) -> None:
    if link.is_proved:
        return
    keys = [link.target.sql(each, "t") for each in link.targets]
    if probe.fetch(
        f"SELECT 1 FROM {link.target.source} {quoted(['t'], probe.dialect)}"
        f" WHERE {' AND '.join(f'{key} IS NOT NULL' for key in keys)}"
        f" GROUP BY {', '.join(keys)} HAVING COUNT(*) > 1 LIMIT 1"
    ):
        raise Problem.refused(
            f"{link.target.name} has several rows for one {', '.join(link.targets)}, so joining to it would "
            f"count rows of {link.source.name} more than once.",
            "Mend that table, or the join in the definitions. Dimensions of other tables still work.",
        )


def check_times(probe: Probe, scopes: Iterable[Scope]) -> None:
    """SQLite keeps anything in any column, and takes a date that it cannot read for none at all."""
    if probe.dialect != "sqlite":
        return
    for reach, time in {(reach_of(each.fact), each.time_field()) for each in scopes}:
        value, source = reach.graph.written(reach.tree(time)), reach.joined([time.path])[0]
        if probe.fetch(
            f"SELECT 1 FROM (SELECT {value} AS t FROM {source} LIMIT {_ROWS_TRIED})"
            " WHERE t NOT GLOB '????-[01]?-[0-3]?*' AND t GLOB '*[1-9]*' LIMIT 1"
        ):
            raise Problem.refused(
                f"{time.node.name}.{time.dimension.name} has times that do not start YYYY-MM-DD, so SQLite "
                "would put their rows in no period.",
                "In the definitions, set time to an expression that does, such as date(column, 'unixepoch').",
            )


def days_with_rows(probe: Probe, scopes: Iterable[Scope]) -> Period | None:
    spans = []
    for reach, time in {(reach_of(each.fact), each.time_field()) for each in scopes}:
        spans += _span(probe, reach.day(time), reach.joined([time.path])[0])
    return Period(min(spans), max(spans)) if spans else None


def _span(probe: Probe, day: str, source: str) -> list[date]:
    [ends] = probe.fetch(f"SELECT MIN({day}), MAX({day}) FROM {source}")
    return [date.fromisoformat(str(end)[:10]) for end in ends if end]


def _days_so_far(probe: Probe, scopes: list[Scope], period: Period) -> Period | None:
    """Nothing looks back from a day that is still to come, unless rows are dated then, as a budget's are."""
    today = today_in(probe.context.timezone)
    if not period.start <= today < period.end:
        return None
    held = days_with_rows(probe, scopes)
    return None if held and held.end > today else Period(period.start, today)


def _days(probe: Probe, graph: Graph, scopes: list[Scope], grain: str) -> Period:
    """Those of dbt's time spine, or else the whole periods that have rows; but none that is still to come."""
    today = today_in(probe.context.timezone)
    name, column = graph.definitions.calendar or ("", "")
    if name and (table := table_for(name, graph.catalog)) and (known := table.column(column)):
        day = graph.dates.day(quoted([known.name], graph.dialect), known.type)
        if ends := _span(probe, day, quoted(table.parts, graph.dialect)):
            return Period(ends[0], max(ends[0], min(ends[1], today)))
    span = days_with_rows(probe, scopes) or Period(today, today)
    end = Period.of(grain, span.end).end
    return Period(Period.of(grain, span.start).start, end if span.end > today else min(end, today))


def assumptions(statement: Compiled, formulas: Mapping[str, Formula], question: Question) -> Iterator[str]:
    """What the definitions left open, and how it was settled."""
    scopes = scopes_of(formulas)
    facts = list(dict.fromkeys(each.fact for each in scopes))
    for node in dict.fromkeys([*facts, *(link.target for link in statement.links)]):
        if other := other_schema(node):
            yield other
    for scope in scopes if question.grain or question.period else ():
        if (time := scope.time_field()).path and not (scope.time or scope.fact.dataset.time):
            yield f"Rows of {scope.fact.name} are dated by {time.node.name}.{time.dimension.name}."
        if scope.cumulation and scope.cumulation.as_of == "first" and question.grain not in (None, "day"):
            yield f"As defined (period_agg), a running total is that of each {question.grain}'s first day."
    for name in question.by:
        fields = (reach_of(fact).field(name) for fact in facts)
        if len(meant := sorted({f"{each.node.name}.{each.dimension.name}" for each in fields})) > 1:
            yield f"{name} sets {' and '.join(meant)} side by side."


def other_schema(node: Node) -> str | None:
    """Worth saying only where there was a choice, as between a developer's schema and production's."""
    named = parts_of(node.dataset.source)
    if not (node.table and len(named) > 1 and len(node.table.path) > 1):
        return None
    if len(node.graph.catalog.called(named[-1])) > 1 and named[-2].lower() != node.table.path[-2].lower():
        return f"There is no {'.'.join(named)}; {'.'.join(node.table.path[-2:])} was read in its place."
    return None
