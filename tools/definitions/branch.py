"""One SELECT of a metrics query: the aggregates that take the same rows of one table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from sqlglot import exp

from tools.core.period import UNITS, Period
from tools.core.problem import Problem
from tools.definitions.calendar import Frame, days_back, is_of_time_alone, stacked, window
from tools.definitions.formula import Aggregate, Scope
from tools.definitions.graph import Graph, Link
from tools.definitions.question import Question, names_time
from tools.definitions.reach import Field, Path, name_of, reach_of, time_grain

# How the days' parts of an aggregate are put together.
_MERGED = {"sum": "SUM({})", "count": "SUM({})", "min": "MIN({})", "max": "MAX({})"}


def looks_back(scope: Scope, question: Question) -> bool:
    """With no time asked for, a total from the first row is simply the total."""
    asks_time = question.grain or question.period or any(map(names_time, question.conditions))
    return scope.is_shifted and bool(asks_time or scope.shifts or days_back(scope) is not None)


@dataclass
class Branch:
    graph: Graph
    scope: Scope
    frame: Frame
    question: Question
    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    """By their names in the statement. Percentiles come only with others of the same argument."""
    links: list[Link] = field(default_factory=list)
    """Set by `sql`."""

    def sql(self, absent: Mapping[str, str]) -> str:
        """`absent` has every aggregate of the statement, with its value in a branch that lacks it."""
        is_shifted, first = looks_back(self.scope, self.question), next(iter(self.aggregates.values()))
        keys, source = self._rows(is_shifted)
        calls = {name: each.call for name, each in self.aggregates.items()}
        values = {name: each.argument.sql for name, each in self.aggregates.items()}
        if is_shifted:
            # Days are far fewer than rows, and each is met once for every period that looks back to it.
            by_day = all(each.kind in _MERGED for each in self.aggregates.values())
            if by_day:
                values = {name: calls[name].replace("{}", value) for name, value in values.items()}
                calls = {name: _MERGED[each.kind] for name, each in self.aggregates.items()}
            own = {f"{name}_of": "1" if value == "*" else value for name, value in values.items()}
            start, end = window(self.graph.dates, self.scope, self.question)
            within = f"r.row_day = {end}" if start == end else f"r.row_day <= {end}"
            within += f" AND r.row_day >= {start}" if start and start != end else ""
            rows = _select(keys | own, source, keys.values() if by_day else ())
            source = f"{nested(rows)} r CROSS JOIN {self.frame.calendar} c\nWHERE {within}"
            keys = {key: "c.d0" if key == "d0" else f"r.{key}" for key in self.question.keys}
            values = {name: f"r.{name}_of" for name in values}
        if first.is_percentile:
            numbered = _numbered(next(iter(values.values())), keys.values())
            source, keys = f"{nested(_select(keys | numbered, source))} q", {key: f"q.{key}" for key in keys}
            outputs = {name: self._percentile(each) for name, each in self.aggregates.items()}
        else:
            outputs = {name: calls[name].replace("{}", value) for name, value in values.items()}
        return _select(keys | dict(absent) | outputs, source, keys.values())

    def _rows(self, is_shifted: bool) -> tuple[dict[str, str], str]:
        """What to group by, and what follows FROM."""
        scope, question, reach = self.scope, self.question, reach_of(self.scope.fact)
        groups = [reach.piece(reach.field(name)) for name in question.by]
        asked = [each for each in question.conditions if not (is_shifted and is_of_time_alone(each))]
        filters = [*scope.where, *(reach.resolved(each, scope.time_field, columns=False) for each in asked)]
        conditions = [f"({each.sql})" for each in filters]
        arguments = [each.argument for each in self.aggregates.values()]
        paths: set[Path] = {path for each in (*groups, *filters, *arguments) for path in each.paths}
        keys = {}
        if scope.is_shifted or question.comparison:
            self._refuse_own_time()
        if is_shifted or question.grain or self.frame.period:
            time, dates = scope.time_field(), self.graph.dates
            self._check_grain(time)
            paths.add(time.path)
            day = reach.day(time)
            conditions += self._within(reach.day(time, to_compare=True), is_shifted)
            if is_shifted:
                keys["row_day"] = day
            elif question.grain:
                keys["d0"] = self.frame.label(dates, question.grain, day)
                conditions += self.frame.has_a_like(dates, question.grain, day)
        keys |= {f"d{number}": each.sql for number, each in enumerate(groups, 1)}
        source, self.links = reach.joined(paths)
        return keys, stacked([source, conditions and "WHERE " + "\n  AND ".join(conditions)])

    def _refuse_own_time(self) -> None:
        """As a dimension, it would cut the rows that are looked back to, or keep two periods' rows apart."""
        reach, names = reach_of(self.scope.fact), list(self.question.by)
        for test in (test for each in self.question.conditions for test in each.find_all(exp.Predicate)):
            columns = list(test.find_all(exp.Column))
            if len(columns) == 1 and columns[0].parent is test:
                names.append(name_of(columns[0]))
        for name in (name for name in names if not time_grain(name)):
            if reach.tree(reach.field(name)) == reach.tree(self.scope.time_field()):
                raise Problem.refused(
                    f"{name} dates the rows, so it cannot group or filter a comparison, an offset or a "
                    "running total.",
                    "Use grain and period in its place.",
                )

    def _within(self, time: str, is_shifted: bool) -> list[str]:
        if not (period := self.frame.period):
            return []
        back, literal = days_back(self.scope) if is_shifted else 0, self.graph.dates.literal
        until = f"{time} < {literal(period.end + timedelta(1))}"
        if back is None or back >= period.start.toordinal():
            return [until]
        return [f"{time} >= {literal(period.start - timedelta(back))}", until]

    def _check_grain(self, time: Field) -> None:
        kept = max(time.dimension.grain, self.scope.fact.dataset.grain, key=UNITS.index)
        asked, period = self.question.grain, self.frame.period
        is_finer = asked and UNITS.index(asked) < UNITS.index(kept)
        is_cut = (
            period and Period(Period.of(kept, period.start).start, Period.of(kept, period.end).end) != period
        )
        if is_finer or is_cut:
            raise Problem.refused(
                f"{time.node.name} is kept by {kept}, so it cannot be split any finer.",
                f"Ask for whole {kept}s.",
            )

    def _percentile(self, aggregate: Aggregate) -> str:
        """Exact, from the rows' places: MySQL and SQLite have no such function, and Trino's estimates."""
        if aggregate.kind == "discrete":
            return f"MIN(CASE WHEN q.place >= {aggregate.call} * q.how_many THEN q.ranked END)"
        apart = f"ABS(q.place - 1 - {self.graph.as_double(aggregate.call)} * (q.how_many - 1))"
        return f"SUM(CASE WHEN {apart} < 1 THEN {self.graph.as_double('q.ranked')} * (1 - {apart}) END)"


def _numbered(value: str, groups: Iterable[str]) -> dict[str, str]:
    partition = f"PARTITION BY {listed} " if (listed := ", ".join(groups)) else ""
    order = f"ORDER BY CASE WHEN {value} IS NULL THEN 1 ELSE 0 END, {value}"
    return {
        "ranked": value,
        "place": f"ROW_NUMBER() OVER ({partition}{order})",
        "how_many": f"COUNT({value}) OVER ({partition.strip()})",
    }


def _select(outputs: Mapping[str, str], source: str, groups: Iterable[str] = ()) -> str:
    listed, grouping = ", ".join(f"{sql} AS {name}" for name, sql in outputs.items()), ", ".join(groups)
    return stacked([f"SELECT {listed}", f"FROM {source}", grouping and f"GROUP BY {grouping}"])


def nested(select: str) -> str:
    """Its lines are not indented, as one may be inside a quoted text."""
    return f"(\n{select}\n)"
