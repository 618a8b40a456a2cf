"""The periods of a result as rows, for metrics that look back from each: offsets and running totals."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from tools.core.period import UNITS, Period
from tools.core.problem import Problem
from tools.definitions.dates import Dates, is_in_months
from tools.definitions.formula import Scope
from tools.definitions.graph import Graph
from tools.definitions.model import Length
from tools.definitions.question import Question, names_time
from tools.definitions.reach import name_of, substituted, time_grain

MAX_DAYS = 100_000
_DIGITS = " UNION ALL ".join(["SELECT 0 AS n", *(f"SELECT {digit}" for digit in range(1, 10))])
_DAY: Length = (1, "day")
_MOST_DAYS_IN = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_BOUNDS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.Between)


@dataclass(frozen=True)
class Frame:
    """The period that is asked for or, with a `step`, the one that it is compared with."""

    period: Period | None
    step: Length | None = None

    @property
    def calendar(self) -> str:
        return "periods_before" if self.step else "periods_asked"

    def label(self, dates: Dates, grain: str, day: str) -> str:
        """The row of the result that a day belongs to."""
        return dates.start(grain, dates.moved(day, self.step) if self.step else day)

    def has_a_like(self, dates: Dates, grain: str | None, day: str) -> list[str]:
        """By day, 31 January is compared with no day of February, rather than added to its last."""
        if not (self.step and grain == "day" and is_in_months(self.step[1])):
            return []
        return [f"{dates.moved(dates.moved(day, self.step), self.step, -1)} = {day}"]


def calendars(graph: Graph, question: Question, frames: Sequence[Frame]) -> str:
    """A WITH clause. No one way of counting days works on every engine, but a product of digits does."""
    tables = [f"decimal_digits AS ({_DIGITS})"]
    for frame in frames:
        days, dates = question.days or frame.period, graph.dates
        assert days
        if (count := (days.end - days.start).days) >= MAX_DAYS:
            raise Problem.refused(f"{days} has over {MAX_DAYS:,} days.", "Give a shorter period.")
        places = range(len(str(count)))
        number = " + ".join(f"{10**place} * p{place}.n" for place in places)
        digits = " CROSS JOIN ".join(f"decimal_digits p{place}" for place in places)
        label = question.grain and frame.label(dates, question.grain, "each_day")
        conditions = [
            *(f"({_over_days(graph, each)})" for each in question.conditions if is_of_time_alone(each)),
            *frame.has_a_like(dates, question.grain, "each_day"),
        ]
        lines = [
            "SELECT MIN(each_day) AS first_day, MAX(each_day) AS last_day" + f", {label} AS d0" * bool(label),
            f"FROM (SELECT {dates.plus_days(dates.literal(days.start), number)} AS each_day",
            f"  FROM {digits} WHERE {number} <= {count}) all_days",
            conditions and f"WHERE {' AND '.join(conditions)}",
            label and f"GROUP BY {label}",
        ]
        tables.append(f"{frame.calendar} AS (\n{stacked(lines)}\n)")
    return "WITH " + ",\n".join(tables)


def stacked(lines: Sequence[object]) -> str:
    """Those that are not empty."""
    return "\n".join(str(line) for line in lines if line)


def is_of_time_alone(condition: exp.Expr) -> bool:
    return names_time(condition) and all(time_grain(name_of(each)) for each in condition.find_all(exp.Column))


def _over_days(graph: Graph, condition: exp.Expr) -> str:
    def value(column: exp.Column) -> tuple[exp.Expr, bool]:
        return exp.Var(this=graph.dates.start(time_grain(name_of(column)) or "day", "each_day")), True

    return substituted(graph, condition, value)


def window(dates: Dates, scope: Scope, question: Question) -> tuple[str | None, str]:
    """The first and last day of the rows that count for a row `c` of the calendar."""
    grain, cumulation = question.grain, scope.cumulation
    _check(scope, question)
    first, last = "c.first_day", "c.last_day"
    for shift in scope.shifts:
        if isinstance(shift, str):
            length = question.period.length if question.period and not grain else (1, grain or "day")
            first = dates.start(shift, first)
            last = first if grain == "day" else dates.moved(dates.moved(first, length), _DAY, -1)
            continue
        after, moved = dates.moved(last, _DAY), dates.moved(last, shift, -1)
        if is_in_months(shift[1]) and grain not in ("day", "week"):  # all April is set against all March
            whole = " AND ".join(f"{dates.start('month', day)} = {day}" for day in (first, after))
            month_end = dates.moved(dates.moved(after, shift, -1), _DAY, -1)
            moved = f"CASE WHEN {whole} THEN {month_end} ELSE {moved} END"
        first, last = dates.moved(first, shift, -1), moved
    if cumulation is None:
        return first, last
    as_of = first if cumulation.as_of == "first" and grain else last
    if cumulation.window and cumulation.as_of == "end":  # the 3 months to 30 April start on 1 February
        return dates.moved(dates.moved(as_of, _DAY), cumulation.window, -1), as_of
    if cumulation.window:
        return dates.moved(dates.moved(as_of, cumulation.window, -1), _DAY), as_of
    return cumulation.to_date and dates.start(cumulation.to_date, as_of), as_of


def days_back(scope: Scope) -> int | None:
    """At least as far as `window` looks back; None if to the first row."""
    lengths = list(scope.shifts)
    if cumulation := scope.cumulation:
        if not (own := cumulation.window or cumulation.to_date):
            return None
        lengths.append(own)
    return sum(
        _MOST_DAYS_IN[each] if isinstance(each, str) else each[0] * _MOST_DAYS_IN[each[1]] for each in lengths
    )


def _check(scope: Scope, question: Question) -> None:
    if not (question.grain or question.period):
        raise Problem.refused(
            "A metric with an offset or a window has a value only for a time.", "Set grain or period."
        )
    if scope.cumulation and scope.cumulation.as_of == "average" and question.grain != "day":
        raise Problem.refused(
            "Sourcebrief does not compute a running total's average (period_agg).", "Set grain to day."
        )
    for unit in (each for each in scope.shifts if isinstance(each, str)):
        if question.grain and UNITS.index(question.grain) > UNITS.index(unit):
            raise Problem.refused(
                f"A {question.grain} has no one start of {unit} to look back to.",
                f"Set grain to {unit} or finer.",
            )
    for condition in filter(names_time, question.conditions):
        bare = condition.unnest()
        is_a_bound = isinstance(bare, _BOUNDS) and any(
            isinstance(e, exp.Column) for e in bare.iter_expressions()
        )
        if not is_of_time_alone(bare) or not (is_a_bound or question.grain == "day"):
            raise Problem.refused(
                "With an offset or a window, where can only say when metric_time starts and ends.",
                "Use period, and filter the result with sql_query.",
            )
