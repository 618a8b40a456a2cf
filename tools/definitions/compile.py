"""Metrics as one statement of the source's own SQL.

Each fact table is aggregated alone, over joins from many rows to one, so that no row is repeated. The parts
are then stacked with UNION ALL and grouped, which every engine has, unlike a FULL JOIN.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from tools.core.names import distinct
from tools.definitions.branch import Branch, looks_back, nested
from tools.definitions.calendar import Frame, calendars, stacked
from tools.definitions.formula import Aggregate, Formula
from tools.definitions.graph import Graph, Link
from tools.definitions.question import Question
from tools.definitions.reach import reach_of
from tools.sql.catalog.names import quoted

ROLES = ("before", "change", "growth")


@dataclass(frozen=True)
class Compiled:
    sql: str
    columns: list[str]
    """The question's groups, then each formula, followed by its `ROLES` where periods are compared."""
    links: list[Link]
    """The joins that it makes."""


def fills_periods(formulas: Mapping[str, Formula], question: Question) -> bool:
    """Whether a period with no rows has a row in the result."""
    wanted = any(each.every_period for formula in formulas.values() for each in formula.aggregates)
    return wanted and bool(question.grain) and not question.by


def compiled(graph: Graph, formulas: Mapping[str, Formula], question: Question) -> Compiled:
    frames = [Frame(question.period)]
    if question.comparison:
        frames.append(Frame(question.comparison.before, question.comparison.step))
    aggregates = dict.fromkeys(each for formula in formulas.values() for each in formula.aggregates)
    parts = {pair: f"m{number}" for number, pair in enumerate(product(frames, aggregates), 1)}
    branches: dict[object, Branch] = {}
    for (frame, aggregate), name in parts.items():
        key = frame, aggregate.scope, aggregate.is_percentile and aggregate.argument
        branches.setdefault(key, Branch(graph, aggregate.scope, frame, question)).aggregates[name] = aggregate
    absent = {name: _null(graph, aggregate) for (_, aggregate), name in parts.items()}
    selects = [branch.sql(absent) for branch in branches.values()]
    needed = frames if any(looks_back(each.scope, question) for each in aggregates) else []
    if fills_periods(formulas, question):
        needed = needed or frames[:1]
        selects.append(f"SELECT d0, {', '.join(absent.values())} FROM {frames[0].calendar}")
    keys, part = question.keys, "MAX({})" if len(selects) > 1 else "{}"

    def value(formula: Formula, frame: Frame) -> str:
        sql = formula.sql(graph, lambda aggregate: part.format(parts[frame, aggregate]))
        if not (question.comparison and question.by and formula.adds_up):
            return sql
        # A group that one period lacks had none. A period with no rows at all is simply not known.
        within = "PARTITION BY d0" if question.grain else ""
        tests = [f"COUNT({sql}) OVER ({within}) > 0"]
        if len(formula.used) > 1:  # it is NULL too where it has some of its parts, and then is not zero
            tests += [f"{part.format(parts[frame, each])} IS NULL" for each in formula.used]
        return f"COALESCE({sql}, CASE WHEN {' AND '.join(tests)} THEN 0 END)"

    values, names = list(keys), question.columns
    for name, formula in formulas.items():
        values.append(now := value(formula, frames[0]))
        names.append(name)
        if question.comparison:
            before = value(formula, frames[1])
            change = f"({now}) - ({before})"
            values += [before, change, f"{graph.as_double(change)} / NULLIF(ABS({before}), 0)"]
            names += [f"{name}_{role}" for role in ROLES]
    names = distinct(names)
    outputs = (f"{sql} AS {quoted([name], graph.dialect)}" for sql, name in zip(values, names, strict=True))
    lines = [
        needed and calendars(graph, question, needed),
        "SELECT " + ",\n  ".join(outputs),
        "FROM " + nested("\nUNION ALL\n".join(selects)) + " parts",
        keys and len(selects) > 1 and f"GROUP BY {', '.join(keys)}",
        keys and f"ORDER BY {', '.join(str(place + 1) for place in range(len(keys)))}",
    ]
    links = dict.fromkeys(link for branch in branches.values() for link in branch.links)
    return Compiled(stacked(lines), names, list(links))


def _null(graph: Graph, aggregate: Aggregate) -> str:
    """PostgreSQL takes two bare NULLs in a union for text, and then refuses the third branch's number."""
    if graph.dialect not in ("postgres", "redshift"):
        return "NULL"
    if aggregate.kind not in ("min", "max", "discrete"):
        return "CAST(NULL AS SMALLINT)"
    source, _ = reach_of(aggregate.scope.fact).joined(aggregate.argument.paths)
    return f"(SELECT {aggregate.argument.sql} FROM {source} LIMIT 0)"
