"""Tells whether a stored column's cells may be added up, from its meaning and the SQL that made it."""

from collections.abc import Iterator, Mapping
from typing import Literal

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage

from tools.results.result import Origin

Fault = Literal["average", "distinct", "metric"]

_AVERAGES = (
    *(exp.Avg, exp.Median, exp.Quantile, exp.PercentileCont, exp.PercentileDisc),
    *(exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop),
)


def faults(origin: Origin, column: str) -> set[Fault]:
    """`average` for any mean, median or ratio; `distinct` for a count of distinct values; `metric` for
    a defined one that is not a plain sum."""
    return set(_of_column(origin, column, origin.ancestors))


def _of_column(origin: Origin, column: str, ancestors: Mapping[str, Origin]) -> Iterator[Fault]:
    meaning = origin.meanings.get(column)
    if meaning and meaning.metric:
        if not meaning.adds_up:
            yield "metric"
        return
    if meaning and meaning.format in ("percent", "pct"):
        yield "average"
    try:
        if origin.sql:
            name = exp.column(column, quoted=origin.dialect in ("postgres", "snowflake"))
            yield from _of_node(lineage(name, origin.sql, {}, dialect=origin.dialect), ancestors)
    except (SqlglotError, RecursionError):  # a star over a table, or SQL that sqlglot cannot read
        for handle in origin.parents:
            yield from _of_column(ancestors[handle], column, ancestors)


def _of_node(node: Node, ancestors: Mapping[str, Origin]) -> Iterator[Fault]:
    if isinstance(node.expression, exp.Table):
        if parent := ancestors.get(node.expression.name.lower()):
            yield from _of_column(parent, node.name.rpartition(".")[2].strip('"'), ancestors)
    else:
        yield from _of_expression(node.expression, node, ancestors)


def _of_expression(part: exp.Expr, node: Node, ancestors: Mapping[str, Origin]) -> Iterator[Fault]:
    if isinstance(part, _AVERAGES) or (isinstance(part, exp.Div) and _is_by_group(part.right)):
        yield "average"
    elif isinstance(part, exp.ApproxDistinct) or (isinstance(part, exp.Count) and part.find(exp.Distinct)):
        yield "distinct"
    elif isinstance(part, exp.Column):
        for source in node.downstream:
            if len(node.downstream) == 1 or source.name.strip('"').endswith(part.name):
                yield from _of_node(source, ancestors)
    elif isinstance(part, exp.If):
        for branch in filter(None, (part.args.get("true"), part.args.get("false"))):
            yield from _of_expression(branch, node, ancestors)
    # A mean price times a quantity adds up again, and a sum was meant to.
    elif not isinstance(part, exp.Sum | exp.Count | exp.Where) and not _is_product(part):
        for inner in part.iter_expressions():
            yield from _of_expression(inner, node, ancestors)


def _is_by_group(divisor: exp.Expr) -> bool:
    """Not so a constant, a rate of exchange or a grand total."""
    return bool(divisor.find(exp.Sum, exp.Count)) and not divisor.find(exp.Window, exp.Query)


def _is_product(part: exp.Expr) -> bool:
    return isinstance(part, exp.Mul) and all(
        side.find(exp.Column, exp.Count) for side in part.iter_expressions()
    )
