"""A file's or a query's rows, for a corpus."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tools.core.context import SourceContext
from tools.core.files import version_of
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.readers.tabular.conventions import Conventions
from tools.readers.tabular.read import read_file
from tools.results.result import Origin
from tools.results.store import Store
from tools.sources.base import SqlSource
from tools.sources.text.settings import TextSettings
from tools.text.feed import Feed, Look, stored_batches

# No time of its own, so that the same rows always make the same file.
_NO_ORIGIN = Origin(tool="", arguments={}, time=datetime.fromtimestamp(0, UTC))


class FileFeed(Feed):
    def __init__(self, path: Path, settings: TextSettings, where: str) -> None:
        self.identity = f"{path.name} {settings.sheet} {settings.text} {settings.encoding} {path}"
        self._path, self._settings, self._where = path, settings, where

    def look(self, context: SourceContext, folder: Path) -> AbstractContextManager[Look]:
        return nullcontext(Look(str(version_of(self._path)), self._read))

    def _read(self) -> Rows:
        sheets = read_file(self._path, Conventions(self._settings.encoding))
        names = [self._settings.sheet] if self._settings.sheet else list(sheets)
        if len(names) > 1:  # A cover or a sheet of notes is no loss.
            wanted = (self._settings.text or "").casefold()
            names = [n for n in names if wanted in map(str.casefold, sheets[n].schema.names)] or names
        name = next(iter(names), "")
        if name not in sheets:
            raise Problem.unavailable(f"{self._path.name} has no sheet {name}.", suggest(name, sheets))
        rows = Rows(sheets[name].pieces, notes=[*sheets[name].remarks], doubts=[*sheets[name].doubts])
        if len(names) > 1:
            rows.gap = f"Only the first of {len(names)} sheets, {name}, was read; set {self._where}.sheet."
        return rows


class QueryFeed(Feed):
    """A database cannot say cheaply whether a query's rows changed, so each look runs it."""

    def __init__(self, name: str, database: SqlSource, sql: str, trusted_s: float) -> None:
        self.identity = f"{name} {database.settings!r} {sql}"
        self.trusted_s = trusted_s
        self._database, self._sql = database, sql

    @contextmanager
    def look(self, context: SourceContext, folder: Path) -> Iterator[Look]:
        rows = self._database.query(self._sql, context)
        # Among the stored results, where pruning finds whatever a killed process leaves.
        result, _ = Store(context.folder / "results").put(rows, _NO_ORIGIN, context)
        try:
            with context.deadline.paused(), result.path.open("rb") as file:
                stamp = hashlib.file_digest(file, "sha256").hexdigest()
            yield Look(stamp, lambda: replace(rows, batches=stored_batches(result)))
        finally:
            result.path.unlink(missing_ok=True)
