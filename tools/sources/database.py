"""A database behind a URL."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.core.settings import SourceSettings
from tools.sources.base import SourceLookup, SqlSource
from tools.sql.engine import Engine, scheme_of
from tools.sql.runner import Runner
from tools.sql.settings import DatabaseSettings
from tools.sql.table import Table


class DatabaseSource(SqlSource):
    """Hands each call to its URL's engine, whose driver is imported when first needed."""

    Settings = DatabaseSettings
    settings: DatabaseSettings

    def __init__(self, name: str, settings: SourceSettings, sources: SourceLookup) -> None:
        super().__init__(name, settings, sources)
        self.dialect = self.engine.dialect
        self.capacity = self.settings.connections
        self._runner: Runner | None = None
        self._opening = threading.Lock()

    @property
    def engine(self) -> Engine:
        return self.settings.engine

    def query(self, sql: str, context: SourceContext, params: Mapping[str, Any] | None = None) -> Rows:
        def batches() -> Iterator[Any]:
            answer = self.runner(context).query(sql, context, params)
            yield from answer.batches
            rows.gap, rows.notes, rows.doubts = rows.gap or answer.gap, answer.notes, answer.doubts

        rows = Rows(batches())
        return rows

    def plan(self, sql: str, context: SourceContext) -> None:
        self.runner(context).plan(sql, context)

    def fetch(self, sql: str, context: SourceContext) -> list[tuple[Any, ...]]:
        return self.runner(context).fetch(sql, context)

    def tables(self, context: SourceContext) -> list[Table] | None:
        return self.runner(context).tables(context)

    def first_rows(self, table: Table, columns: Sequence[str], count: int, context: SourceContext) -> Rows:
        return self.runner(context).first_rows(table, columns, count, context)

    async def overview(self, context: SourceContext) -> dict[str, Any]:
        return {"dialect": self.dialect or scheme_of(self.settings.url)}

    async def close(self) -> None:
        await super().close()
        if self._runner:
            self._runner.disconnect()

    def runner(self, context: SourceContext) -> Runner:
        with context.deadline.paused(), self._opening:  # importing a driver is not the database's time
            if self._runner is None:
                if self.engine.needs_read_only_account and not self.settings.read_only_account:
                    raise Problem.refused(
                        f"Sourcebrief cannot itself keep {self.name} read-only.",
                        hint="Connect with an account that can only read, then set read_only_account = true.",
                    )
                self._runner = resolve_name(self.engine.runner)(self.name, self.settings, self.sources.config)
            return self._runner
