"""Adds numbers up for every slice of up to three dimensions at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import prod

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]
Places = NDArray[np.intp]

DEPTH = 3
FREE = -1
"""In place of a value's code, where a slice does not fix that dimension."""
_ALL = slice(None)
_MOST_CELLS = 1 << 18
_MOST_SLICES = 1024
"""Of one set of dimensions. Each of the others holds under a 1,024th of the whole."""


@dataclass
class _Grid:
    """A dense table over some dimensions. One pass over the leaves fills it for several sets of them."""

    dimensions: tuple[int, ...]
    shape: tuple[int, ...]
    """Where this is less than a dimension has values, the last cell holds all the smaller ones."""
    sets: list[tuple[int, ...]] = field(default_factory=list)


class Cube:
    """A leaf is one combination of all the dimensions. `codes` number each dimension's values from 0,
    the largest first, and `size` is how much each leaf holds."""

    def __init__(self, codes: Sequence[Codes], size: Floats) -> None:
        self._codes = codes
        self._counts = [int(each.max()) + 1 for each in codes]
        self._grids = _grids(self._counts, min(_MOST_CELLS, len(size) // 16))
        self._kept: list[Places] = []
        fixed = []
        for dimensions, (cells,) in self._tables(size[None], _ALL):
            for axis, dimension in enumerate(dimensions):
                if cells.shape[axis] < self._counts[dimension]:
                    cells.swapaxes(0, axis)[-1] = 0
            kept = np.flatnonzero(cells)
            if len(kept) > _MOST_SLICES:
                kept = kept[np.argpartition(-cells.ravel()[kept], _MOST_SLICES)[:_MOST_SLICES]]
            self._kept.append(kept)
            fixed.append(np.full((len(kept), len(codes)), FREE, np.int32))
            fixed[-1][:, dimensions] = np.transpose(np.unravel_index(kept, cells.shape))
        self.fixed: Codes = np.concatenate(fixed)
        """For each slice, the code that it fixes in each dimension."""
        self.depth: Places = (self.fixed != FREE).sum(axis=1)

    def totals(self, values: Floats, leaves: Mask | None = None) -> Floats:
        """For each of `values`, each slice's sum over those `leaves`."""
        tables = self._tables(values, _ALL if leaves is None else np.flatnonzero(leaves))
        return np.hstack(
            [
                cells.reshape(len(values), -1)[:, kept]
                for (_, cells), kept in zip(tables, self._kept, strict=True)
            ]
        )

    def leaves(self, number: int, among: Places | slice = _ALL) -> Mask:
        """Which are in a slice."""
        fixed = zip(self._codes, self.fixed[number], strict=True)
        inside: Mask = np.logical_and.reduce([codes[among] == code for codes, code in fixed if code != FREE])
        return inside

    def groups(self, slices: Sequence[int]) -> Places:
        """For each leaf, the place of the first of `slices` that holds it; after them all if none does."""
        groups = np.full(len(self._codes[0]), len(slices))
        for place, number in reversed(list(enumerate(slices))):
            groups[self.leaves(number)] = place
        return groups

    def parents(self, number: int) -> Places:
        """The slices that leave one of this one's dimensions free."""
        wider = np.flatnonzero(self.depth == self.depth[number] - 1)
        fixed = self.fixed[wider]
        parents: Places = wider[((fixed == self.fixed[number]) | (fixed == FREE)).all(axis=1)]
        return parents

    def _tables(self, values: Floats, leaves: Places | slice) -> Iterator[tuple[tuple[int, ...], Floats]]:
        """Each set of dimensions, with a table of sums for each of `values`."""
        codes, picked = [each[leaves] for each in self._codes], [each[leaves] for each in values]
        for grid in self._grids:
            key = np.zeros(len(picked[0]), np.int32)
            for dimension, count in zip(grid.dimensions, grid.shape, strict=True):
                key *= count
                is_whole = count == self._counts[dimension]
                key += codes[dimension] if is_whole else np.minimum(codes[dimension], count - 1)
            places = key.astype(np.intp)
            cells = np.array([np.bincount(places, each, prod(grid.shape)) for each in picked], float)
            cells = cells.reshape(len(values), *grid.shape)
            for dimensions in grid.sets:
                axes = [1 + grid.dimensions.index(each) for each in dimensions]
                yield dimensions, np.einsum(cells, list(range(cells.ndim)), [0, *axes]).copy()


def _grids(counts: Sequence[int], room: int) -> list[_Grid]:
    """Few grids that between them hold every set of dimensions. `room` is the size worth growing one to."""
    grids: list[_Grid] = []
    everything = sorted(range(len(counts)), key=lambda each: counts[each])
    for depth in range(DEPTH, 0, -1):
        for wanted in combinations(range(len(counts)), depth):
            whole = {each: counts[each] for each in wanted}
            holders = [
                grid for grid in grids if whole.items() <= set(zip(grid.dimensions, grid.shape, strict=True))
            ]
            if not holders:
                shape = dict(whole)
                while depth > 1 and prod(shape.values()) > _MOST_CELLS:
                    widest = max(shape, key=lambda each: shape[each])
                    shape[widest] = shape[widest] * 3 // 4
                for each in everything:
                    if each not in shape and prod(shape.values()) * counts[each] <= room:
                        shape[each] = counts[each]
                holders = [_Grid(tuple(shape), tuple(shape.values()))]
                grids += holders
            min(holders, key=lambda grid: prod(grid.shape)).sets.append(wanted)
    return grids
