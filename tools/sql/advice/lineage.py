"""Follows doubts through a query, from the tables and expressions where they begin to its columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from tools.core.doubt import Doubt, Use

Seeds = Mapping[int, Iterable[Doubt]]
"""The query's own doubts, by the `id` of the expression or SELECT that each is about."""

_USES: dict[Use, tuple[type[exp.Expr], ...]] = {
    "summed": (exp.Sum, exp.Avg),
    "added": (exp.Sum,),
    "averaged": (exp.Avg,),
    "ordered": (exp.Max, exp.Min, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Ordered),
}
_CLAUSES = ("from_", "joins", "laterals", "where", "group", "having", "qualify", "distinct")


@dataclass
class _Flow:
    """The doubts about one table or subquery."""

    columns: list[tuple[str, set[Doubt]]] = field(default_factory=list)
    rows: set[Doubt] = field(default_factory=set)
    """Those about which rows it holds, and so about every column."""
    in_order: bool = True
    """False when a star hides some columns, and so the places of the rest."""

    def of(self, name: str) -> set[Doubt]:
        return {doubt for known, doubts in self.columns if known == name.lower() for doubt in doubts}

    @property
    def all(self) -> set[Doubt]:
        return self.rows.union(*(doubts for _, doubts in self.columns))

    def blurred(self) -> "_Flow":
        """For where its columns cannot be followed."""
        return _Flow(rows=self.rows | _standing(self.all), in_order=False)


def followed(
    tree: exp.Expr | None, names: Sequence[str], inputs: Mapping[str, Sequence[Doubt]], seeds: Seeds
) -> list[Doubt]:
    """The doubts that reach a result's columns, `names`. With no tree to go by, all of them do."""
    tables = {name: _table_flow(doubts) for name, doubts in inputs.items()}
    flow = _query_flow(tree, tables, seeds) if tree else None
    if flow is None:
        flow = _Flow(rows={doubt for table in tables.values() for doubt in table.blurred().rows})
    if flow.in_order and len(flow.columns) == len(names):
        flow.columns = [(name.lower(), doubts) for name, (_, doubts) in zip(names, flow.columns, strict=True)]
    unplaced = _standing(flow.all.difference(*map(flow.of, names))) & flow.of("")
    found = []
    for doubt in sorted(flow.all, key=lambda doubt: doubt.note):
        if doubt in flow.rows or doubt in unplaced:
            found.append(doubt)
        elif columns := tuple(name for name in names if doubt in flow.of(name)):
            found.append(replace(doubt, columns=columns))
    return found


def _table_flow(doubts: Sequence[Doubt]) -> _Flow:
    columns = [(name.lower(), {replace(d, columns=None)}) for d in doubts for name in d.columns or ()]
    return _Flow(columns, {doubt for doubt in doubts if doubt.columns is None}, in_order=False)


def _query_flow(tree: exp.Expr, tables: Mapping[str, _Flow], seeds: Seeds) -> _Flow | None:
    flows: dict[int, _Flow] = {}
    try:
        for scope in traverse_scope(tree):  # a subquery comes before the query that holds it
            query = scope.expression
            if isinstance(query, exp.Select):
                flows[id(query)] = _Select(scope, tables, flows, seeds).flow()
            elif isinstance(query, exp.SetOperation):
                flows[id(query)] = _union(
                    query, *(flows[id(side.unnest())] for side in (query.left, query.right))
                )
    except (SqlglotError, KeyError):
        return None
    if flow := flows.get(id(tree.unnest())):
        flow.rows |= set(seeds.get(id(tree), ()))
    return flow


def _union(query: exp.SetOperation, left: _Flow, right: _Flow) -> _Flow:
    if left.in_order and right.in_order and isinstance(query, exp.Union) and not query.args.get("by_name"):
        columns = [
            (name, one | other) for (name, one), (_, other) in zip(left.columns, right.columns, strict=False)
        ]
        return _Flow(columns, left.rows | right.rows)
    return _Flow(left.columns, left.rows | right.blurred().rows, left.in_order)


def _standing(doubts: Iterable[Doubt]) -> set[Doubt]:
    return {doubt for doubt in doubts if doubt.until is None}


