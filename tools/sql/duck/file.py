"""A DuckDB database file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tools.core.config import Config
from tools.core.context import SourceContext
from tools.core.files import version_of
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.sql.duck.quoting import identifier
from tools.sql.duck.runner import DuckRunner, Opened
from tools.sql.engines.duckdb import ENGINE
from tools.sql.guard.statement import Statement
from tools.sql.guard.tokens import code_tokens
from tools.sql.settings import DatabaseSettings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_HELD = ("set lock", "already open", "another process", "different configuration")
_DEFINITIONS = """
    SELECT lower(name), string_agg(definition, ' ') FROM (
        SELECT view_name AS name, sql AS definition FROM duckdb_views() WHERE NOT internal
        UNION ALL
        SELECT function_name, 'SELECT ' || macro_definition FROM duckdb_functions() WHERE NOT internal
    ) WHERE definition IS NOT NULL GROUP BY ALL
"""
_LONGEST = re.compile(r"'max_string_length': (\d+)")


class _Table(NamedTuple):
    connection: DuckDBPyConnection
    path: tuple[str, ...]

    def has_long_cell(self) -> bool:
        from tools.results.writer import LONG_CELL_BYTES

        name = identifier(*self.path)
        statistics = self.connection.sql(f"SELECT stats(COLUMNS(*)) FROM {name} LIMIT 1").fetchall()
        return any(int(length) > LONG_CELL_BYTES for length in _LONGEST.findall(str(statistics)))


class _Catalogue(NamedTuple):
    stamp: object
    definitions: dict[str, str]
    tables: list[tuple[str, ...]]


class DuckDbFile(DuckRunner):
    """Opened for each call and closed after it, because even a reader keeps the file's owner out."""

    def __init__(self, name: str, settings: DatabaseSettings, config: Config) -> None:
        self.path = self.database_file = settings.file(config.folder)
        self.name = name
        self._known = _Catalogue(None, {}, [])

    @contextmanager
    def connect(self, statement: Statement, context: SourceContext, rows: Rows) -> Iterator[Opened]:
        with self._open(context) as connection:
            known = self._catalogue(connection)
            unread, tokens = dict(known.definitions), list(statement.tokens)
            for token in tokens:  # it grows by each view and macro that is met
                if definition := unread.pop(token.text.lower(), None):
                    tokens += code_tokens(definition, ENGINE.rules.lexicon)
            words = {token.text.lower() for token in tokens}
            tables = [_Table(connection, path) for path in known.tables if path[-1].lower() in words]
            yield Opened(connection, tables, tokens[len(statement.tokens) :])

    def _catalogue(self, connection: DuckDBPyConnection) -> _Catalogue:
        """Listing macros takes longer than a look-up, so it is kept until the file or its log changes."""
        stamp = [version_of(each) for each in (self.path, Path(f"{self.path}.wal")) if each.exists()]
        if self._known.stamp != stamp:
            tables = connection.sql("SELECT database_name, schema_name, table_name FROM duckdb_tables()")
            self._known = _Catalogue(stamp, dict(connection.sql(_DEFINITIONS).fetchall()), tables.fetchall())
        return self._known

    def _open(self, context: SourceContext) -> DuckDBPyConnection:
        import duckdb

        from tools.sql.duck.instance import open_file

        if not self.path.is_file():
            raise Problem.unavailable(f"There is no file {self.path}.", f"Correct sources.{self.name}.url.")
        try:
            return open_file(self.path, context.folder)
        except duckdb.Error as error:
            held = any(sign in str(error) for sign in _HELD)
            raise Problem.unavailable(
                f"Cannot open {self.path.name}: {str(error).partition('. ')[0].rstrip('.')}.",
                hint="Another program has it open for writing, which keeps readers out. Close it there."
                if held
                else "Check that it is a DuckDB database.",
            ) from None
