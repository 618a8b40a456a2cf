"""Numbers the combinations of some dimensions that occur in a table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tools.analysis.change.cube import FREE, Codes, Floats, Places
from tools.results.values import cells


@dataclass(frozen=True)
class Dimension:
    values: pa.Array
    """Each once, the largest first. NULL is a value like any other."""
    codes: Codes
    """For each row, its place in `values`."""

    @classmethod
    def of(cls, column: pa.ChunkedArray, size: Floats) -> "Dimension":
        values, codes = _numbered(column)
        order = np.argsort(-np.bincount(codes, size, len(values)), kind="stable")
        return cls(values.take(order), np.argsort(order).astype(np.int32)[codes])

    def lasting(self, before: Floats, after: Floats) -> float:
        """The share of both periods' amounts that lies in values which occur in both."""
        then, now = np.bincount(self.codes, abs(before)), np.bincount(self.codes, abs(after))
        both = then + now
        return float(both[(then > 0) & (now > 0)].sum() / both.sum()) if then.any() and now.any() else 1


class Leaves:
    """A leaf is one combination of all the dimensions, and may have several rows."""

    def __init__(self, dimensions: Mapping[str, Dimension]) -> None:
        self._dimensions = dimensions
        key, span = np.zeros(1, np.int64), 1
        for each in dimensions.values():
            if span * len(each.values) >= 2**63:
                key = _numbered(pa.chunked_array([key]))[1].astype(np.int64)
                span = len(key)
            key, span = key * len(each.values) + each.codes, span * len(each.values)
        distinct, of_row = _numbered(pa.chunked_array([key]))
        self.of_row: Places = of_row.astype(np.intp)
        row = np.zeros(len(distinct), np.intp)
        row[self.of_row] = np.arange(len(key))
        self.codes = [each.codes[row] for each in dimensions.values()]

    def totals(self, by_row: Floats) -> Floats:
        return np.bincount(self.of_row, by_row).astype(float)

    def values(self, fixed: Codes) -> dict[str, object]:
        """What a slice fixes, by dimension."""
        return {
            name: cells(each.values.slice(code, 1))[0]
            for (name, each), code in zip(self._dimensions.items(), fixed, strict=True)
            if code != FREE
        }


def _numbered(column: pa.ChunkedArray) -> tuple[pa.Array, Codes]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy()