class _Select:
    def __init__(
        self, scope: Scope, tables: Mapping[str, _Flow], flows: dict[int, _Flow], seeds: Seeds
    ) -> None:
        self._select, self._tables, self._flows, self._seeds = scope.expression, tables, flows, seeds
        self._sources = {
            alias.lower(): self._source(node, source)
            for alias, (node, source) in scope.selected_sources.items()
        }
        self._rows = {doubt for source in self._sources.values() for doubt in source.rows}
        self._own = _Flow()

    def flow(self) -> _Flow:
        select, own = self._select, self._own
        outputs = select.expressions
        for output in outputs:
            if output.is_star or output.find(exp.Columns):
                starred = self._named(output.text("table"))
                own.columns += [column for source in starred for column in source.columns]
                own.in_order = False
            if not output.is_star:
                own.columns.append((output.alias_or_name.lower(), self._value(output)))
        deciding = [self._value(clause) for clause in self._clauses(_CLAUSES)]
        ordering = [self._value(clause) for clause in self._clauses(["order"])]
        if select.args.get("limit"):
            deciding += ordering
        else:  # the order of the rows decides nothing, unless it is the order that is wrong
            deciding += [doubts - own.all - self._inherited() for doubts in ordering]
        if select.args.get("group"):
            deciding += [self._value(each) for each in outputs if not each.find(exp.AggFunc)]
        own.rows = _standing(self._rows.union(*deciding)) | set(self._seeds.get(id(select), ()))
        if select.args.get("distinct"):
            own.columns = [(name, _standing(doubts)) for name, doubts in own.columns]
        elif not any(each.find(exp.AggFunc) and not each.find(exp.Window) for each in outputs):
            own.rows |= self._rows
        return own

    def _inherited(self) -> set[Doubt]:
        return {doubt for source in self._sources.values() for doubt in source.all}

    def _source(self, node: exp.Expr, source: exp.Table | Scope) -> _Flow:
        if isinstance(source, Scope):
            flow = self._flows.get(id(source.expression.unnest()), _Flow())
            renamed = bool(source.outer_columns)
            holder = node.parent if isinstance(node.parent, exp.Subquery) else node
        else:
            flow, renamed, holder = self._tables.get(source.name.lower(), _Flow()), False, node
        return flow.blurred() if renamed or holder.alias_column_names or holder.args.get("pivots") else flow

    def _named(self, alias: str) -> list[_Flow]:
        if not alias:
            return list(self._sources.values())
        # One that is not ours belongs to an outer query.
        return [self._sources[alias.lower()]] if alias.lower() in self._sources else [*self._tables.values()]

    def _clauses(self, keys: Iterable[str]) -> Iterator[exp.Expr]:
        for clause in (self._select.args.get(key) for key in keys):
            yield from clause if isinstance(clause, list) else filter(None, [clause])

    def _value(self, node: exp.Expr) -> set[Doubt]:
        seeded = set(self._seeds.get(id(node), ()))
        if isinstance(node, exp.Column) or (isinstance(node, exp.Identifier) and node.arg_key == "using"):
            sources = self._named(node.text("table"))
            found = [flow.of(node.name) for flow in sources]
            return seeded.union(*found, () if node.text("table") else self._own.of(node.name))
        if isinstance(node, exp.Query):
            is_table = isinstance(node.parent, exp.From | exp.Join) and node.arg_key == "this"
            return set() if is_table else _standing(self._flows.get(id(node.unnest()), _Flow()).all)
        if isinstance(node, exp.Literal) and isinstance(node.parent, exp.Ordered) and node.is_int:
            return next((set(doubts) for _, doubts in self._own.columns[int(node.name) - 1 :]), set())
        parts = list(node.iter_expressions())
        values = [self._value(part) for part in parts]
        doubts = set[Doubt]().union(*values)
        if isinstance(node, exp.AggFunc):
            return seeded | self._used(node, doubts) | {replace(d, until=None) for d in self._rows}
        if isinstance(node, _USES["ordered"]):
            return seeded | self._used(node, doubts)
        if isinstance(node, exp.Binary):
            # A repeated price times each row's own quantity is a new value, and one that can be added up.
            operands = (
                v for part, v in zip(parts, values, strict=True) if part.find(exp.Column, exp.AggFunc)
            )
            doubts = _standing(doubts) | doubts.intersection(*operands)
        if not isinstance(node, exp.Alias | exp.Paren):  # any function of text may mend its order
            doubts = {doubt for doubt in doubts if doubt.until != "ordered"}
        return seeded | doubts

    def _used(self, node: exp.Expr, doubts: set[Doubt]) -> set[Doubt]:
        """Doubts that waited for this use now hold. Those that waited for another are over."""
        # A moving average is meant to weigh its periods alike.
        if isinstance(node.this, exp.Distinct) or (
            isinstance(node, exp.Avg) and isinstance(node.parent, exp.Window)
        ):
            return _standing(doubts)
        return {replace(d, until=None) for d in doubts if not d.until or isinstance(node, _USES[d.until])}
