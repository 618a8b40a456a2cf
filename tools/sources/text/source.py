"""A text source: an export, a folder of documents, a SQL query or a search index."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.sources.base import Source, SqlSource
from tools.sources.text.settings import TextSettings

if TYPE_CHECKING:
    from tools.sources.text.opensearch import RemoteIndex
    from tools.text.corpus import Corpus
    from tools.text.feed import Feed
    from tools.text.query import Query

_QUICK_BYTES = 2_000_000  # A larger file is not read merely to be listed.
_MOST_COLUMNS = 30


class TextSource(Source):
    Settings = TextSettings
    settings: TextSettings

    @cached_property
    def _remote(self) -> RemoteIndex:
        from tools.sources.text.opensearch import RemoteIndex

        return RemoteIndex(self.settings)

    async def search(self, query: Query, column: str | None, limit: int, context: SourceContext) -> Rows:
        if self.settings.url:
            return await self._remote.search(query, column or self.settings.text, limit, context)
        from tools.text.search import search

        return await search(await self.corpus(column, context), query, limit, self.embedder, context)

    async def corpus(self, column: str | None, context: SourceContext) -> Corpus:
        from tools.text.corpus import open_corpus

        column = column or self.settings.text
        if self.settings.url:
            feed, column = await self._remote.feed(column, context)
        else:
            feed = self._feed()
        return await context.blocking(lambda: open_corpus(feed, column, context))

    async def overview(self, context: SourceContext) -> dict[str, Any]:
        overview: dict[str, Any] = {"text": self.settings.text} if self.settings.text else {}
        path = self.settings.path
        with suppress(Problem, OSError):  # The call that needs the rows says what is wrong.
            if path and path.is_file() and path.stat().st_size <= _QUICK_BYTES:
                from tools.text.corpus import open_rows

                _, table, _ = await context.blocking(lambda: open_rows(self._feed(), context))
                overview |= {"columns": table.column_names[:_MOST_COLUMNS], "rows": len(table)}
                if table.num_columns > _MOST_COLUMNS:
                    overview["more_columns"] = table.num_columns - _MOST_COLUMNS
        return overview | {"note": "find_themes gives every row, for SQL."}

    async def check(self, context: SourceContext) -> str:
        if self.settings.url:
            found = await self._remote.check(self.settings.text, context)
        else:
            corpus = await self.corpus(None, context)
            found = f"{len(corpus):,} rows, searched in {corpus.column}"
        if self.embedder:
            from tools.text.meaning.profile import profile_of

            with context.deadline.paused():
                profile = await profile_of(self.embedder.model, context.deadline.left)
            found += f"; the model is {'multilingual' if profile.multilingual else 'for English only'}"
        return found

    async def close(self) -> None:
        await super().close()
        if remote := vars(self).get("_remote"):
            await remote.close()

    def _feed(self) -> Feed:
        from tools.sources.text.feeds import FileFeed, QueryFeed

        settings, where = self.settings, f"sources.{self.name}"
        if settings.path is None:
            database = self.sources.get(settings.source or "")
            if not isinstance(database, SqlSource):
                raise Problem.unavailable(
                    f"{where}.source names {database.name}, which does not answer SQL.",
                    "Name a source of kind sql or files.",
                )
            return QueryFeed(self.name, database, settings.query or "", settings.refresh_s)
        if settings.path.is_dir():
            from tools.sources.text.documents import FolderFeed

            return FolderFeed(settings.path, settings.encoding, self.sources.config.report_folders)
        return FileFeed(settings.path, settings, where)
