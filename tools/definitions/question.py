"""What is asked of some metrics: by what, of which rows, and when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sqlglot import exp

from tools.core.dates import ZH_UNITS, in_english
from tools.core.period import UNITS, Comparison, Period, is_to_date, read_comparison, read_period
from tools.core.problem import Problem
from tools.definitions.graph import Graph, parsed
from tools.definitions.reach import name_of, time_grain
from tools.sql.catalog.catalog import parts_of

PERIOD = "period"
MAX_GROUPS = 20
_QUALIFIER = re.compile(r".*\.(?=\S)")
_GRAINS = ZH_UNITS | {"daily": "day"}


@dataclass
class Question:
    by: list[str] = field(default_factory=list)
    conditions: list[exp.Expr] = field(default_factory=list)
    """All must hold."""
    grain: str | None = None
    period: Period | None = None
    comparison: Comparison | None = None
    period_column: str = PERIOD
    days: Period | None = None
    """Those that a calendar runs over, where they are not the period's."""

    @property
    def keys(self) -> list[str]:
        """The groups' names inside the statement."""
        return [f"d{number}" for number in range(0 if self.grain else 1, len(self.by) + 1)]

    @property
    def columns(self) -> list[str]:
        """Those in the result. `products.category` is `category`, unless another is too."""
        short = [_QUALIFIER.sub("", name) for name in self.by]
        names = [
            s if short.count(s) == 1 else n.replace(".", "_") for s, n in zip(short, self.by, strict=True)
        ]
        return [self.period_column] * bool(self.grain) + names


def question_of(
    graph: Graph,
    today: date,
    by: Sequence[str] = (),
    where: str | None = None,
    grain: str | None = None,
    period: str | None = None,
    compare: str | None = None,
) -> Question:
    question = Question(grain=_grain(grain) if grain else None, conditions=_conditions(graph, where or ""))
    defined = {name for node in graph.nodes.values() for name in node.dataset.dimensions}
    for name in dict.fromkeys(".".join(parts_of(name)) if name[-1:] in '"`' else name.strip() for name in by):
        unit = time_grain(name) or (name.lower() if name.lower() in {*UNITS, PERIOD} - defined else None)
        if unit is None:
            question.by.append(name)
        elif question.grain is None and unit != PERIOD:
            question.grain, question.period_column = unit, name
        elif question.grain is None or (
            unit not in (question.grain, PERIOD) and name.lower() != "metric_time"
        ):
            raise Problem.bad_request(
                f"{name} does not say which one grain to use.", "Set grain, and leave it out."
            )
    if len(question.by) > MAX_GROUPS:
        raise Problem.refused(f"by takes at most {MAX_GROUPS} dimensions.", "Ask in several calls.")
    if compare and not period:
        raise Problem.bad_request("compare needs a period.", "Add one, such as period='last month'.")
    if compare and any(map(names_time, question.conditions)):
        raise Problem.bad_request("metric_time in where would cut both periods alike.", "Put it in period.")
    if period and compare:
        question.comparison = read_comparison(period, compare, today)
        question.period = question.comparison.now
    elif period:
        question.period = read_period(period, today)
        if is_to_date(period) and question.period.start <= today < question.period.end:
            question.period = Period(question.period.start, today)
    return question


def names_time(condition: exp.Expr) -> bool:
    return any(time_grain(name_of(column)) for column in condition.find_all(exp.Column))


def _grain(written: str) -> str:
    word = in_english(written).removeprefix("按")
    if (unit := _GRAINS.get(word, word.removesuffix("ly").removesuffix("s"))) not in UNITS:
        raise Problem.bad_request(f"{written[:40]!r} is not a grain.", f"Use one of: {', '.join(UNITS)}.")
    return unit


def _conditions(graph: Graph, where: str) -> list[exp.Expr]:
    if not where.strip():
        return []
    tree = parsed(where, graph.dialect).unnest()
    if tree.find(exp.Query, exp.AggFunc, exp.Window):
        raise Problem.bad_request(
            "where chooses rows by their dimensions, with no subquery or aggregate.",
            "Filter the result with sql_query.",
        )
    return list(tree.flatten()) if isinstance(tree, exp.And) else [tree]
