"""Finds arithmetic that gives a plausible wrong number: whole-number division, and averages of averages."""

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from tools.core.compact import clipped
from tools.core.doubt import Doubt
from tools.sql.advice.answer import ARBITRARY_ROWS
from tools.sql.catalog.names import quoted
from tools.sql.probe import Probe
from tools.sql.selects import Select, outcomes, self_contained, written

_PROBED_ROWS = 1000
_AVERAGE = Doubt(
    "average_of_averages",
    "This averages averages, which weighs small groups as much as large ones. Divide a sum by a count.",
    until="averaged",
)
# Whole when all the values that they may give are.
_KEEP_WHOLE = (exp.Paren, exp.Neg, exp.Abs, exp.Min, exp.Max, exp.Window, exp.Filter, exp.Nullif, exp.Alias)
_COMBINE_WHOLE = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Coalesce)

Found = Iterator[tuple[exp.Expr, Doubt]]


def averages(tree: exp.Expr) -> Found:
    for select in tree.find_all(exp.Select):
        for node in select.find_all(exp.Avg, exp.Div) if select.args.get("group") else ():
            is_mean = isinstance(node, exp.Avg) or (
                node.this.find(exp.Sum) and node.expression.find(exp.Count)
            )
            if is_mean and node.parent_select is select:
                yield node, _AVERAGE


def arbitrary_rows(tree: exp.Expr, probe: Probe) -> Found:
    """The subqueries that a LIMIT cuts short, in no stated order."""
    for select in tree.find_all(exp.Select):
        limit = select.args.get("limit")
        most = limit and (limit.args.get("expression") or limit.args.get("count"))
        if (
            select is tree
            or select.args.get("order")
            or not (most and most.is_int and tree.find(exp.AggFunc))
        ):
            continue
        one_more = written(select.limit(int(most.name) + 1), probe.dialect)
        counted = probe.attempt(f"SELECT count(*) FROM ({one_more}) q") if self_contained(select) else None
        if counted is None or int(counted[0][0]) > int(most.name):
            yield select, replace(ARBITRARY_ROWS, detail=most.name)


def may_truncate(tree: exp.Expr) -> bool:
    """sqlglot marks a division as typed where its dialect drops the remainder of whole numbers."""
    return any(division.args.get("typed") for division in tree.find_all(exp.Div))


def whole_divisions(select: Select, probe: Probe) -> Found:
    for division in select.tree.find_all(exp.Div):
        if division.parent_select is not select.tree or not division.args.get("typed") or _is_meant(division):
            continue
        if all(_is_whole(side, select, probe) for side in (division.right, division.left)):
            text = clipped(written(division, probe.dialect), 80)
            note = f"{text} divides whole numbers, so the remainder is dropped. Multiply by 1.0 first."
            yield division, Doubt("integer_division", note, detail=text)


def _is_meant(division: exp.Div) -> bool:
    """As for a band or a quarter: `age / 10 * 10`, `floor(n / 2)`, or what the rows are grouped by."""
    outer = division.parent
    while isinstance(outer, exp.Paren):
        outer = outer.parent
    if isinstance(outer, exp.Floor) or (
        isinstance(outer, exp.Cast) and outer.to.is_type(*exp.DataType.INTEGER_TYPES)
    ):
        return True
    if not division.right.is_int or division.left.find(exp.AggFunc):
        return False
    select = division.parent_select
    is_key = bool(select and select.args.get("group")) and not division.find_ancestor(exp.AggFunc)
    # With its remainder beside it, as for minutes and seconds, or rounded up first, as for a quarter.
    is_split = any(select.find_all(exp.Mod)) if select else False
    shifted = division.left.unnest()
    is_shifted = isinstance(shifted, exp.Add | exp.Sub) and shifted.right.is_int
    is_band = isinstance(outer, exp.Mul) and division.right in (outer.left, outer.right)
    return is_key or is_split or is_shifted or is_band


def _is_whole(node: exp.Expr, select: Select, probe: Probe, summed: bool = False) -> bool:
    def whole(part: exp.Expr) -> bool:
        return _is_whole(part, select, probe, summed)

    if isinstance(node, exp.Null) or node.is_int:
        return True
    if isinstance(node, exp.Count):
        return not summed or _sums_whole("count(*)", probe)
    if isinstance(node, exp.Sum):
        return _is_whole(node.this, select, probe, summed=True)
    if isinstance(node, exp.Cast):
        is_integer = node.to.is_type(*exp.DataType.INTEGER_TYPES)
        return is_integer and (
            not summed or _sums_whole(written(exp.cast("1", node.to), probe.dialect), probe)
        )
    if isinstance(node, exp.Predicate | exp.Not):  # SQLite adds up true as 1
        return True
    if isinstance(node, _KEEP_WHOLE):
        return whole(node.this)
    if isinstance(node, _COMBINE_WHOLE):
        return all(map(whole, node.iter_expressions()))
    if isinstance(node, exp.Case):
        return all(map(whole, outcomes(node)))
    if isinstance(node, exp.Subquery):
        return isinstance(node.this, exp.Select) and isinstance(node.this.selects[0].unalias(), exp.Count)
    return isinstance(node, exp.Column) and _holds_whole(node, select, probe, summed)


def _sums_whole(value: str, probe: Probe) -> bool:
    found = probe.attempt(f"SELECT sum(v) FROM (SELECT {value} AS v) s")
    return bool(found and isinstance(found[0][0], int))


def _holds_whole(column: exp.Column, select: Select, probe: Probe, summed: bool) -> bool:
    owner = select.owner(column) or ""
    if subquery := select.subqueries.get(owner):
        outputs = (
            each for each in subquery.tree.selects if each.alias_or_name.lower() == column.name.lower()
        )
        return any(_is_whole(output, subquery, probe, summed) for output in outputs)
    table = select.tables.get(owner)
    real = table and table.column(column.name)
    if not (table and real):
        return False
    # The engine is asked, as SQLite keeps any value in any column, and PostgreSQL sums bigints as decimals.
    name, source = quoted([real.name], probe.dialect), quoted(table.parts, probe.dialect)
    found = probe.attempt(
        f"SELECT max(v), sum(v) FROM (SELECT {name} AS v FROM {source} LIMIT {_PROBED_ROWS}) s"
    )
    largest, total = found[0] if found else (None, None)
    return isinstance(total, int) if summed else isinstance(largest, int) and not isinstance(total, float)
