"""Judges the columns of a query that bear a metric's name: whether they compute that metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from tools.core.doubt import Doubt
from tools.core.meaning import Meaning
from tools.core.problem import Problem
from tools.definitions.compile import compiled
from tools.definitions.fingerprint import Base, Fingerprinter, Traced, Untraceable, are_alike
from tools.definitions.formula import formula_of, meaning_of
from tools.definitions.graph import Graph
from tools.definitions.model import Metric
from tools.definitions.question import Question
from tools.results.result import Result
from tools.sql.advice.tracing import Step, Stored, Trace
from tools.sql.selects import parse
from tools.sql.table import Table


@dataclass
class Judge:
    source: str
    graph: Graph
    stored: Callable[[str], Result | None]
    """A result by its handle, unless it has been pruned."""

    def verdicts(
        self, sql: str, params: Mapping[str, Any], columns: Sequence[str], *, over_results: bool
    ) -> Iterator[tuple[str, Meaning | Doubt]]:
        """A column's meaning where it agrees, and a doubt where it does not. Any other cannot be told."""
        query = self._over_results(sql, params) if over_results else self._over_source(sql, params)
        for column, steps in query.trace.outputs(columns).items() if query else ():
            metric = self.graph.definitions.metric(column)
            try:
                if query and metric and (verdict := self._verdict(metric, column, query, steps)):
                    yield column, verdict
            except (Untraceable, Problem, ArithmeticError, RecursionError):
                continue

    def _verdict(
        self, metric: Metric, column: str, query: Traced, steps: list[Step]
    ) -> Meaning | Doubt | None:
        formula = formula_of(self.graph, metric)
        if any(each.scope.is_shifted or each.is_percentile for each in formula.aggregates):
            return None
        defined = self._over_source(compiled(self.graph, {column: formula}, Question()).sql, {})
        if defined is None:
            return None
        own_steps = defined.trace.outputs([column])[column]
        (definition := Fingerprinter()).of(defined, own_steps)
        relevant, counted = frozenset(definition.conditions), frozenset(definition.counts)
        (seen := Fingerprinter(relevant, counted)).of(query, steps)
        tables = {each.table for each in seen.bases} or seen.counts
        # A table's own column of that name, such as a budget's revenue, claims to be nothing else.
        is_as_stored = not seen.operations and (
            not seen.aggregates or {base.name for base in seen.bases - definition.bases} == {column.lower()}
        )
        if is_as_stored or not any(tables):
            return None
        given, wanted = (
            Fingerprinter(relevant, counted, by_row=not seen.aggregates).of(*each)
            for each in ((query, steps), (defined, own_steps))
        )
        meaning = meaning_of(metric, formula)
        if are_alike(given, wanted):
            return meaning if seen.aggregates else Meaning(format=meaning.format)
        if not formula.adds_up and are_alike(given, tuple(100 * value for value in wanted)):
            return replace(meaning, format="pct") if metric.format == "percent" else None
        note = (
            f"{column} is not computed as the metric {metric.name} is defined: {metric.formula}. "
            "Use query_metrics, or give the column another name."
        )
        return Doubt("other_definition", note, subject=column, detail=metric.formula, columns=(column,))

    def _over_source(self, sql: str, params: Mapping[str, Any]) -> Traced | None:
        if (tree := parse(sql, self.graph.dialect, params)) is None:
            return None

        def known(table: exp.Table) -> Table:
            return self.graph.catalog.find([part.name for part in table.parts]) or Table(("",))

        def columns(table: exp.Table) -> list[str]:
            return [each.name for each in known(table).columns]

        def follow(column: Stored) -> Base:
            return self._base(known(column.table), column.name.lower())

        def tables(table: exp.Table) -> tuple[str, set[str]]:
            links = self.graph.node_of(own := known(table)).links
            return own.name, {each.target.table.name for each in links if each.target.table} - {own.name}

        return Traced(Trace(tree, columns), follow, tables)

    def _over_results(self, sql: str, params: Mapping[str, Any]) -> Traced | None:
        if (tree := parse(sql, "duckdb", params)) is None:
            return None

        def columns(table: exp.Table) -> list[str]:
            return result.schema.names if (result := self.stored(table.name.lower())) else []

        def follow(column: Stored) -> Base | tuple[Traced, list[Step]]:
            result = self.stored(column.table.name.lower())
            if result is None or (result.origin.source is None and not result.origin.sql):
                raise Untraceable
            origin = result.origin
            if not origin.sql or origin.source not in (None, self.source):
                return Base("", column.name.lower())
            read = self._over_source if origin.source else self._over_results
            if (query := read(origin.sql, origin.params)) is None:
                raise Untraceable
            return query, query.trace.outputs(result.schema.names)[column.name]

        def tables(table: exp.Table) -> tuple[str, set[str]]:
            raise Untraceable  # a result's rows may be groups, or another source's

        return Traced(Trace(tree, columns), follow, tables)

    def _base(self, table: Table, name: str) -> Base:
        """A column that refers to a key stands for that key."""
        for link in self.graph.node_of(table).links:
            if link.target.table and [each.lower() for each in link.columns] == [name]:
                return Base(link.target.table.name, link.targets[0].lower(), is_key=True, holder=table.name)
        keys = [table.primary_key or ("id",), *table.unique_keys]
        return Base(table.name, name, is_key=(name,) in [tuple(map(str.lower, key)) for key in keys])
