"""A metric as arithmetic over plain aggregates, each of one table's rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlglot import exp

from tools.core.meaning import Meaning
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.definitions.graph import Graph, Node, parsed
from tools.definitions.model import Cumulation, Definitions, Length, Metric, in_words
from tools.definitions.reach import Field, Piece, name_of, reach_of
from tools.sql.selects import value_columns

_MOST_STEPS = 200
_KINDS: dict[type[exp.Expr], "Kind"] = {exp.Sum: "sum", exp.Count: "count", exp.Min: "min", exp.Max: "max"}
# One that the engine would only estimate is computed exactly too.
_PERCENTILES: dict[type[exp.Expr], "Kind"] = {
    exp.PercentileCont: "continuous",
    exp.ApproxQuantile: "continuous",
}
_PERCENTILES |= {exp.PercentileDisc: "discrete", exp.Quantile: "discrete"}

Kind = Literal["sum", "count", "min", "max", "continuous", "discrete", "other"]
"""`continuous` and `discrete` are percentiles. The parts of an `other`, such as a count of distinct values,
cannot be put together."""


@dataclass(frozen=True)
class Scope:
    """Which rows an aggregate takes. Those with the same scope are computed together."""

    fact: Node
    time: str = ""
    where: tuple[Piece, ...] = ()
    shifts: tuple[Length | str, ...] = ()
    """Outermost first: back by a length, or to the start of a unit."""
    cumulation: Cumulation | None = None

    @property
    def is_shifted(self) -> bool:
        return bool(self.shifts or self.cumulation)

    def time_field(self) -> Field:
        if found := reach_of(self.fact).time(self.time):
            return found
        raise Problem.bad_request(
            f"Rows of {self.fact.name} have no time, so they cannot be taken by period.",
            f"In the definitions, set time under tables.{self.fact.name}.",
        )


@dataclass(frozen=True)
class Aggregate:
    scope: Scope
    kind: Kind
    call: str
    """Its SQL, with `{}` for the argument; for a percentile, the fraction."""
    argument: Piece
    every_period: bool = False
    written: exp.Expr | None = field(default=None, compare=False)
    """The argument, as its definition has it."""

    @property
    def adds_up(self) -> bool:
        return self.kind in ("sum", "count")

    @property
    def counts_distinct(self) -> bool:
        return self.call.upper().startswith("COUNT(DISTINCT")

    @property
    def is_percentile(self) -> bool:
        return self.kind in ("continuous", "discrete")


@dataclass(frozen=True)
class Formula:
    tree: exp.Expr
    """Each placeholder in it is the position of an aggregate."""
    aggregates: tuple[Aggregate, ...]

    def sql(self, graph: Graph, value: Callable[[Aggregate], str]) -> str:
        def filled(node: exp.Expr) -> exp.Expr:
            is_aggregate = isinstance(node, exp.Placeholder)
            return exp.Var(this=value(self.aggregates[int(node.name)])) if is_aggregate else node

        return graph.written(true_division(self.tree.transform(filled)))

    @property
    def used(self) -> list[Aggregate]:
        return list(dict.fromkeys(self.aggregates[int(p.name)] for p in self.tree.find_all(exp.Placeholder)))

    def zero_filled(self) -> "Formula":
        """A sum in which a part with no rows counts as zero. It is NULL only where no part has any."""
        if len(self.used) < 2:
            return self
        parts = [each.copy() for each in self.tree.find_all(exp.Placeholder)]
        filled = self.tree.transform(
            lambda node: exp.func("COALESCE", node, "0") if isinstance(node, exp.Placeholder) else node
        )
        has_rows = exp.or_(*(each.is_(exp.Null()).not_() for each in parts))
        return replace(self, tree=exp.case().when(has_rows, filled))

    @property
    def adds_up(self) -> bool:
        """Whether its value for some rows is the sum of its values for their parts."""
        return self.is_linear(self.tree)

    def is_linear(self, tree: exp.Expr) -> bool:
        match tree:
            case exp.Placeholder():
                return self.aggregates[int(tree.name)].adds_up
            case exp.Paren() | exp.Neg() | exp.Cast():
                return self.is_linear(tree.this)
            case exp.Coalesce():
                return self.is_linear(tree.this) and [each.name for each in tree.expressions] == ["0"]
            case exp.Add() | exp.Sub():
                return self.is_linear(tree.left) and self.is_linear(tree.right)
            case exp.Mul() if not tree.left.find(exp.Placeholder):
                return self.is_linear(tree.right)
            case exp.Mul() | exp.Div():
                return self.is_linear(tree.left) and not tree.right.find(exp.Placeholder)
        return False


def true_division(tree: exp.Expr) -> exp.Expr:
    """Engines cut the quotient of whole numbers, or round that of decimals, and some raise for a zero."""
    for division in list(tree.find_all(exp.Div)):
        division.set("this", exp.Cast(this=division.left, to=exp.DataType(this=exp.DType.DOUBLE)))
        if not isinstance(division.right, exp.Nullif | exp.Literal):
            division.set("expression", exp.Nullif(this=division.right, expression=exp.Literal.number(0)))
        division.set("safe", False)
    return tree


def metric_named(definitions: Definitions, name: str) -> Metric:
    if metric := definitions.metric(name):
        return metric
    if reason := definitions.broken.get(("metric", name.lower())):
        raise Problem.refused(f"The metric {name} cannot be used. {reason}")
    unread = [f"{file}: {why}" for (what, file), why in definitions.broken.items() if what == "file"]
    names = [each.name for each in definitions.metrics.values()]
    raise Problem.bad_request(f"There is no metric {name[:100]}.", " ".join([suggest(name, names), *unread]))


def formula_of(graph: Graph, metric: Metric) -> Formula:
    expansion = _Expansion(graph)
    try:
        tree = expansion.of(metric, ())
    except Problem as problem:
        raise Problem(problem.kind, f"The metric {metric.name}: {problem.message}", problem.hint) from None
    return Formula(tree.unnest(), tuple(expansion.aggregates))


def meaning_of(metric: Metric, formula: Formula) -> Meaning:
    return Meaning(
        metric.label or in_words(metric.name),
        metric.format,
        metric.description,
        metric.formula,
        metric.aliases,
        metric=metric.name,
        adds_up=formula.adds_up and not any(each.scope.cumulation for each in formula.aggregates),
    )


def aggregate_of(graph: Graph, scope: Scope, kind: Kind, call: str, argument: exp.Expr) -> Aggregate:
    """`argument` is over the columns and dimensions that the scope's rows reach."""
    divided = true_division(exp.Paren(this=argument.copy())).this
    piece = reach_of(scope.fact).resolved(divided, scope.time_field, columns=True)
    return Aggregate(scope, kind, call, piece, written=argument)


