"""`explain_change` over a defined metric. Its database adds it up by every combination of the dimensions."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from tools.analysis.change.measure import Amounts, Measure, numeric
from tools.analysis.change.parts import Parts, parts_of
from tools.analysis.change.rows import explained, figure_meanings, on_lengths, require_few
from tools.core.compact import compact
from tools.core.meaning import Meaning
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.definitions.answer import MetricsQuery
from tools.definitions.formula import Formula, formula_of, meaning_of, metric_named
from tools.definitions.graph import Graph
from tools.definitions.prepare import check_link, days_with_rows, prepared, scopes_of
from tools.definitions.question import Question
from tools.definitions.reach import Reach, reach_of
from tools.results.widen import conformed, fitting_schema, widened
from tools.sql.advice.review import review
from tools.sql.catalog.private import are_personal, is_secret
from tools.sql.probe import Probe

MOST_COMBINATIONS = 2_000_000
USUAL_DIMENSIONS = 8
_SAMPLED_ROWS, _MANY_VALUES = 5000, 1000
_COLUMNS_A_PART = 4  # itself, then its before, change and growth

Params = Mapping[str, Any]


@dataclass(frozen=True)
class MetricChange:
    parts: Parts
    meaning: Meaning
    query: MetricsQuery
    notes: list[str]

    @classmethod
    def prepare(
        cls, probe: Probe, graph: Graph, name: str, question: Question, params: Params
    ) -> "MetricChange":
        metric = metric_named(graph.definitions, name.strip())
        formula = formula_of(graph, metric)
        instead = "Compare its groups with query_metrics, or explain a sum or a ratio of sums in its place."
        if not (parts := parts_of(graph, formula)):
            raise Problem.refused(
                f"{metric.name} is not made of sums, so its slices do not add up to it.", instead
            )
        if question.grain:
            raise Problem.bad_request(
                "by takes no time: the two periods are compared whole.", "Leave it out."
            )
        require_few(question.by)
        formulas = {"amount": parts.amount} | ({"weight": parts.weight} if parts.weight else {})
        formulas = {name: each.zero_filled() for name, each in formulas.items()}
        by = question.by or _usual_dimensions(probe, formulas)
        overlapping = []
        if parts.may_overlap:
            overlapping = _overlapping(probe, graph, formulas, replace(question, by=by), params)
        if overlapping and (question.by or overlapping == by):
            usable = [each for each in by if each not in overlapping]
            raise Problem.refused(
                f"{metric.name} counts the same things under several values of {', '.join(overlapping)}, "
                "so those slices do not add up to it.",
                f"Use by={compact(usable)}." if usable else instead,
            )
        notes = []
        if overlapping:
            notes.append(f"Not searched, as its slices overlap there: {', '.join(overlapping)}.")
        if parts.quantity:
            notes.append(f"{parts.quantity} is taken for the quantity.")
        question = replace(question, by=[each for each in by if each not in overlapping])
        query = MetricsQuery(question, formulas, {}, prepared(probe, graph, formulas, question))
        return cls(parts, meaning_of(metric, formula), query, notes)

    def rows(self, probe: Probe, params: Params) -> Rows:
        sql, context = self.query.statement.sql, probe.context
        source = probe.source.query(sql, context, params or None)
        table = _whole(source)
        by = table.column_names[: len(self.query.question.by)]
        amounts = _amounts(table, len(by), self.meaning.metric)
        self._require_rows(probe, amounts)
        with context.deadline.paused():
            doubts = review(sql, params, probe, source, table.slice(0, 5000), len(table), is_compiled=True)
            measure = Measure(self.parts.kind, *amounts)
            rows, names = explained(measure, by, table.column, context.deadline.check)
        self.query.describe(rows, context.timezone)
        rows.meanings = {names[name]: meaning for name, meaning in rows.meanings.items()}
        rows.meanings |= figure_meanings(measure, replace(self.meaning, role="before"), self.meaning)
        rows.doubts += [
            replace(each, columns=None, row=()) for each in (*doubts, *source.doubts) if not each.until
        ]
        rows.notes += [*on_lengths(measure, rows.period_before, rows.period), *self.notes, *source.notes]
        rows.gap, rows.shortfall = source.gap, source.shortfall
        return rows

    def _require_rows(self, probe: Probe, amounts: Sequence[Amounts]) -> None:
        """A period that has no rows at all is not known, rather than a fall to nothing."""
        comparison = self.query.question.comparison
        assert comparison
        for period, columns in (
            (comparison.now, [each.after for each in amounts]),
            (comparison.before, [each.before for each in amounts]),
        ):
            if all(each.null_count == len(each) for each in columns):
                held = days_with_rows(probe, scopes_of(self.query.formulas))
                span = f" Its table runs from {held.start} to {held.end}." if held else ""
                raise Problem.bad_request(
                    f"{self.meaning.metric} has no rows in {period}.{span}",
                    "Check period, compare and where.",
                )


def _usual_dimensions(probe: Probe, formulas: Mapping[str, Formula]) -> list[str]:
    """Of those that every part can be sliced by, the ones with the fewest values in some first rows."""
    reach, *others = (reach_of(scope.fact) for scope in scopes_of(formulas))
    pieces = {
        name: reach.piece(field)
        for name, field in reach.offered.items()
        if not reach.is_time(field) and not is_secret(name) and _all_reach(probe, [reach, *others], name)
    }
    counts = {}
    if pieces:
        source, _ = reach.joined(path for each in pieces.values() for path in each.paths)
        outputs = ", ".join(f"{each.sql} AS d{number}" for number, each in enumerate(pieces.values()))
        sample = probe.fetch(f"SELECT {outputs} FROM {source} LIMIT {_SAMPLED_ROWS}")
        for place, name in enumerate(pieces):
            values = {str(row[place]) for row in sample}
            if len(values) <= _MANY_VALUES and not are_personal(name, values):
                counts[name] = len(values) if len(values) > 1 else _MANY_VALUES
    if not counts:
        raise Problem.bad_request(
            f"{reach.fact.name} has no defined dimension with few values.",
            "Set by, as table.column if need be.",
        )
    chosen = sorted(counts, key=lambda name: counts[name])[:USUAL_DIMENSIONS]
    return [name for name in counts if name in chosen]


def _all_reach(probe: Probe, reaches: Sequence[Reach], name: str) -> bool:
    """Whether each has that dimension, through joins that repeat no row."""
    try:
        for link in {link for each in reaches for link in each.field(name).path}:
            check_link(probe, link)
    except Problem as problem:
        if problem.is_outage:
            raise
        return False
    return True


def _overlapping(
    probe: Probe, graph: Graph, formulas: Mapping[str, Formula], question: Question, params: Params
) -> list[str]:
    """The dimensions whose slices do not add up to the whole, in either period."""

    def totals(by: list[str]) -> list[float]:
        sql = prepared(probe, graph, formulas, replace(question, by=by)).sql
        parts = _amounts(_whole(probe.source.query(sql, probe.context, params or None)), len(by), "It")
        return [each.sum() for part in parts for each in part.floats()]

    whole = totals([])
    return [name for name in question.by if not np.allclose(totals([name]), whole, rtol=1e-9, atol=0)]


def _amounts(table: pa.Table, dimensions: int, name: str) -> list[Amounts]:
    return [
        Amounts(numeric(name, table[place + 1]), numeric(name, table[place]))
        for place in range(dimensions, table.num_columns, _COLUMNS_A_PART)
    ]


def _whole(rows: Rows) -> pa.Table:
    tables, count, batches = [], 0, iter(rows.batches)
    try:
        for batch in batches:
            tables.append(pa.table(batch))
            if (count := count + len(batch)) > MOST_COMBINATIONS:
                raise Problem.refused(
                    f"The dimensions have over {MOST_COMBINATIONS:,} combinations.",
                    "Give fewer in by, or ones with fewer values.",
                )
    finally:
        if isinstance(batches, Generator):
            batches.close()
    schema = fitting_schema(reduce(widened, (each.schema for each in tables)), tables)
    return pa.concat_tables(conformed(each, schema) for each in tables)
