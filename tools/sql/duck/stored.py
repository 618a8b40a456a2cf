"""SQL over stored results, which a query names by their handles."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tools.core.context import SourceContext
from tools.core.meaning import Meaning
from tools.core.rows import Rows
from tools.results.result import HANDLE, Result
from tools.sql.duck.runner import DuckRunner, Opened
from tools.sql.engines.duckdb import ENGINE
from tools.sql.guard.statement import Statement
from tools.sql.guard.table_names import tables_in
from tools.sql.guard.tokens import Token, code_tokens
from tools.sql.table import Column, Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from tools.results.store import Store

_ANY_HANDLE = re.compile(rf"\b{HANDLE.pattern}\b", re.IGNORECASE)


class StoredResults(DuckRunner):
    """Built for one call, over results of that call's user."""

    def __init__(self, store: Store, results: Sequence[Result]) -> None:
        self.name = "results"
        self._store = store
        self.results = results

    def tables(self, context: SourceContext) -> list[Table]:
        from tools.results.values import type_name

        return [
            Table(
                (result.handle,),
                row_estimate=result.origin.count,
                columns=[Column(field.name, type_name(field.type)) for field in result.schema],
            )
            for result in self.results
        ]

    def table_files(
        self, connection: DuckDBPyConnection, spare: Path, context: SourceContext
    ) -> dict[str, Path]:
        return {result.handle: result.path for result in self.results}

    @contextmanager
    def connect(self, statement: Statement, context: SourceContext, rows: Rows) -> Iterator[Opened]:
        from tools.sql.duck.instance import open_scratch
        from tools.sql.duck.parquet import ParquetScan

        with ExitStack() as files, open_scratch(context.folder) as connection:
            scans = []
            for result in self.results:
                try:
                    scan = files.enter_context(closing(ParquetScan(result.path)))
                except FileNotFoundError:
                    self._store.get(result.handle)  # says that it was pruned, and what to do
                    raise
                connection.register(result.handle, scan)
                scans.append(scan)
                rows.inputs[result.handle] = result.origin.doubts
                rows.input_meanings[result.handle] = {
                    name: result.origin.meanings.get(name, Meaning()) for name in result.schema.names
                }
            yield Opened(connection, scans)


def handles_in(sql: str) -> list[str]:
    """The handles in table position, each once. A column such as `r_comment` is not one."""
    return (
        [name for name in tables_in(tokens_of(sql)) if HANDLE.fullmatch(name)]
        if _ANY_HANDLE.search(sql)
        else []
    )


def tokens_of(sql: str) -> list[Token]:
    """Of a query over stored results. One in another engine's quoting may have none."""
    return code_tokens(sql, ENGINE.rules.lexicon)
