"""Which columns of a query over steps stay true when some of those steps give nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

_ANY = "*"
_COUNT_NO_ROWS = (exp.Min, exp.Max, exp.AnyValue, exp.LogicalAnd, exp.LogicalOr, exp.ArgMax, exp.ArgMin)
_NOT_FOLLOWED = (exp.Pivot, exp.Columns, exp.Lateral, exp.TableColumn, exp.PositionalColumn)


@dataclass
class Known:
    """What is known of a table."""

    columns: list[tuple[str, bool]] = field(default_factory=list)
    """Each name, and whether its cells are."""
    has_rows: bool = True
    """False where there is no telling which rows it has."""
    has_repeats: bool = True
    """False where a join that could not be made might have repeated its rows."""

    def knows(self, name: str) -> bool:
        return self.has_rows and all(known for each, known in self.columns if each == name)


def known_after(tree: exp.Expr, tables: Mapping[str, Known], are_lookups: bool) -> Known:
    """`are_lookups` says that its left joins repeat no row. What cannot be followed is not known."""
    schema = {
        name: dict.fromkeys((column for column, _ in each.columns), "unknown")
        for name, each in tables.items()
    }
    try:
        tree = qualify(tree.copy(), schema=schema, dialect="duckdb", validate_qualify_columns=False)  # type: ignore[arg-type]
    except SqlglotError:
        return Known(has_rows=False)
    if tree.find(*_NOT_FOLLOWED) or any(each.args.get("recursive") for each in tree.find_all(exp.With)):
        return Known(has_rows=False)
    return _known(tree, tables, {}, are_lookups)


def _known(
    query: exp.Expr, tables: Mapping[str, Known], outer: Mapping[str, Known], are_lookups: bool
) -> Known:
    for common in getattr(query, "ctes", ()):
        tables = {**tables, common.alias: _renamed(_known(common.this, tables, outer, are_lookups), common)}
    if isinstance(query, exp.Select):
        return _Select(query, tables, outer, are_lookups).known()
    if query.args.get("joins"):  # a join in brackets
        return Known(has_rows=False)
    if isinstance(query, exp.Subquery) and not query.args.get("limit"):
        return _renamed(_known(query.this, tables, outer, are_lookups), query)
    if isinstance(query, exp.Table) and query.name in tables:
        return _renamed(tables[query.name], query)
    if isinstance(query, exp.SetOperation):
        left, right = (_known(side, tables, outer, are_lookups) for side in (query.left, query.right))
        columns = [(name, a and b) for (name, a), (_, b) in zip(left.columns, right.columns, strict=False)]
        stacks = isinstance(query, exp.Union) and not any(
            map(query.args.get, ("distinct", "by_name", "limit"))
        )
        is_whole = all(known for _, known in (*left.columns, *right.columns))
        has_rows = left.has_rows and right.has_rows and (stacks or is_whole)
        return Known(columns, has_rows, left.has_repeats and right.has_repeats)
    return Known(has_rows=not (query.find(exp.Column) or query.find(exp.Query)))  # VALUES, or a series


def _renamed(table: Known, holder: exp.Expr) -> Known:
    names = holder.alias_column_names
    columns = [(names[n] if n < len(names) else name, known) for n, (name, known) in enumerate(table.columns)]
    return Known(columns, table.has_rows, table.has_repeats)


class _Select:
    def __init__(
        self, select: exp.Select, tables: Mapping[str, Known], outer: Mapping[str, Known], are_lookups: bool
    ) -> None:
        self._select, self._tables, self._are_lookups = select, tables, are_lookups
        self._sources = dict(outer)
        self._outputs: dict[str, set[str]] = {}
        self._matched_on: dict[str, set[exp.Expr]] = {}
        """For each left join that is not made, the columns that would have chosen its row."""
        self._has_repeats = True

    def known(self) -> Known:
        select = self._select
        if select.is_star or not self._joined():
            return Known(has_rows=False)
        columns = []
        for output in select.expressions:
            self._outputs[output.alias_or_name] = causes = self._causes(output)
            columns.append((output.alias_or_name, not causes))
        distinct, group = select.args.get("distinct"), select.args.get("group")
        is_cut = (
            select.args.get("limit") or select.args.get("offset") or (distinct and distinct.args.get("on"))
        )
        deciding = ["where", "having", "qualify", "windows", "distinct", "limit", *["order"] * bool(is_cut)]
        clauses = (select.args.get(key) or [] for key in deciding)
        tests = chain.from_iterable(each if isinstance(each, list) else [each] for each in clauses)
        outputs = [each.unalias() for each in select.expressions]
        keys = (
            [[*group.iter_expressions()] or [e for e in outputs if not e.find(exp.AggFunc)]] if group else []
        )
        keys += [outputs] * bool(distinct)
        has_rows = not any(map(self._causes, tests)) and all(map(self._groups_alike, keys))
        is_summed = any(
            each.parent_select is select and not _in_a_window(each) for each in select.find_all(exp.AggFunc)
        )
        return Known(columns, has_rows, self._has_repeats or bool(keys) or is_summed)

    def _joined(self) -> bool:
        """Whether the rows that it reads are known."""
        for part in filter(None, [self._select.args.get("from_"), *self._select.args.get("joins", ())]):
            alias, on = part.this.alias_or_name, part.args.get("on")
            source = self._sources[alias] = _known(part.this, self._tables, self._sources, self._are_lookups)
            if source.has_rows and not (on and self._causes(on)) and not part.args.get("using"):
                self._has_repeats &= source.has_repeats
            elif isinstance(part, exp.Join) and part.side == "LEFT" and part.kind in ("", "OUTER"):
                self._sources[alias] = Known(has_rows=False)
                self._has_repeats &= self._are_lookups
                if on:
                    self._matched_on[alias] = {
                        each for each in on.find_all(exp.Column) if each.table != alias
                    }
            else:
                return False
        return True

    def _groups_alike(self, keys: Sequence[exp.Expr]) -> bool:
        """A looked-up value splits no group, if the columns that it is looked up by are among the keys."""
        named = {each.alias: each.this for each in self._select.expressions if each.alias}
        keys = [
            named.get(key.name, key) if isinstance(key, exp.Column) and not key.table else key for key in keys
        ]
        plain = {self._left_of(key) for key in keys}
        return all(
            self._are_lookups and cause in self._matched_on and self._matched_on[cause] <= plain
            for key in keys
            for cause in self._causes(key)
        )

    def _left_of(self, node: exp.Expr) -> exp.Expr:
        """USING is read as a coalesce of both sides, which after a left join is the left one."""
        is_a_key = isinstance(node, exp.Coalesce) and all(
            self._is_matched(node.this, each) for each in node.expressions
        )
        return node.this if is_a_key else node

    def _is_matched(self, left: exp.Expr, right: exp.Expr) -> bool:
        for join in self._select.args.get("joins", ()):
            if (
                join.side == "LEFT"
                and join.this.alias_or_name == right.text("table")
                and (on := join.args.get("on"))
            ):
                tests = on.unnest().flatten() if isinstance(on.unnest(), exp.And) else [on.unnest()]
                sides = ([t.left, t.right] for t in tests if isinstance(t, exp.EQ))
                return any(right in pair and left in map(self._left_of, pair) for pair in sides)
        return False

    def _causes(self, node: exp.Expr) -> set[str]:
        """The aliases of the tables that leave its value unknown."""
        node = self._left_of(node)
        if isinstance(node, exp.Column):
            if node.table not in self._sources:
                return set(self._outputs.get(node.name, {_ANY}))
            return set() if self._sources[node.table].knows(node.name) else {node.table}
        if isinstance(node, exp.Var) and node.name.upper() == "ALL":
            return set[str]().union(*self._outputs.values())
        if isinstance(node, exp.Query):
            inner = _known(node, self._tables, self._sources, self._are_lookups)
            return set() if inner.has_rows and all(known for _, known in inner.columns) else {_ANY}
        is_blind = isinstance(node, _COUNT_NO_ROWS) or isinstance(node.this, (exp.Distinct, *_COUNT_NO_ROWS))
        counts = isinstance(node, exp.Anonymous) or (
            isinstance(node, exp.AggFunc | exp.Window) and not is_blind
        )
        return set[str]().union(
            *map(self._causes, node.iter_expressions()), [_ANY] * (counts and not self._has_repeats)
        )


def _in_a_window(call: exp.Expr) -> bool:
    holder = call.parent.parent if isinstance(call.parent, exp.Filter | exp.IgnoreNulls) else call.parent
    return isinstance(holder, exp.Window)


def columns_used(tree: exp.Expr, table: str, others: set[str]) -> list[str]:
    """The columns that a query expects of a table. `others` are those of the rest."""
    aliases = {each.alias_or_name.lower() for each in tree.find_all(exp.Table) if each.name.lower() == table}
    others = others | {
        each.alias.lower() for each in tree.find_all(exp.Alias) if each.alias != each.this.name
    }
    named = [
        each.name
        for each in tree.find_all(exp.Column)
        if not each.is_star
        and (each.table.lower() in aliases if each.table else each.name.lower() not in others)
    ]
    joins = (each for each in tree.find_all(exp.Join) if each.this.name.lower() == table)
    named += [key.name for join in joins for key in join.args.get("using") or ()]
    return list({name.lower(): name for name in named}.values())


def counts_around_left_joins(tree: exp.Expr) -> Iterator[str]:
    """For each left join, a query that is true if it repeats no row."""
    for join in tree.find_all(exp.Join):
        if join.side == "LEFT" and isinstance(select := join.parent, exp.Select):
            counts = []
            for width in (join.index or 0, (join.index or 0) + 1):
                count = exp.select("count(*)").from_(select.args["from_"].this.copy())
                count.set("joins", [each.copy() for each in select.args["joins"][:width]])
                counts.append(count.subquery())
            query = exp.select(counts[0].eq(counts[1]))
            for common in getattr(tree, "ctes", ()):
                query = query.with_(common.args["alias"].copy(), common.this.copy())
            yield query.sql("duckdb")
