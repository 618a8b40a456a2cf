"""What the queries behind a result show of how its columns were computed."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tools.report.display import as_number
from tools.results.result import Origin

Made = Literal["pct", "percent", "amount", ""]
_KEEPS_ITS_UNIT = (
    exp.Paren, exp.Cast, exp.Round, exp.Nullif, exp.Filter, exp.Avg, exp.Median, exp.Min, exp.Max, exp.Sum
)  # fmt: skip
_OF_ONE_UNIT = (exp.Add, exp.Sub, exp.Coalesce, exp.GT, exp.GTE, exp.LT, exp.LTE)
_MOST_RENAMINGS = 5


class Queries:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin

    def made_as(self, column: str) -> Made:
        for tree in self._expressions(column):
            by_100 = {type(n.parent) for n in tree.find_all(exp.Literal) if as_number(n.this) == 100}
            if exp.Mul in by_100 and exp.Div not in by_100:
                return "pct"
            if tree.find(exp.Div):
                return "percent"
            if tree.find(exp.Sub):
                return "amount"
        return ""

    def is_a_growth(self, column: str) -> bool:
        """Whether it is a / b - 1, or (a - b) / b. In a union, that is only one branch."""
        for tree in self._expressions(column) if self.made_as(column) == "percent" else ():
            if tree.find_ancestor(exp.Union):
                return False
            if isinstance(tree, exp.Sub):
                return isinstance(tree.left.unnest(), exp.Div) and as_number(tree.right.name) == 1
            if isinstance(tree, exp.Div) and isinstance(gap := tree.left.unnest(), exp.Sub):
                return gap.right in list(tree.right.walk())
        return False

    def quotient(self, column: str) -> list[str]:
        """The names of a and b, where it is a / b."""
        tree = next(self._expressions(column), None)
        if not isinstance(tree, exp.Div) or tree.find_ancestor(exp.Union):
            return []
        sides = [_bare(side) for side in (tree.left, tree.right)]
        return [side.name for side in sides] if all(isinstance(side, exp.Column) for side in sides) else []

    def compared_with(self, column: str) -> set[str]:
        """The names that it is added to, taken from or compared with, also by way of others."""
        found = {column.lower()}
        while more := [names for names in self._of_one_unit if names & found and names - found]:
            found = found.union(*more)
        return found

    @cached_property
    def _of_one_unit(self) -> list[set[str]]:
        groups = [_amounts_in(node) for tree in self._trees for node in tree.find_all(*_OF_ONE_UNIT)]
        # Not a mere new name: two tables may each have a `price`.
        computed = (
            each
            for each in self._aliases
            if isinstance(_bare(each.this), exp.Add | exp.Sub | exp.Coalesce | exp.Div)
        )
        return groups + [{each.alias.lower(), *_amounts_in(each.this)} for each in computed]

    @cached_property
    def labelled_rows(self) -> dict[str, str]:
        """Of `SELECT 'Sales', revenue … UNION ALL …`: the column after each label, or else the label."""
        selects = self._trees[0].find_all(exp.Select) if self._origin.sql and self._trees else ()
        return {
            label.name: value.name if isinstance(value, exp.Column) else label.name
            for select in selects
            if isinstance(select.parent, exp.Union)
            for label, value in pairwise(each.unalias() for each in select.expressions)
            if label.is_string
        }

    def _expressions(self, column: str, depth: int = _MOST_RENAMINGS) -> Iterator[exp.Expr]:
        """An average or a new name of a column is followed to what made that."""
        for tree in (_bare(each.this) for each in self._aliases if each.alias.lower() == column.lower()):
            if not isinstance(tree, exp.Column):
                yield tree
            elif depth and tree.name.lower() != column.lower():
                yield from islice(self._expressions(tree.name, depth - 1), 1)

    @cached_property
    def _aliases(self) -> list[exp.Alias]:
        return [alias for tree in self._trees for alias in tree.find_all(exp.Alias)]

    @cached_property
    def _trees(self) -> list[exp.Expr]:
        """Its own, then those behind it, latest first."""
        trees = []
        for origin in (self._origin, *reversed(self._origin.ancestors.values())):
            try:
                trees += [sqlglot.parse_one(origin.sql, dialect=origin.dialect)] if origin.sql else []
            except (SqlglotError, RecursionError, ValueError):
                continue
        return trees


def _bare(tree: exp.Expr) -> exp.Expr:
    while isinstance(tree, _KEEPS_ITS_UNIT):
        tree = tree.this
    return tree


def _amounts_in(tree: exp.Expr) -> set[str]:
    """The columns whose unit it has."""
    tree = _bare(tree)
    if isinstance(tree, exp.Div) and tree.right.name == "2":  # a mean of two
        return _amounts_in(tree.left)
    if isinstance(tree, _OF_ONE_UNIT):
        return {name for part in tree.iter_expressions() for name in _amounts_in(part)}
    return {tree.name.lower()} if isinstance(tree, exp.Column) else set()
