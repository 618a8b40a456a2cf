"""Takes a defined metric apart into sums, which unlike the metric itself can be added up over slices."""

import re
from dataclasses import dataclass, replace

from sqlglot import exp

from tools.analysis.change.measure import PRICE, Kind
from tools.definitions.formula import Formula, aggregate_of
from tools.definitions.graph import Graph

_QUANTITY = re.compile(
    r"quantit|qty|units|volume|count(?!r)(?<!discount)|hours|seats|nights|数量|销量|件数", re.I
)

_Fraction = tuple[exp.Expr, exp.Expr | None]


@dataclass(frozen=True)
class Parts:
    kind: Kind
    amount: Formula
    weight: Formula | None = None
    """The denominator, or the quantity."""
    quantity: str = ""
    """The factor that was taken for the quantity, where that is a guess."""

    @property
    def may_overlap(self) -> bool:
        """A count of distinct values adds up only over slices that share none."""
        return any(each.counts_distinct for each in self.amount.aggregates)


def parts_of(graph: Graph, formula: Formula) -> Parts | None:
    """None for a median, a maximum, a sum of unlike ratios and so on."""
    reading = _Reading(formula)
    if product := reading.product(formula.tree):
        return Parts("product", replace(formula, tree=product[0]), replace(formula, tree=product[1]))
    if not (fraction := reading.fraction(formula.tree)):
        return None
    if fraction[1]:
        return Parts("ratio", replace(formula, tree=fraction[0]), replace(formula, tree=fraction[1]))
    amount, (first, *others) = replace(formula, tree=fraction[0]), formula.aggregates
    if not others and first.kind == "sum" and first.written and (quantity := _quantity(first.written)):
        summed = aggregate_of(graph, first.scope, "sum", "SUM({})", quantity)
        return Parts("product", amount, Formula(exp.Placeholder(this="0"), (summed,)), quantity.name)
    return Parts("sum", amount)


def _quantity(term: exp.Expr) -> exp.Expr | None:
    """Of a product's columns, the one that is named as a quantity, or else the one beside a price."""
    factors = term.unnest().flatten() if isinstance(term.unnest(), exp.Mul) else ()
    columns = [each for each in factors if each.find(exp.Column)]
    others = [each for each in columns if not PRICE.search(each.sql())]
    plain = [each for each in others if isinstance(each, exp.Column)]
    named = [each for each in plain if _QUANTITY.search(each.name)]
    found = named or (plain if len(others) < len(columns) else [])
    return found[0] if len(found) == 1 < len(columns) else None


class _Reading:
    def __init__(self, formula: Formula) -> None:
        self._aggregates = formula.aggregates
        as_counts = (
            replace(each, kind="count") if each.counts_distinct else each for each in formula.aggregates
        )
        self._is_linear = replace(formula, aggregates=tuple(as_counts)).is_linear

    def product(self, tree: exp.Expr) -> tuple[exp.Expr, exp.Expr] | None:
        """The amount and the quantity of `orders * order_value`."""
        sides = [self.fraction(each) for each in tree.iter_expressions()] if isinstance(tree, exp.Mul) else []
        for quantity, price in zip(sides, reversed(sides), strict=True):
            if quantity and price and not quantity[1] and self._is_same(quantity[0], price[1]):
                return price[0], quantity[0]
        return None

    def fraction(self, tree: exp.Expr) -> _Fraction | None:
        """As one sum over another, or over nothing."""
        if self._is_linear(tree):
            return tree, None
        if isinstance(tree, exp.Paren | exp.Cast | exp.Round | exp.Nullif) or (
            isinstance(tree, exp.Coalesce) and all(map(_is_constant, tree.expressions))
        ):
            return self.fraction(tree.this)
        if isinstance(tree, exp.Neg):
            return self.fraction(_joined(exp.Mul, exp.Literal.number(-1), tree.this))
        if not isinstance(tree, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.SafeDivide):
            return None
        sign = exp.Div if isinstance(tree, exp.SafeDivide) else type(tree)
        left, right = self.fraction(tree.this), self.fraction(tree.expression)
        if left and _is_constant(tree.expression):
            other = _alike(sign, tree.expression, left[1])
            return (_joined(sign, left[0], other), left[1]) if other else None
        if right and _is_constant(tree.this) and sign is not exp.Div:
            other = _alike(sign, tree.this, right[1])
            return (_joined(sign, other, right[0]), right[1]) if other else None
        if not (left and right and self._is_same(left[1], right[1])) or sign is exp.Mul:
            return None
        return (left[0], right[0]) if sign is exp.Div else (_joined(sign, left[0], right[0]), left[1])

    def _is_same(self, one: exp.Expr | None, other: exp.Expr | None) -> bool:
        """An aggregate has another number each time that a formula uses it."""

        def renumbered(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Placeholder):
                return node
            return exp.Placeholder(this=str(self._aggregates.index(self._aggregates[int(node.name)])))

        first, second = (each and each.unnest().transform(renumbered) for each in (one, other))
        return first == second


def _is_constant(tree: exp.Expr) -> bool:
    return not tree.find(exp.Placeholder)


def _alike(sign: type[exp.Expr], constant: exp.Expr, denominator: exp.Expr | None) -> exp.Expr | None:
    """A constant as it goes into a numerator: `1 - a / b` is `(1 * b - a) / b`. No slice has a sum's."""
    if sign in (exp.Mul, exp.Div):
        return constant
    return denominator and _joined(exp.Mul, constant, denominator)


def _joined(sign: type[exp.Expr], left: exp.Expr, right: exp.Expr) -> exp.Expr:
    return sign(this=exp.Paren(this=left.copy()), expression=exp.Paren(this=right.copy()))
