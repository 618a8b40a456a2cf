"""Definitions read against a database: each dataset's table, and the joins from many rows to one."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tools.core.names import suggest
from tools.core.problem import Problem
from tools.definitions.dates import Dates
from tools.definitions.model import Dataset, Definitions, Join, folded
from tools.sql.catalog.catalog import Catalog, parts_of
from tools.sql.catalog.names import quoted
from tools.sql.table import Table

MAX_SQL_CHARS = 20_000
_QUERY = re.compile(r"\s*\(*\s*(?:select|with)\s", re.IGNORECASE)
_KEY_ENDING = re.compile(r"(?<=.)[_ ]?(?:id|key|sk|code)$", re.IGNORECASE)


def is_query(text: str) -> bool:
    return bool(_QUERY.match(text))


def parsed(sql: str, dialect: str) -> exp.Expr:
    """One expression, which the caller may change."""
    if len(sql) > MAX_SQL_CHARS:
        raise Problem.refused(f"An expression may have {MAX_SQL_CHARS:,} characters.", "Put it in a view.")
    try:
        return _parsed(sql, dialect).copy()
    except (SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0].partition(" Line ")[0][:200]
        raise Problem.bad_request(
            f"{sql[:200]!r} is not one SQL expression: {reason}", "Correct it."
        ) from None


@lru_cache(maxsize=4096)
def _parsed(sql: str, dialect: str) -> exp.Expr:
    trees = sqlglot.parse(sql, dialect)
    if len(trees) != 1 or not isinstance(trees[0], exp.Condition | exp.Query | exp.Filter | exp.WithinGroup):
        raise SqlglotError("it is empty, or a statement, or several.")
    return trees[0]


def table_for(name: str, catalog: Catalog) -> Table | None:
    """An exported model names the database that it was built in, so a name's first parts may be dropped."""
    parts = parts_of(name)
    tails = (catalog.find(parts[start:]) for start in range(len(parts)))
    return catalog.find([name]) or next(filter(None, tails), None) or catalog.find_typed(parts[-1])


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    source: "Node"
    columns: tuple[str, ...]
    target: "Node"
    targets: tuple[str, ...]

    @property
    def is_proved(self) -> bool:
        """Whether a key that the database enforces keeps it from meeting several rows."""
        table = self.target.table
        keys = [table.primary_key, *table.unique_keys] if table and self.target.graph.enforces_keys else []
        return any(key and {*map(str.lower, key)} <= {*map(str.lower, self.targets)} for key in keys)

    def sides(self, source: str, target: str) -> list[tuple[str, str]]:
        """The SQL of each pair of values that must be equal, given the tables' aliases."""
        return [
            (self.source.sql(own, source), self.target.sql(other, target))
            for own, other in zip(self.columns, self.targets, strict=True)
        ]