class _Expansion:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._steps = graph, 0
        self.aggregates: list[Aggregate] = []

    def of(self, metric: Metric, outer: tuple[Metric, ...]) -> exp.Expr:
        """`outer` are the metrics that it is part of, whose filters and offsets hold for it too."""
        self._steps += 1
        if any(each is metric for each in outer):
            raise Problem.bad_request(f"{metric.name} is defined by itself.", "Define it by columns.")
        if self._steps > _MOST_STEPS:
            raise Problem.refused(f"It is made of over {_MOST_STEPS} others.", "Define it more directly.")
        tree, chain = parsed(metric.sql, self._graph.dialect_of(metric.dialect)), (*outer, metric)
        if tree.find(exp.Window):
            raise Problem.refused(
                "Sourcebrief does not compute window functions.", "Use offset or cumulative."
            )
        # dbt's own export writes an offset so.
        if any(each.left == each.right and not each.left.is_number for each in tree.find_all(exp.Sub)):
            raise Problem.refused(
                "It takes a value from itself, as an offset does once an export has lost it.",
                "Read the dbt project itself, or define it with offset.",
            )
        before, aggregated = len(self.aggregates), list(tree.find_all(exp.AggFunc, exp.Filter))
        tree = exp.Paren(this=tree).transform(lambda node: self._expanded(node, chain, aggregated))
        if len(self.aggregates) == before:
            raise Problem.bad_request("It aggregates nothing.", "Write it as sum(table.column).")
        if metric.fill is not None:
            return exp.Coalesce(this=tree.this, expressions=[exp.convert(metric.fill)])
        return tree.this if isinstance(tree.this, exp.Placeholder) else tree

    def _expanded(self, node: exp.Expr, chain: tuple[Metric, ...], beside: list[exp.Expr]) -> exp.Expr:
        if isinstance(node, exp.AggFunc | exp.Filter | exp.WithinGroup):
            return self._aggregate(node, chain, beside)
        if isinstance(node, exp.Query | exp.Placeholder):
            raise Problem.refused("Sourcebrief does not compute a subquery in a metric.", "Put it in a view.")
        if not isinstance(node, exp.Column):
            return node
        if node.table:
            raise Problem.bad_request(f"{name_of(node)} is not aggregated.", f"Write sum({name_of(node)}).")
        own = (each for each in chain[-1].inputs if each.name.lower() == node.name.lower())
        return self.of(next(own, None) or metric_named(self._graph.definitions, node.name), chain)

    def _aggregate(self, node: exp.Expr, chain: tuple[Metric, ...], beside: list[exp.Expr]) -> exp.Expr:
        """`beside` are all the aggregates in the same metric's SQL."""
        condition = node.expression.this if isinstance(node, exp.Filter) else None
        kind, call, argument = self._taken_apart(node.this if condition else node)
        if condition:
            argument = exp.case().when(condition, exp.convert(1) if argument.is_star else argument)
        if argument.find(exp.AggFunc) and not argument.find(exp.Query):
            raise Problem.refused("Sourcebrief does not compute an aggregate of aggregates.", "Use a view.")
        scope = self._scope([argument] if argument.find(exp.Column) else beside, chain)
        if not (chain[-1].table or kind in ("min", "max") or "DISTINCT" in call):
            self._refuse_repeats(argument, scope.fact)

        def placed(kind: Kind, call: str) -> exp.Expr:
            aggregate = aggregate_of(self._graph, scope, kind, call, argument)
            self.aggregates.append(replace(aggregate, every_period=any(m.every_period for m in chain)))
            return exp.Placeholder(this=str(len(self.aggregates) - 1))

        if kind is None:  # some engines round an average to its column's decimals
            return exp.Paren(
                this=exp.Div(this=placed("sum", "SUM({})"), expression=placed("count", "COUNT({})"))
            )
        return placed(kind, call)

    def _taken_apart(self, call: exp.Expr) -> tuple[Kind | None, str, exp.Expr]:
        """Its kind, which is None for an average, its SQL, and its argument."""
        ordered = call.expression.expressions[0] if isinstance(call, exp.WithinGroup) else None
        call = call.this if ordered else call
        if isinstance(call, exp.Median):
            return "continuous", "0.5", call.this
        if kind := _PERCENTILES.get(type(call)):
            fraction = call.this if ordered else call.args.get("quantile") or call.expression
            if fraction and fraction.is_number and not (ordered and ordered.args.get("desc")):
                return kind, fraction.name, ordered.this if ordered else call.this
        if isinstance(call, exp.CountIf):
            return "count", "COUNT({})", exp.case().when(call.this, "1")
        if isinstance(call, exp.Count) and not call.this:
            return "count", "COUNT({})", exp.Star()
        form = call.copy()
        is_plain = not isinstance(form.this, exp.Distinct)
        value, *others = (form if is_plain else form.this).iter_expressions()
        if ordered or any(each.find(exp.Column) for each in others):
            raise Problem.refused(f"Sourcebrief does not compute {call.sql()[:100]}.", "Put it in a view.")
        if is_plain and isinstance(call, exp.Avg):
            return None, "", call.this
        value.replace(exp.Var(this="{}"))
        return _KINDS.get(type(call), "other") if is_plain else "other", self._graph.written(form), value

    def _refuse_repeats(self, argument: exp.Expr, fact: Node) -> None:
        """Testing an order's lines would take the order's amount once for each of them."""
        values = value_columns(argument)
        if values and all(each.table for each in values) and (own := self._fact(values, [])) is not fact:
            raise Problem.refused(
                f"It would count a row of {own.name} once for each of its rows in {fact.name}.",
                f'If that is meant, set table = "{fact.name}". If not, put the test in a view.',
            )

    def _scope(self, naming: list[exp.Expr], chain: tuple[Metric, ...]) -> Scope:
        """`naming` are the expressions whose columns say which table's rows it takes."""
        graph = self._graph
        filters = [parsed(sql, graph.dialect_of(each.dialect)) for each in chain for sql in each.where]
        fact = graph.node(chain[-1].table) if chain[-1].table else self._fact(naming, filters)
        scope = Scope(fact, next((each.time for each in chain if each.time), ""))
        for metric in chain:
            if scope.cumulation and (metric.cumulation or metric.offset or metric.offset_to):
                raise Problem.refused(f"Sourcebrief does not cumulate {metric.name}, which spans periods.")
            shifts = (*scope.shifts, *filter(None, [metric.offset, metric.offset_to]))
            scope = replace(scope, shifts=shifts, cumulation=scope.cumulation or metric.cumulation)
        where = (reach_of(fact).resolved(each, scope.time_field, columns=True) for each in filters)
        return replace(scope, where=tuple(dict.fromkeys(where)))

    def _fact(self, trees: Sequence[exp.Expr], otherwise: list[exp.Expr]) -> Node:
        """Of the tables that they name, the one that reaches the rest."""
        graph = self._graph
        columns = [column for tree in trees for column in tree.find_all(exp.Column)]
        if not columns and otherwise:
            return self._fact(otherwise, [])
        named = [
            graph.node(".".join(part.name for part in each.parts[:-1])) for each in columns if each.table
        ]
        known = [*graph.nodes.values()] or [*map(graph.node_of, graph.catalog.tables)]
        if not named:
            named = [
                n
                for n in known
                if all(n.has(c.name) or c.name.lower() in n.dataset.dimensions for c in columns)
            ]
            named = named if len(named) == 1 else []
        for node in named:
            if all(map(reach_of(node).reaches, named)):
                return node
        if named:
            raise Problem.refused(
                f"No join leads from one row to one row among {', '.join({n.name: 1 for n in named})}.",
                "Add it to the definitions' joins, or aggregate each table in a metric of its own.",
            )
        raise Problem.bad_request(
            "It is not clear whose rows it aggregates.", "Write table.column, or set table."
        )
