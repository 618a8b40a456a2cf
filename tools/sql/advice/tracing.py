"""Traces each column of a query back, through its subqueries and unions, to the columns of its tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope


@dataclass(frozen=True, eq=False)
class Stored:
    """A table's own column."""

    table: exp.Table
    name: str


Step = exp.Expr | Stored
_Columns = list[tuple[str, list[Step]]]
"""Each one's name in lower case, and what gives it: one step, or one for each branch of a union."""


class Trace:
    def __init__(self, tree: exp.Expr, columns_of: Callable[[exp.Table], Sequence[str]]) -> None:
        self._tree, self._columns_of = tree.unnest(), columns_of
        self._offered: dict[int, _Columns] = {}
        try:
            self._scopes = {id(scope.expression): scope for scope in traverse_scope(tree)}
            for scope in self._scopes.values():  # a subquery comes before the query that holds it
                self._offered[id(scope.expression)] = self._outputs(scope)
        except SqlglotError:
            self._scopes, self._offered = {}, {}

    def outputs(self, names: Sequence[str]) -> dict[str, list[Step]]:
        """By the result's own `names`. One that cannot be followed has no steps."""
        columns = self._offered.get(id(self._tree), [])
        if len(columns) == len(names):
            return {name: steps for name, (_, steps) in zip(names, columns, strict=True)}
        return {name: _named(columns, name) for name in names}

    def behind(self, column: exp.Column) -> list[Step]:
        scope = self._scopes.get(id(column.find_ancestor(exp.Select)))
        if scope is None:
            return []
        for alias, (node, source) in scope.selected_sources.items():
            if column.table.lower() in ("", alias.lower()) and (
                steps := _named(self._of_source(node, source), column.name)
            ):
                return steps
        # DuckDB and others let an output use an earlier one.
        holder = column.find_ancestor(exp.Alias)
        earlier = scope.expression.expressions[: holder.index or 0] if holder and not column.table else []
        return [each.unalias() for each in earlier if each.alias.lower() == column.name.lower()][:1]

    def feeding(self, select: exp.Expr | None) -> Iterator[exp.Expr]:
        """A SELECT, and all the subqueries and tables whose rows go into its own."""
        scope = self._scopes.get(id(select))
        pending, seen = [scope] if scope else [], set()
        while pending:
            if id((scope := pending.pop()).expression) not in seen:
                seen.add(id(scope.expression))
                yield scope.expression
                sources = [source for _, source in scope.selected_sources.values()]
                pending += [each for each in sources if isinstance(each, Scope)]
                yield from (each for each in sources if isinstance(each, exp.Table))

    def _of_source(self, node: exp.Expr, source: exp.Table | Scope) -> _Columns:
        holder = node.parent if isinstance(node.parent, exp.Subquery) else node
        if holder.alias_column_names or holder.args.get("pivots"):
            return []
        if isinstance(source, Scope):
            return [] if source.outer_columns else self._offered.get(id(source.expression.unnest()), [])
        if id(source) not in self._offered:
            self._offered[id(source)] = [
                (name.lower(), [Stored(source, name)]) for name in self._columns_of(source)
            ]
        return self._offered[id(source)]

    def _outputs(self, scope: Scope) -> _Columns:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            left, right = (self._offered.get(id(side.unnest()), []) for side in (query.left, query.right))
            if query.args.get("by_name") or len(left) != len(right):
                return []
            return [
                (name, one and other and one + other)
                for (name, one), (_, other) in zip(left, right, strict=True)
            ]
        columns: _Columns = []
        for output in query.expressions if isinstance(query, exp.Select) else ():
            if output.is_star:
                columns += self._starred(output, scope)
            elif not output.find(exp.Columns):
                columns.append((output.alias_or_name.lower(), [output.unalias()]))
        return columns

    def _starred(self, output: exp.Expr, scope: Scope) -> _Columns:
        star = output.find(exp.Star) or output
        left_out = {each.name.lower() for each in star.args.get("except_") or ()}
        replaced = {each.alias.lower(): [each.this] for each in star.args.get("replace") or ()}
        return [
            (name, replaced.get(name, steps))
            for alias, (node, source) in scope.selected_sources.items()
            if output.text("table").lower() in ("", alias.lower())
            for name, steps in self._of_source(node, source)
            if name not in left_out
        ]


def _named(columns: _Columns, name: str) -> list[Step]:
    return next((steps for known, steps in columns if known == name.lower()), [])


def is_blank(step: Step) -> bool:
    """A NULL or a zero, which stands in for a value of any meaning."""
    bare = step.this if isinstance(step, exp.Cast) else step
    if isinstance(bare, exp.Subquery) and (limit := bare.this.args.get("limit")):
        return bool(limit.text("expression") == "0")
    return isinstance(bare, exp.Null) or (
        isinstance(bare, exp.Literal) and bare.is_number and not float(bare.name)
    )
