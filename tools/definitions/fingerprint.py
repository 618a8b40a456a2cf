"""Reduces a column of a query to a few numbers, which two ways of writing one computation share.

Each column is given made-up values, and the expression is worked out on those. So `sum(a - b) / sum(b)`
and `sum(a) / sum(b) - 1` agree, and `sum(a - b) / sum(a)` does not.
"""

import math
import operator
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from tools.sql.advice.tracing import Step, Stored, Trace, is_blank
from tools.sql.selects import outcomes

Values = tuple[float, ...]
Conditions = frozenset[str]

_ROWS = 3
_MOST_STEPS = 5000
_ARITHMETIC: dict[type[exp.Expr], Callable[[float, float], float]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
    exp.SafeDivide: operator.truediv,
}
_UNCHANGED = (exp.Paren, exp.Cast, exp.Round, exp.Nullif, exp.AnyValue, exp.First)
_OPPOSITES: dict[type[exp.Expr], type[exp.Expr]] = {exp.EQ: exp.NEQ, exp.GT: exp.LTE, exp.LT: exp.GTE}
_OPPOSITES |= {opposite: kind for kind, opposite in _OPPOSITES.items()}


class Untraceable(Exception):
    """Part of the expression cannot be followed, so nothing can be said of it."""


@dataclass(frozen=True)
class Base:
    """A column of a source's table."""

    table: str
    name: str
    is_key: bool = field(default=False, compare=False)
    holder: str = field(default="", compare=False)
    """The table of the column that refers to this key, where it was reached by one."""


@dataclass(frozen=True)
class Traced:
    """One query. `follow` leads from a table's column to a base, or into the query that gave that table."""

    trace: Trace
    follow: Callable[[Stored], "Base | tuple[Traced, list[Step]]"]
    tables: Callable[[exp.Table], tuple[str, set[str]]]
    """A table's name in the source, and those of the tables that it joins to from many rows to one."""


