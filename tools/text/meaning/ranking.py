"""Ranks rows by meaning, with keywords as a second opinion."""

import numpy as np

from tools.text.arrays import Floats, Ints
from tools.text.keywords import Hits
from tools.text.meaning.profile import Profile
from tools.text.meaning.vectors import Vectors

_CANDIDATES = 200

# Chosen on banking77's training split.
_KEYWORD_WEIGHT = 0.25
_NEIGHBOURS = 15
_LEAST_NEIGHBOUR = 0.4
_LEAST_CENTRED = 0.2
_ROUNDS = 3
_RUNNERS_UP_FROM = 50
_RUNNERS_UP_WEIGHT = 0.5
_LEAST_RELATED = 0.15


def ranked(
    vectors: Vectors, query: Floats, hits: Hits, limit: int, *, allowed: Ints | None, barred: Ints
) -> tuple[Ints, Floats]:
    """The best rows and their scores, among the `allowed` ones if given, and never the `barred`."""
    profile = vectors.profile
    scores = profile.likeness(vectors.cosines(query)).clip(0)
    eligible = scores > _LEAST_RELATED
    if allowed is not None:
        eligible[:] = False
        eligible[allowed] = True
    eligible[hits.rows] = True
    eligible[barred] = False
    if len(hits.rows):
        scores[hits.rows] += _KEYWORD_WEIGHT * hits.scores / hits.scores[0]
    rows = np.flatnonzero(eligible)
    rows = rows[np.argsort(-scores[rows], kind="stable")[: max(limit, _CANDIDATES)]]
    scores = scores[rows]
    leading = vectors.of(rows[:_CANDIDATES])
    scores[:_CANDIDATES] = _with_neighbours(
        scores[:_CANDIDATES] + _distinctness(leading, profile.floor), leading, profile
    )
    best = np.argsort(-scores, kind="stable")[:limit]
    return rows[best], scores[best]


def _distinctness(vectors: Floats, floor: float) -> Floats:
    """The runners-up show the query's general subject. A row gains by matching in more than that."""
    if len(vectors) < 2 * _RUNNERS_UP_FROM:
        return np.zeros(len(vectors), np.float32)
    general = vectors @ vectors[_RUNNERS_UP_FROM:].mean(axis=0) / (1 - floor)
    return np.asarray(_RUNNERS_UP_WEIGHT * (general.max() - general), np.float32)


def _with_neighbours(scores: Floats, vectors: Floats, profile: Profile) -> Floats:
    """Rows that say the same are as relevant as each other, so each leans toward its close neighbours.

    Closeness leaves out what all the candidates share, and must be mutual. So the one passage that
    answers a question has no neighbours, keeps its own score and is not outvoted.
    """
    if len(scores) <= _NEIGHBOURS:
        return scores
    centred = vectors - vectors.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6)
    alike = centred @ centred.T
    np.fill_diagonal(alike, -1)
    near = alike >= np.partition(alike, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS, None]
    near &= near.T & (vectors @ vectors.T > profile.cosine_at(_LEAST_NEIGHBOUR))
    weights = near * ((alike - _LEAST_CENTRED) / (1 - _LEAST_CENTRED)).clip(0)
    blended = scores
    for _ in range(_ROUNDS):
        blended = (scores + weights @ blended) / (1 + weights.sum(axis=1))
    return blended
