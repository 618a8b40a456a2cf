"""What changed: a sum, a ratio of two sums, or a quantity times a price."""

import re
from dataclasses import dataclass
from decimal import Decimal, localcontext
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tools.analysis.change.cube import Floats, Places
from tools.core.problem import Problem

Kind = Literal["sum", "ratio", "product"]
Number = int | float | Decimal

PRICE = re.compile(r"price|cost|单价|价格", re.I)
"""Tells a product's price from its quantity, by name."""
_DIGITS = 38


@dataclass(frozen=True)
class Amounts:
    """Something that adds up, by row, in both periods. A NULL counts as nothing."""

    before: pa.ChunkedArray
    after: pa.ChunkedArray

    def floats(self) -> tuple[Floats, Floats]:
        return as_floats(self.before), as_floats(self.after)

    def exact_totals(self, groups: Places, count: int) -> dict[str, pa.Array]:
        """`before`, `after` and `change` of each group and, last, of the whole; no digit is rounded."""
        kind = self._total_type()
        number = {pa.int64(): int, pa.float64(): float}.get(kind, Decimal)
        with localcontext(prec=2 * _DIGITS):
            before, after = (
                [number(_sum(column.filter(groups == group))) for group in range(count)]
                for column in (self.before, self.after)
            )
            before, after = [*before, sum(before)], [*after, sum(after)]
            change = [now - then for then, now in zip(before, after, strict=True)]
        return {
            "before": pa.array(before, kind),
            "after": pa.array(after, kind),
            "change": pa.array(change, kind),
        }

    def _total_type(self) -> pa.DataType:
        kinds = (self.before.type, self.after.type)
        scale = max(getattr(kind, "scale", 0) for kind in kinds)
        most = sum(abs(each).sum() for each in self.floats())
        if any(map(pa.types.is_floating, kinds)) or most >= 10.0 ** (_DIGITS - 1 - scale):
            return pa.float64()
        is_decimal = any(map(pa.types.is_decimal, kinds)) or most >= 2**62
        return pa.decimal128(_DIGITS, scale) if is_decimal else pa.int64()


@dataclass(frozen=True)
class Measure:
    kind: Kind
    amounts: Amounts
    """The sum, the ratio's numerator, or each quantity times its price."""
    weights: Amounts | None = None
    """The ratio's denominator, or the quantity."""


def numeric(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column as numbers that can be added up."""
    kind = column.type
    if pa.types.is_boolean(kind) or column.null_count == len(column):
        return column.cast(pa.int64())
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        raise Problem.bad_request(f"{name} does not hold numbers.", "Cast it with sql_query first.")
    if pa.types.is_floating(kind) and not pc.all(pc.is_finite(column)).as_py():
        raise Problem.bad_request(
            f"{name} holds NaN or infinity.", "Leave those rows out with sql_query first."
        )
    return column


def as_floats(column: pa.ChunkedArray) -> Floats:
    floats: Floats = column.cast(pa.float64(), safe=False).fill_null(0).to_numpy()
    return floats


def _sum(column: pa.ChunkedArray) -> Number:
    if pa.types.is_integer(column.type) and np.abs(as_floats(column)).sum() >= 2**62:
        column = column.cast(pa.decimal128(_DIGITS, 0))  # Arrow's sum of integers wraps round
    total: Number = pc.sum(column, min_count=0).as_py()
    return total