@dataclass
class Fingerprinter:
    relevant: Conditions | None = None
    """The conditions that matter, which are the definition's own. None takes them all."""
    counted: frozenset[str] = frozenset()
    """The tables whose rows the definition counts, and so those that a `count(*)` is taken to."""
    by_row: bool = False
    """Takes the computation for one row, whichever table's columns it names."""
    conditions: set[str] = field(default_factory=set)
    bases: set[Base] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)
    aggregates: int = 0
    operations: int = 0
    _steps: int = 0

    def of(self, query: Traced, steps: list[Step], held: Conditions = frozenset()) -> Values:
        """`held` are the conditions of the queries around it."""
        found = [self._of(query, step, held) for step in steps if not is_blank(step)]
        if not found or not all(are_alike(found[0], other) for other in found):
            raise Untraceable
        return found[0]

    def _of(self, query: Traced, node: Step, held: Conditions) -> Values:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise Untraceable
        if isinstance(node, Stored):
            if not isinstance(found := query.follow(node), Base):
                return self.of(*found, held)
            self.bases.add(found)
            return _made_up(found.name if self.by_row else f"{found.table}.{found.name}")
        if isinstance(node, exp.Column):
            return self.of(query, query.trace.behind(node), held | self._filters(query, node))
        if isinstance(node, exp.Literal) and node.is_number:
            return (float(node.name),) * _ROWS
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Select):
            return self.of(query, [each.unalias() for each in node.this.expressions], held)
        if isinstance(node, _UNCHANGED) or (isinstance(node, exp.Coalesce) and _is_filled(node)):
            return self._of(query, node.this, held)
        if chosen := _chosen(node):
            # Rows that fail the test count for nothing, whether that is said here or in WHERE.
            tests = frozenset(self._spelt(query, chosen[0], holds=chosen[2]))
            return _scaled(self._of(query, chosen[1], held), self._weight(tests - held))
        if type(node) in _ARITHMETIC:
            self.operations += 1
            sides = (self._of(query, side, held) for side in (node.this, node.expression))
            return tuple(map(_ARITHMETIC[type(node)], *sides))
        if isinstance(node, exp.Neg):
            return _scaled(self._of(query, node.this, held), -1)
        if isinstance(node, exp.Filter):
            return self._of(query, node.this, held | frozenset(self._spelt(query, node.expression.this)))
        if isinstance(node, exp.AggFunc):
            return self._aggregate(query, node, held | self._filters(query, node))
        if isinstance(node, exp.Window | exp.Query):
            raise Untraceable
        return _made_up(self._text(query, node))

    def _aggregate(self, query: Traced, node: exp.AggFunc, held: Conditions) -> Values:
        is_distinct = isinstance(node.this, exp.Distinct)
        argument = node.this.expressions[0] if is_distinct else node.this or exp.Star()
        while chosen := _chosen(argument):
            held, argument = held | frozenset(self._spelt(query, chosen[0], holds=chosen[2])), chosen[1]
        if isinstance(node, exp.CountIf):
            held, argument = held | frozenset(self._spelt(query, argument)), exp.Star()
        before, own = self.aggregates, Fingerprinter(self.relevant, self.counted, self.by_row)
        values = (1.0,) * _ROWS if argument.is_star else own._of(query, argument, held)
        self._take_in(own)
        if self.aggregates > before:  # it only gathers up what an inner query aggregated
            if isinstance(node, exp.Count):
                raise Untraceable
            return _scaled(values, _made_up("groups")[0]) if isinstance(node, exp.Avg) else values
        self.aggregates += 1
        is_count = isinstance(node, exp.Count | exp.CountIf)
        if self.by_row:
            return (1.0,) * _ROWS if is_count else values
        weight, of_keys = self._weight(held), bool(own.bases) and all(each.is_key for each in own.bases)
        tables = {each.table if is_distinct else each.holder or each.table for each in own.bases}
        tables = tables or self._tables(query, node)
        table = min(tables & self.counted or tables, default="")
        rows = _made_up(table)[0] * weight
        if is_count and (of_keys or not is_distinct):
            self.counts.add(table)
            return (rows,) * _ROWS
        if isinstance(node, exp.Sum | exp.Avg) and not is_distinct:
            self.counts |= set() if own.bases else {table}
            total = sum(values) / _ROWS * weight * (1 if own.bases else _made_up(table)[0])
            return (total / rows if isinstance(node, exp.Avg) else total,) * _ROWS
        return (_made_up(f"{node.key} {is_distinct} {sum(values):.9g}")[0] * weight,) * _ROWS

    def _take_in(self, other: "Fingerprinter") -> None:
        self.conditions |= other.conditions
        self.bases |= other.bases
        self.counts |= other.counts
        self.aggregates += other.aggregates
        self.operations += other.operations
        self._steps += other._steps

    def _weight(self, held: Conditions) -> float:
        self.conditions |= held
        counting = () if self.by_row else held if self.relevant is None else held & self.relevant
        return math.prod(_made_up(each)[0] for each in counting)

    def _tables(self, query: Traced, node: exp.Expr) -> set[str]:
        """Those whose rows a `count(*)` may be counting. Orders joined to their lines are lines."""
        select = node.find_ancestor(exp.Select)
        fed = [each for each in query.trace.feeding(select) if isinstance(each, exp.Table)]
        fed = fed if self.counted else fed[:1]
        repeated = {name for each in fed if each.parent_select is select for name in query.tables(each)[1]}
        return {query.tables(each)[0] for each in fed} - repeated - {""}

    def _filters(self, query: Traced, node: exp.Expr) -> Conditions:
        found: set[str] = set()
        if self.relevant is not None and not self.relevant:
            return frozenset()
        for select in query.trace.feeding(node.find_ancestor(exp.Select)):
            clauses = [(where := select.args.get("where")) and where.this]
            if self.relevant is not None:  # a definition's own joins are no conditions of it
                clauses += [join.args.get("on") for join in select.args.get("joins") or ()]
            found.update(text for clause in clauses if clause for text in self._spelt(query, clause))
        return frozenset(found)

    def _spelt(self, query: Traced, condition: exp.Expr, *, holds: bool = True) -> Iterator[str]:
        """What a condition requires, each part spelt in one way."""
        node = condition.unnest()
        if isinstance(node, exp.Not):
            yield from self._spelt(query, node.this, holds=not holds)
        elif isinstance(node, exp.And if holds else exp.Or):
            for side in (node.this, node.expression):
                yield from self._spelt(query, side, holds=holds)
        elif isinstance(node, exp.In) and node.expressions and (not holds or len(node.expressions) == 1):
            yield from (self._compared(query, exp.EQ, node.this, each, holds) for each in node.expressions)
        elif isinstance(node, exp.Is | exp.EQ) and isinstance(node.expression, exp.Boolean):
            yield from self._spelt(query, node.this, holds=holds == bool(node.expression.this))
        elif type(node) in _OPPOSITES:
            yield self._compared(query, type(node), node.this, node.expression, holds)
        elif isinstance(node, exp.Column):
            yield self._compared(query, exp.EQ, node, exp.convert(int(holds)), True)
        else:
            yield f"{holds} {self._text(query, node)}"

    def _compared(
        self, query: Traced, kind: type[exp.Expr], one: exp.Expr, other: exp.Expr, holds: bool
    ) -> str:
        kind, sides = kind if holds else _OPPOSITES[kind], [self._text(query, one), self._text(query, other)]
        return f"{kind.key} {sorted(sides) if kind in (exp.EQ, exp.NEQ) else sides}"

    def _text(self, query: Traced, node: exp.Expr) -> str:
        """With its columns under their tables' own names."""
        if isinstance(node, exp.Column):
            try:
                return f"{Fingerprinter(frozenset())._of(query, node, frozenset())[0]:.9g}"
            except Untraceable:
                return node.name.lower()
        if isinstance(node, exp.Paren | exp.Cast):
            return self._text(query, node.this)
        parts = [self._text(query, part) for part in node.iter_expressions()]
        listed = ", ".join(sorted(parts) if isinstance(node, exp.In) else parts)
        return f"{node.key}({listed})" if parts else node.name


def are_alike(one: Values, other: Values) -> bool:
    return all(map(math.isclose, one, other))


def _made_up(name: str) -> Values:
    return tuple(
        1 + zlib.crc32(f"{row} {name} {row}".encode(errors="replace")) % 99_991 / 33_331
        for row in range(_ROWS)
    )


def _scaled(values: Values, factor: float) -> Values:
    return tuple(value * factor for value in values)


def _is_filled(node: exp.Coalesce) -> bool:
    return all(
        is_blank(each) or ((chosen := _chosen(each)) and is_blank(chosen[1])) for each in node.expressions
    )


def _chosen(node: exp.Expr) -> tuple[exp.Expr, exp.Expr, bool] | None:
    """Of a CASE that gives nothing otherwise: its test, its value, and how the test must come out."""
    if not isinstance(node, exp.Case | exp.If) or (isinstance(node, exp.Case) and node.this):
        return None
    if len(outcomes(node)) > 2:
        return None
    test, (value, otherwise) = (node.this or node.args["ifs"][0].this), outcomes(node)
    if is_blank(otherwise):
        return test, value, True
    return (test, otherwise, False) if is_blank(value) else None
