"""Answers a query from a corpus: by keywords and, with a model, by meaning."""

import numpy as np

from tools.core.context import SourceContext
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.text.arrays import Floats
from tools.text.corpus import Corpus
from tools.text.keywords import Hits, KeywordIndex, open_keywords
from tools.text.meaning.embedder import Embedder
from tools.text.meaning.ranking import ranked
from tools.text.meaning.vectors import Vectors
from tools.text.query import Query
from tools.text.replies import match_note, ranking

_KEYWORD_CANDIDATES = 2000


async def search(
    corpus: Corpus, query: Query, limit: int, embedder: Embedder | None, context: SourceContext
) -> Rows:
    notes = list(corpus.edition.notes)
    meaning = None
    if embedder and len(corpus):
        try:
            meaning = await _meaning(corpus, query, embedder, context)
        except Problem as problem:
            notes.append(f"Searched by keywords only. {problem}")

    def answer() -> Rows:
        index = open_keywords(corpus)
        if meaning:
            return _by_meaning(corpus, index, query, limit, *meaning, notes)
        hits = index.search(query, limit)
        notes.extend(match_note(len(hits.rows), hits.total, _with_all_words(index, query, hits.total)))
        return _as_rows(corpus, hits, notes)

    with context.deadline.paused():
        return await context.blocking(answer)


async def _meaning(
    corpus: Corpus, query: Query, embedder: Embedder, context: SourceContext
) -> tuple[Vectors, Floats]:
    vectors = await embedder.vectors(corpus, context, patience_s=context.deadline.left * 0.8)
    if not vectors.profile.reads(query.plain):
        raise Problem.bad_request("The model does not read this language.", "A multilingual one would.")
    return vectors, (await embedder.read([query.plain], vectors.profile, context))[0]


def _by_meaning(
    corpus: Corpus,
    index: KeywordIndex,
    query: Query,
    limit: int,
    vectors: Vectors,
    vector: Floats,
    notes: list[str],
) -> Rows:
    hits = index.search(query, max(limit, _KEYWORD_CANDIDATES))
    allowed = hits.rows if query.having("required") else None
    excluded = query.only_excluded()
    barred = index.search(excluded, len(corpus)).rows if excluded.clauses else np.array([], np.int64)
    rows, scores = ranked(vectors, vector, hits, limit, allowed=allowed, barred=barred)
    with_all = _with_all_words(index, query, hits.total)
    notes.append(
        f"The best {len(rows)} by meaning, not a count. matches counts rows with "
        + (f"any of the words; {with_all} have all." if with_all < hits.total else "the words.")
    )
    if foreign := vectors.foreign_rows:
        notes.append(
            f"{foreign} rows are in a language that the model does not read; only keywords find them."
        )
    return _as_rows(corpus, Hits(rows, scores, hits.total), notes)


def _as_rows(corpus: Corpus, hits: Hits, notes: list[str]) -> Rows:
    table, edition = corpus.take(hits.rows), corpus.edition
    return ranking(table, hits.scores.tolist(), hits.total, notes, edition.gap, edition.doubts)


def _with_all_words(index: KeywordIndex, query: Query, matches: int) -> int:
    return index.search(query.requiring_all(), 1).total if query.has_alternatives else matches
