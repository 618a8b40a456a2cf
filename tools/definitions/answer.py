"""A metrics query's rows, with what each column means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa
from sqlglot import exp

from tools.core.dates import today_in
from tools.core.doubt import Doubt
from tools.core.meaning import Meaning
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.definitions.compile import ROLES, Compiled
from tools.definitions.formula import Aggregate, Formula, formula_of, meaning_of, metric_named
from tools.definitions.graph import Graph
from tools.definitions.model import in_words
from tools.definitions.prepare import assumptions, days_with_rows, prepared, scopes_of
from tools.definitions.question import Question
from tools.definitions.reach import reach_of
from tools.sql.probe import Probe

MAX_METRICS = 100


@dataclass(frozen=True)
class MetricsQuery:
    question: Question
    formulas: dict[str, Formula]
    meanings: dict[str, Meaning]
    """By metric."""
    statement: Compiled

    @classmethod
    def prepare(cls, probe: Probe, graph: Graph, names: Sequence[str], question: Question) -> "MetricsQuery":
        if not 0 < len(names) <= MAX_METRICS:
            raise Problem.bad_request(f"metrics takes 1 to {MAX_METRICS} names.", "list_tables shows them.")
        metrics = [metric_named(graph.definitions, name.strip()) for name in names]
        formulas = {each.name: formula_of(graph, each) for each in metrics}
        meanings = {each.name: meaning_of(each, formulas[each.name]) for each in metrics}
        return cls(question, formulas, meanings, prepared(probe, graph, formulas, question))

    def describe(self, rows: Rows, zone: str) -> None:
        question, columns = self.question, iter(self.statement.columns[bool(self.question.grain) :])
        reach = reach_of(scopes_of(self.formulas)[0].fact)
        for name, column in zip(question.by, columns, strict=False):
            own, table = (field := reach.field(name)).dimension, field.node.name
            # Genre.Name is a genre, and customer__country a country.
            called = table if own.name.lower() in ("name", "title") else own.name if "__" in name else ""
            words = own.label or in_words(called)
            if words or own.description or own.aliases:
                rows.meanings[column] = Meaning(words, definition=own.description, aliases=own.aliases)
        for name, meaning in self.meanings.items():
            for role in ("", *ROLES) if question.comparison else ("",):
                own_column, is_growth = next(columns), role == "growth"
                rows.meanings[own_column] = replace(
                    meaning,
                    role=role,
                    format="percent" if is_growth else meaning.format,
                    adds_up=meaning.adds_up and not is_growth,
                )
                rows.doubts += self._not_to_add(own_column, self.formulas[name], is_growth)
        rows.notes += dict.fromkeys(assumptions(self.statement, self.formulas, question))
        if period := question.period:
            rows.period, rows.fields["period"] = period, str(period)
            if compared := question.comparison:
                rows.period_before, rows.fields["before"] = compared.before, str(compared.before)
            if period.start <= today_in(zone) <= period.end:
                rows.notes.append("The period is still running.")

    def _not_to_add(self, column: str, formula: Formula, is_growth: bool) -> Iterator[Doubt]:
        note = f"The rows' {column} cannot be added up or averaged. Call query_metrics at the level wanted."
        doubt = Doubt("not_additive", note, subject=column, columns=(column,), until="summed")
        if not self.question.keys:
            return
        is_a_rate = not formula.adds_up and formula.tree.find(exp.Div)
        if is_growth or is_a_rate or any(each.is_percentile for each in formula.aggregates):
            # An average of periods' rates is a common measure in its own right.
            yield doubt if self.question.by else replace(doubt, until="added")
        elif not all(map(self._adds_over_rows, formula.aggregates)):
            yield replace(doubt, until="added")

    def _adds_over_rows(self, aggregate: Aggregate) -> bool:
        """A count of distinct customers does over their countries, but not over markets or months."""
        question, reach = self.question, reach_of(aggregate.scope.fact)
        if question.grain and aggregate.scope.cumulation:
            return False
        if not aggregate.counts_distinct:
            return aggregate.adds_up
        fields = [*map(reach.field, question.by), *([aggregate.scope.time_field()] if question.grain else [])]
        return all(aggregate.argument.sql in reach.keys_to(each.path) for each in fields)

    def note_gaps(self, rows: Rows, head: pa.Table) -> None:
        """Sales less refunds is NULL for a group with no refunds, which a sum would leave out."""
        for column, meaning in rows.meanings.items():
            has_parts = meaning.adds_up and len(self.formulas[meaning.metric].aggregates) > 1
            if has_parts and self.question.keys and head[column].null_count:
                note = (
                    f"{column} is NULL where one of its parts has no rows, so its rows do not add up. "
                    "If that means zero, its definition should say coalesce(part, 0)."
                )
                rows.notes += [note] if self.question.by and not meaning.role else []
                rows.doubts.append(
                    Doubt("not_additive", note, subject=column, columns=(column,), until="summed")
                )

    def why_empty(self, probe: Probe) -> str | None:
        period = self.question.period
        held = period and days_with_rows(probe, scopes_of(self.formulas))
        if period and held and (period.end < held.start or held.end < period.start):
            return f"No rows fall in {period}: they run from {held.start} to {held.end}."
        return None
