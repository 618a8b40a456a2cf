"""For each name of one list, the likest few of another, by TF-IDF on runs of characters.

Only the first list is held as a matrix. The second is read in pieces, so it may be long.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

Places = NDArray[np.intp]
Floats = NDArray[np.float64]

_BITS = 21
_PIECE, _PAIRS_A_PIECE = 2000, 5_000_000
_WORK = 100_000_000
"""Products in all, to be shared among the first list's names, each of which looks up its rarest runs."""
_LEAST_WORK, _FEWEST_RUNS = 3000, 6
_ROUGH, _KEPT = 24, 8
_OF_THE_BEST = 0.3
_AS_IF_MORE = 50  # names, so that in a short list a run is not common for being in two


@dataclass(frozen=True)
class Pairs:
    first: Places
    second: Places
    likeness: Floats

    def where(self, chosen: NDArray[np.bool_] | Places) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen], self.likeness[chosen])

    def best(self, count: int) -> "Pairs":
        """Of each first name's, in order."""
        pairs = self.where(np.argsort(self.first - self.likeness / 2))
        return pairs.where(np.arange(len(pairs.first)) - np.searchsorted(pairs.first, pairs.first) < count)


def rarity(holders: Places, names: int) -> Floats:
    """Inverse document frequency, where 1 is that of something that only a pair of names has."""
    names += _AS_IF_MORE
    scaled: Floats = (np.log(names / np.maximum(holders, 2)) + 1) / (np.log(names / 2) + 1)
    return scaled


def shortlist(first: Sequence[str], second: Sequence[str], check: Callable[[], None]) -> Pairs:
    """Names are as `plain_name` gives them, and none is empty."""
    holders = np.zeros((2, 1 << _BITS), np.int32)
    for side, names in enumerate((first, second)):
        for _, piece in _pieces(names, _PIECE, check):
            np.add.at(holders[side], _runs(piece).indices, np.int32(1))
    weights = rarity(holders.sum(axis=0), len(first) + len(second)).astype(np.float32)
    parts = [_vectors(piece, weights) for _, piece in _pieces(first, _PIECE, check)]
    work = max(_WORK / len(first), _LEAST_WORK)
    index = vstack([_rarest(part, holders[1], work) for part in parts], "csr").T.tocsr()
    vectors = vstack(parts, "csr")

    found, floor = list[Pairs](), np.zeros(len(first), np.float32)
    for start, piece in _pieces(second, min(_PIECE, max(_PAIRS_A_PIECE // len(first), 200)), check):
        rough = _vectors(piece, weights) @ index
        cells = np.flatnonzero(rough.data > floor[rough.indices])
        rows = np.searchsorted(rough.indptr, cells, "right") - 1
        found.append(Pairs(rough.indices[cells], start + rows, rough.data[cells]))
        if sum(len(each.first) for each in found) > 2 * _ROUGH * len(first):
            found = [best := joined(found).best(_ROUGH)]
            last = np.cumsum(counts := np.bincount(best.first))[counts == _ROUGH] - 1
            floor[best.first[last]] = best.likeness[last]

    pairs = _scored(joined(found).best(_ROUGH), vectors, second, weights, check).best(_KEPT)
    return pairs.where(
        pairs.likeness >= _OF_THE_BEST * pairs.likeness[np.searchsorted(pairs.first, pairs.first)]
    )


def _scored(
    pairs: Pairs,
    vectors: csr_array,
    second: Sequence[str],
    weights: NDArray[np.float32],
    check: Callable[[], None],
) -> Pairs:
    """With the whole cosine of each."""
    pairs, parts = pairs.where(np.argsort(pairs.second)), []
    for start in range(0, len(pairs.first), 5 * _PIECE):
        check()
        some = pairs.where(np.arange(start, min(start + 5 * _PIECE, len(pairs.first))))
        places, rows = np.unique(some.second, return_inverse=True)
        others = _vectors([second[place] for place in places], weights)
        parts.append(Pairs(some.first, some.second, vectors[some.first].multiply(others[rows]).sum(axis=1)))
    return joined(parts)


def joined(parts: Sequence[Pairs]) -> Pairs:
    empty = Pairs(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    return Pairs(*map(np.concatenate, zip(*(vars(each).values() for each in (empty, *parts)), strict=True)))


def _pieces(
    names: Sequence[str], size: int, check: Callable[[], None]
) -> Iterator[tuple[int, Sequence[str]]]:
    for start in range(0, len(names), size):
        check()
        yield start, names[start : start + size]


def _runs(names: Sequence[str]) -> csr_array:
    """Which runs each name has, hashed: 3 and 4 letters of a word with its spaces, or 1 and 2 characters.

    scikit-learn's vectorizer does this a run at a time in Python, which takes ten times as long.
    """
    text = np.frombuffer("".join(f" {name} \n" for name in names).encode("utf-32-le"), np.uint32)
    row, letter = np.cumsum(text == ord("\n")), np.append(text, [ord("\n")] * 3).astype(np.uint64)
    first, second, third, fourth = (letter[start : start + len(text)] for start in range(4))
    is_unspaced, is_inner = letter >= 0x3040, (letter > ord(" ")) & (letter < 0x3040)
    three = (first >= ord(" ")) & is_inner[1:-2]
    wanted = (is_unspaced[:-3], is_unspaced[:-3] & is_unspaced[1:-2], three, three & is_inner[2:-1])
    hashed, keys = np.zeros(len(text), np.uint64), []
    for each, chosen in zip((first, second, third, fourth), wanted, strict=True):
        hashed = (hashed + each) * np.uint64(0x9E3779B97F4A7C15)
        keys.append(row[chosen] << _BITS | (hashed[chosen] >> np.uint64(64 - _BITS)).astype(np.int64))
    key = np.sort(np.concatenate(keys))
    key = key[np.diff(key, prepend=-1) > 0]
    starts = np.searchsorted(key >> _BITS, np.arange(len(names) + 1))
    columns = (key & (1 << _BITS) - 1).astype(np.int32)
    return csr_array(
        (np.ones(len(key), np.float32), columns, starts.astype(np.int32)), (len(names), 1 << _BITS)
    )


def _vectors(names: Sequence[str], weights: NDArray[np.float32]) -> csr_array:
    matrix = _runs(names)
    values = weights[matrix.indices]
    lengths = np.sqrt(np.add.reduceat(values**2, matrix.indptr[:-1]))
    matrix.data = values / np.repeat(lengths, np.diff(matrix.indptr))
    return matrix


def _rarest(vectors: csr_array, holders: NDArray[np.int32], work: float) -> csr_array:
    """Of each row, the runs that the fewest names have, until those names come to `work`."""
    cost, counts = holders[vectors.indices].astype(np.int64), np.diff(vectors.indptr)
    cost[cost == 0] = 1 << 31  # last, as it finds nothing
    order = np.argsort(np.repeat(np.arange(len(counts)), counts) << 32 | cost)
    start, spent = np.repeat(vectors.indptr[:-1], counts), np.cumsum(cost[order])
    spent -= spent[start] - cost[order[start]]
    rarest = vectors.copy()
    rarest.data[order[(spent > work) & (np.arange(len(order)) - start >= _FEWEST_RUNS)]] = 0
    rarest.eliminate_zeros()
    return rarest
