"""Builds Arrow columns from what drivers give, without changing a value."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tools.results.values import as_text, cells

_MOST_DIGITS = 38
_BATCH_BYTES = 2 << 20
_FIRST_BATCH_ROWS = 64
_MOST_BATCH_ROWS = 16384
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_TYPES_THAT_MIX = ({int, float}, {int, Decimal})
_PLAIN_TYPES = {str, int, float, bool, Decimal, date, datetime, time}


class TextColumn(NamedTuple):
    """A column that arrives as the database's own text, which no driver has had the chance to round."""

    name: str
    type: pa.DataType | None
    """None is a decimal whose scale only its values tell."""

    def read(self, text: pa.Array) -> pa.Array:
        """The values in their type or, where one has no place in it (`infinity`, `0000-00-00`), as text."""
        with suppress(pa.ArrowInvalid):
            if self.type is None:
                return _decimals(text)
            if self.type == pa.bool_():
                return pc.starts_with(text, "t")
            if pa.types.is_time(self.type):
                moments = pc.utf8_replace_slice(text, 0, 0, "1970-01-01 ").cast(pa.timestamp("us"))
                return moments.cast(self.type)
            return text.cast(self.type)
        return TextColumn(self.name, None).read(text) if self.type == pa.int64() else text


def decimal_type(precision: int, scale: int) -> pa.DataType | None:
    return pa.decimal128(precision, scale) if 0 <= scale <= precision <= _MOST_DIGITS else None


def _decimals(text: pa.Array) -> pa.Array:
    kind = _decimal_type_for(text)
    if kind is None:
        text = pc.replace_substring_regex(text, r"(\.\d+?)0+$", r"\1")
        kind = _decimal_type_for(text)
    if kind is None:
        raise pa.ArrowInvalid("too many digits")
    return text.cast(kind)


def _decimal_type_for(text: pa.Array) -> pa.DataType | None:
    """The digits are counted here because Arrow's cast can overflow without an error."""
    digits = pc.ascii_ltrim(text, "-0")
    from_point = pc.binary_length(pc.ascii_ltrim(digits, "0123456789"))
    whole = pc.max(pc.subtract(pc.binary_length(digits), from_point)).as_py() or 0
    scale = (pc.max(from_point).as_py() or 1) - 1
    return pa.decimal128(_MOST_DIGITS, scale) if whole + scale <= _MOST_DIGITS else None


def from_values(values: Sequence[Any]) -> pa.Array:
    """Python values in the one type that holds them all, else as text."""
    kinds = set(map(type, values)) - {type(None)}
    if (len(kinds) <= 1 and kinds <= _PLAIN_TYPES) or kinds in _TYPES_THAT_MIX:
        if Decimal in kinds:
            return TextColumn("", None).read(_texts(values))
        with suppress(pa.ArrowInvalid, OverflowError):
            if kinds != {time} or not any(value and value.tzinfo for value in values):
                return pa.array(values)
        if kinds == {int}:
            return TextColumn("", None).read(_texts(values))
    return _texts(values)


def _texts(values: Sequence[Any]) -> pa.Array:
    return pa.array([as_text(_readable(v) if isinstance(v, bytes) else v) for v in values], pa.string())


def _readable(value: bytes) -> str | bytes:
    """Databases often type plain text as binary."""
    with suppress(UnicodeDecodeError):
        if not _CONTROL.search(text := value.decode()):
            return text
    return value


def in_batches(take: Callable[[int], pa.Table]) -> Iterator[pa.Table]:
    """Calls `take(rows)` until it falls short, asking for fewer rows where they are wide."""
    wanted = _FIRST_BATCH_ROWS
    while True:
        table = take(wanted)
        yield table
        if len(table) < wanted:
            return
        wanted = max(1, min(_MOST_BATCH_ROWS, wanted * 16, wanted * _BATCH_BYTES // (table.nbytes + 1)))


def table_of(rows: Iterable[Sequence[Any]], names: Sequence[str]) -> pa.Table:
    # zip(*rows) would make an iterator for each row, and keep the garbage collector busy.
    flat = list(chain.from_iterable(rows))
    return pa.Table.from_arrays([from_values(flat[i :: len(names)]) for i in range(len(names))], list(names))


def rows_of(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    return zip(*map(cells, table.columns), strict=True)


def cursor_tables(cursor: Any) -> Iterator[pa.Table]:
    """The rows of a DB-API cursor that gives Python values."""
    names = [str(column[0]) for column in cursor.description or ()]

    def take(wanted: int) -> pa.Table:
        rows: list[Any] = []
        # Some drivers give fewer rows than asked for, long before the end.
        while len(rows) < wanted and (more := cursor.fetchmany(wanted - len(rows))):
            rows += more
        return table_of(rows, names)

    return in_batches(take)
