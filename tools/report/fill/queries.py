"""What the queries behind a result show of how its columns were computed."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tools.report.display import as_number
from tools.results.result import Origin

Made = Literal["pct", "percent", "amount", ""]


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
            while isinstance(tree, exp.Round | exp.Paren | exp.Cast):
                tree = tree.this
            if isinstance(tree, exp.Sub):
                return isinstance(tree.left.unnest(), exp.Div) and as_number(tree.right.name) == 1
            if isinstance(tree, exp.Div) and isinstance(gap := tree.left.unnest(), exp.Sub):
                return gap.right in list(tree.right.walk())
        return False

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

    def _expressions(self, column: str) -> Iterator[exp.Expr]:
        return (alias.this for alias in self._aliases if alias.alias.lower() == column.lower())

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
