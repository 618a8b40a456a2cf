"""`search_text` and `find_themes`, over a text source or a stored result."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from tools.core.caller import Reply
from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.results.result import Result
from tools.runtime.call import Call
from tools.runtime.tool import Handle, tool, with_any_source
from tools.sources.text.source import TextSource

if TYPE_CHECKING:
    from tools.text.corpus import Corpus
    from tools.text.meaning.embedder import Embedder

DEFAULT_LIMIT = 20


@tool(
    "Search text",
    "Best rows of a text source, or of a handle's column.",
    offered=with_any_source,
    preload=("tools.text.search",),
)
async def search_text(
    call: Call,
    query: str,
    source: Handle | None = None,
    column: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Reply:
    from tools.text.query import parse
    from tools.text.search import search

    parsed = parse(query)
    result = call.result_named(source)
    if result is None:
        text = call.source(source, TextSource)
        return await call.gather(text, lambda context: text.search(parsed, column, limit, context))

    async def fetch(context: SourceContext) -> Rows:
        corpus = await _corpus(result, column, context)
        return await search(corpus, parsed, limit, _embedder(call, result), context)

    return await call.gather(None, fetch, parents=[result])


@tool(
    "Find themes",
    "Add a theme to every row of a text source or handle, for SQL to count. "
    "A label may be 'name: word, word'.",
    offered=with_any_source,
)
async def find_themes(
    call: Call,
    source: Handle | None = None,
    column: str | None = None,
    labels: list[str] | None = None,
    count: int | None = None,
) -> Reply:
    from tools.text.themes.labels import MAX_THEMES, parse_labels

    if count is not None and count > MAX_THEMES:
        raise Problem.bad_request(f"count is {count}.", f"Give 1 to {MAX_THEMES}, or leave it out.")
    parsed = parse_labels(labels or [])

    async def themed(corpus: Corpus, embedder: Embedder | None, context: SourceContext) -> Rows:
        # scikit-learn takes a second to import, which must not hold up other calls.
        with context.deadline.paused():
            await context.blocking(lambda: import_module("tools.text.themes.find"))
        from tools.text.themes.find import find

        return await find(corpus, parsed, count, embedder, context)

    result = call.result_named(source)
    if result is None:
        text = call.source(source, TextSource)

        async def of_source(context: SourceContext) -> Rows:
            return await themed(await text.corpus(column, context), text.embedder, context)

        return await call.gather(text, of_source)

    async def of_result(context: SourceContext) -> Rows:
        return await themed(await _corpus(result, column, context), _embedder(call, result), context)

    return await call.gather(None, of_result, parents=[result])


async def _corpus(result: Result, column: str | None, context: SourceContext) -> Corpus:
    from tools.text.corpus import open_corpus
    from tools.text.feed import ResultFeed

    return await context.blocking(lambda: open_corpus(ResultFeed(result), column, context))


def _embedder(call: Call, result: Result) -> Embedder | None:
    """The model of the text source that the rows came from, else any that runs on this machine.

    Rows go to an embeddings URL only when they all came from the source that names it.
    """
    behind = result.origin.sources
    for source in sorted(call.sources_of(TextSource), key=lambda source: source.name not in behind):
        with suppress(Problem):
            if source.embedder and (source.embedder.model.is_local or behind == [source.name]):
                return source.embedder
    return None