@dataclass(eq=False)
class Node:
    graph: "Graph"
    dataset: Dataset
    table: Table | None
    """None for a query, whose columns are not known."""

    @property
    def name(self) -> str:
        return self.dataset.name

    @cached_property
    def names(self) -> set[str]:
        return {folded(name) for name in (self.name, self.name.rpartition(".")[2], *self.dataset.entities)}

    @property
    def dialect(self) -> str:
        return self.graph.dialect_of(self.dataset.dialect)

    @cached_property
    def source(self) -> str:
        """What follows FROM."""
        if self.table:
            return quoted(self.table.parts, self.graph.dialect)
        query = parsed(self.dataset.source, self.dialect)
        for named in query.find_all(exp.Table):
            if named.db and (table := table_for(exp.table_name(named, identify=True), self.graph.catalog)):
                parts = [exp.to_identifier(part, quoted=True) for part in reversed(table.parts)]
                for key, part in zip(("this", "db", "catalog"), [*parts, None, None], strict=False):
                    named.set(key, part)
        return f"({self.graph.written(query.unnest())})"

    def has(self, column: str) -> bool:
        return self.table is None or self.table.column(column) is not None

    def tree(self, sql: str, alias: str) -> exp.Expr:
        """An expression over its own columns, or one column's name however odd, with each under `alias`."""
        is_a_name = self.table and self.table.column(sql)
        tree = exp.Paren(this=exp.column(sql) if is_a_name else parsed(sql, self.dialect))
        for column in list(tree.find_all(exp.Column)):
            if not column.find_ancestor(exp.Query):
                column.replace(self.column(column, alias))
        return (
            tree.this if isinstance(tree.this, exp.Column | exp.Func) and not _is_infix(tree.this) else tree
        )

    def sql(self, sql: str, alias: str) -> str:
        return self.graph.written(self.tree(sql, alias))

    def column(self, written: exp.Column, alias: str) -> exp.Column:
        if self.table is None:
            return exp.Column(this=written.this.copy(), table=exp.to_identifier(alias, quoted=True))
        if not (known := self.table.column(written.name)):
            raise Problem.bad_request(
                f"{self.table.name} has no column {written.name}.",
                suggest(written.name, (each.name for each in self.table.columns)),
            )
        return exp.column(known.name, alias, quoted=True)

    def type_of(self, tree: exp.Expr) -> str:
        """As declared, for one of its columns; else empty."""
        known = self.table.column(tree.name) if self.table and isinstance(tree, exp.Column) else None
        return known.type.lower() if known else ""

    @cached_property
    def links(self) -> list[Link]:
        """The definitions' joins from it, then its foreign keys. A join to a missing table is left out."""
        graph, joins = self.graph, []
        for join in graph.definitions.joins:
            if graph.find(join.source) is self and (target := graph.find(join.target)):
                joins.append((join, target))
        # One table may be defined under a name for each of its roles, as buyers and as sellers.
        defined = {(target.table, *map(str.lower, join.columns)) for join, target in joins}
        for key in self.table.foreign_keys if self.table and self.dataset.follows_keys else ():
            table = graph.catalog.find(key.table)
            if table and (table, *map(str.lower, key.columns)) not in defined:
                join = Join(self.name, key.columns, table.name, key.targets or table.primary_key)
                joins.append((join, graph.node_of(table)))
        links: dict[object, Link] = {}
        for join, target in joins:
            if len(join.columns) == len(join.targets):
                name = join.name or _KEY_ENDING.sub("", join.columns[0])
                same = (target, *map(str.lower, join.columns))
                links.setdefault(same, Link(name, self, join.columns, target, join.targets))
        return list(links.values())


def _is_infix(tree: exp.Expr) -> bool:
    return isinstance(tree, exp.Binary | exp.Predicate)


class Graph:
    def __init__(self, definitions: Definitions, catalog: Catalog, dialect: str, zone: str) -> None:
        self.definitions, self.catalog, self.dialect = definitions, catalog, dialect
        self.dates = Dates(dialect, zone)
        # The warehouses take a key as a hint, and ClickHouse's only sorts.
        self.enforces_keys = dialect in ("postgres", "mysql", "sqlite", "duckdb", "tsql")
        self.nodes: dict[str, Node] = {}
        """The datasets whose tables exist."""
        for name, dataset in definitions.datasets.items():
            table = None if is_query(dataset.source) else table_for(dataset.source, catalog)
            if table or is_query(dataset.source):
                self.nodes[name] = Node(self, dataset, table)
        self._by_table = {node.table: node for node in reversed(self.nodes.values())}
        self._by_table |= {n.table: n for n in self.nodes.values() if n.name == n.dataset.source}

    def dialect_of(self, written_in: str | None) -> str:
        return self.dialect if written_in is None else written_in

    def written(self, tree: exp.Expr) -> str:
        return tree.sql(self.dialect, comments=False)

    def as_double(self, sql: str) -> str:
        return self.written(exp.Cast(this=exp.Var(this=sql), to=exp.DataType(this=exp.DType.DOUBLE)))

    def node_of(self, table: Table) -> Node:
        """A table needs no entry in the definitions to be aggregated or joined through."""
        return self._by_table.setdefault(table, Node(self, Dataset(table.name, table.name), table))

    def find(self, name: str) -> Node | None:
        if name.lower() in self.definitions.datasets:
            return self.nodes.get(name.lower())
        return self.node_of(table) if (table := self.catalog.find_typed(name)) else None

    def node(self, name: str) -> Node:
        if reason := self.definitions.broken.get(("table", name)):
            raise Problem.bad_request(f"The table {name} is wrongly defined. {reason}")
        if node := self.find(name):
            return node
        dataset = self.definitions.datasets.get(name.lower())
        wanted = ".".join(parts_of(dataset.source)) if dataset else name
        known = (table.name for table in self.catalog.tables)
        raise Problem.bad_request(f"There is no table {wanted}.", suggest(wanted.rpartition(".")[2], known))
