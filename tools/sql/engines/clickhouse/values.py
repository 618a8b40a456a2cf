"""Reads ClickHouse's TabSeparated text into the types that its header declares."""

import re

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tools.sql.columns import TextColumn, decimal_type, from_values

FORMAT = "TabSeparatedWithNamesAndTypes"

_WRAPPED = re.compile(r"(?:Nullable|LowCardinality)\((.*)\)|SimpleAggregateFunction\(.+?, (.*)\)")
_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
_ESCAPED = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"0": b"\0"}
_TYPES = {
    "Float32": pa.float64(),
    "Float64": pa.float64(),
    "BFloat16": pa.float64(),
    "Bool": pa.bool_(),
    "Date": pa.date32(),
    "Date32": pa.date32(),
}
_AS_LITERALS = ("Array", "Map", "Tuple", "Nested")  # whose escapes belong to their text


class Decoder:
    def __init__(self, names: bytes, kinds: bytes, timezone: str | None) -> None:
        """With a `timezone`, times come as instants; without, as the server's wall clock."""
        self._names, declared = (
            [_unescaped(cell).decode(errors="replace") for cell in line.split(b"\t")]
            for line in (names, kinds)
        )
        self._kinds = list(map(_unwrapped, declared))
        self._timezone = timezone

    def table(self, lines: bytes) -> pa.Table:
        columns = _split(lines, len(self._names))
        return pa.Table.from_arrays(list(map(self._column, self._kinds, columns)), self._names)

    def _column(self, kind: str, cells: pa.Array) -> pa.Array:
        if not kind.startswith(_AS_LITERALS) and pc.any(pc.match_substring(cells, "\\")).as_py():
            # A FixedString's padding is no part of its value, in comparisons there or in a join here.
            padding = b"\0" if kind.startswith("FixedString") else b""
            cells = pa.array([c and _unescaped(c).rstrip(padding) for c in cells.to_pylist()], pa.binary())
        try:
            text = cells.cast(pa.string())
        except pa.ArrowInvalid:
            return from_values(cells.to_pylist())
        return TextColumn("", self._type(kind)).read(text)

    def _type(self, kind: str) -> pa.DataType | None:
        if re.match(r"U?Int\d", kind):
            return pa.int64()
        if kind.startswith("Decimal"):
            return decimal_type(*map(int, re.findall(r"\d+", kind)[-2:]))
        if kind.startswith("DateTime"):
            return pa.timestamp("us", self._timezone)
        return _TYPES.get(kind, pa.string())


def _unwrapped(kind: str) -> str:
    while found := _WRAPPED.fullmatch(kind):
        kind = found[1] or found[2]
    return kind


def _unescaped(cell: bytes) -> bytes:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), cell)


def _split(lines: bytes, width: int) -> list[pa.Array]:
    if not lines:
        return [pa.array([], pa.binary())] * width
    names = [str(number) for number in range(width)]
    table = csv.read_csv(
        pa.BufferReader(b"\n" + lines),  # or a first value's U+FEFF would pass for a byte order mark
        csv.ReadOptions(use_threads=False, block_size=len(lines) + 2, skip_rows=1, column_names=names),
        csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.binary()), null_values=["\\N"], strings_can_be_null=True
        ),
    )
    return [column.combine_chunks() for column in table.columns]
