"""CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO, StringIO
from itertools import chain, islice
from typing import BinaryIO

from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.readers.tabular.ahead import ahead
from tools.readers.tabular.conventions import UNSTATED, Conventions
from tools.readers.tabular.decoding import encoding_of, in_utf8
from tools.readers.tabular.grid import Columns, Grid, placed
from tools.readers.tabular.layout import Layout
from tools.readers.tabular.pieces import TextNeeded
from tools.readers.tabular.plain import Plain
from tools.readers.tabular.separator import DECLARED, NO_SEPARATOR, find_separator
from tools.readers.tabular.sheet import Sheet, tables_in, with_encoding
from tools.readers.tabular.splitting import Dialect, Quoting, RegularRows, Splitter, whole_lines

SAMPLE_BYTES = 2**17
PIECE_BYTES = 2**21
_QUOTED: tuple[Quoting, ...] = ("doubled", "backslash")
_SPLIT_NUMBER = re.compile(r",\d+,\d+(?:[.,]|$)")


def read_delimited(data: BinaryIO | bytes | str, conventions: Conventions = UNSTATED) -> Sheet:
    """The first table, for a caller that can hold only one."""
    if isinstance(data, str):
        data, conventions = data.encode(), replace(conventions, encoding="utf-8")
    first, *others = DelimitedFile(BytesIO(data) if isinstance(data, bytes) else data, conventions).sheets()
    note = f"Only the first of {len(others) + 1} stacked tables was read. A files source reads them all."
    return first.noting(doubts=[Doubt("guessed_layout", note)] if others else [])


class DelimitedFile:
    def __init__(self, file: BinaryIO, conventions: Conventions) -> None:
        self._file, self._conventions = file, conventions
        self._encoding = encoding_of(file, conventions.encoding)
        start = next(whole_lines(in_utf8(file, self._encoding.name, SAMPLE_BYTES)), b"")
        declared = DECLARED.match(start)
        self._skipped = declared.end() if declared else 0
        text = start[self._skipped :].decode()
        self.separator = conventions.separator or (declared[1].decode() if declared else find_separator(text))
        # Each column of each piece has a fixed cost, so a wide table takes larger pieces.
        width = text.count(self.separator) // (text.count("\n") or 1)
        self._piece_bytes = PIECE_BYTES * min(1 + width // 100, 8)
        self._lacks_a_name = conventions.header is None and _has_row_names(text, self.separator)

    def sheets(self) -> list[Sheet]:
        """At least one."""
        try:
            return self._sheets(typed=True)
        except TextNeeded:
            return self._sheets(typed=False)

    def cells(self) -> Grid:
        """Even of a file whose quotation marks are broken."""
        self._lacks_a_name = False
        return self._grid(may_lack_quoting=True, typed=False, trim=False)[0]

    def _sheets(self, *, typed: bool) -> list[Sheet]:
        grid, splitter = self._grid(may_lack_quoting=Dialect(self.separator).may_lack_quoting, typed=typed)
        tables = tables_in(grid, self._conventions)
        if not tables:
            raise Problem.bad_request("It is empty.", hint="Save it with a header row and data.")
        for table in tables:
            _check_widths(splitter.widths, table.layout, self.separator)
        doubts = []
        if row := splitter.unquoted_row:
            note = f"The quotation mark in row {row} is taken for text, as the lines up to the next are rows."
            doubts.append(Doubt("guessed_layout", note))
        reading = ["one column" if self.separator == NO_SEPARATOR else f"separator {self.separator!r}"]
        # Semicolons are mostly, but not always, chosen because the comma is the decimal mark.
        sheets = (table.typed(usual_mark=None if self.separator == ";" else ".") for table in tables)
        return [with_encoding(s.noting(doubts=doubts, reading=reading), self._encoding) for s in sheets]

    def _grid(self, *, may_lack_quoting: bool, typed: bool, trim: bool = True) -> tuple[Grid, Splitter]:
        reached = 0
        for quoting in (*_QUOTED, "none") if may_lack_quoting else _QUOTED:
            splitter = Splitter(Dialect(self.separator, quoting, trim))
            with suppress(csv.Error):
                grid = Grid(placed(self._columns(splitter, typed)))
                if splitter.saw_escaped_quote or quoting != "backslash":
                    return grid, splitter
            reached = max(reached, splitter.height)
        raise Problem.bad_request(
            f"Row {reached + 1} has a quotation mark that is not closed at the end of its cell.",
            hint='Close it, and write a quotation mark inside a cell as "".',
        )

    def _columns(self, splitter: Splitter, typed: bool) -> Iterator[Columns]:
        """The first piece is a sample, which settles how the rest are parsed."""
        chunks = in_utf8(self._file, self._encoding.name, self._piece_bytes)
        start = self.separator.encode() * self._lacks_a_name + next(chunks)[self._skipped :]
        cut = SAMPLE_BYTES if len(start) > PIECE_BYTES // 2 else len(start)
        pieces = whole_lines(chain([start[:cut], start[cut:]], chunks))
        first = next(pieces, b"")
        top_line = first.partition(b"\n")[0].partition(b"\r")[0].decode()
        width = len(next(csv.reader([top_line], delimiter=self.separator)))
        regular = RegularRows(splitter.dialect, width, {}).read(first) if first else None
        rest = ((piece, None) for piece in pieces)
        sample = next(splitter.columns(chain([(first, regular)], rest)))
        yield sample
        if following := list(islice(pieces, 1)):
            width = splitter.widths[-1] or len(sample)
            rows = RegularRows(splitter.dialect, width, self._plain_columns(sample, width) if typed else {})
            yield from splitter.columns(ahead(rows.read, chain(following, pieces)))

    def _plain_columns(self, sample: Columns, width: int) -> dict[int, Plain]:
        with suppress(Problem):  # the whole file may hold what its start lacks
            if len(tables := tables_in(Grid(placed([sample])), self._conventions)) == 1:
                return {i: plain for i, plain in tables[0].plain_columns().items() if i < width}
        return {}


def _has_row_names(text: str, separator: str) -> bool:
    """R's write.table starts each row with a name, and leaves that column out of the header."""
    lines = [line for line in islice(StringIO(text, newline=""), 200) if line.strip()]
    header, *rows = list(csv.reader(lines, delimiter=separator)) or [[]]
    names = [row[0] for row in rows if len(row) == len(header) + 1 and row[0]]
    if not rows or len(set(names)) < len(rows) or not any(row[-1].strip() for row in rows):
        return False
    if all(line.startswith('"') for line in lines) or names == [str(n + 1) for n in range(len(rows))]:
        return separator != "," or lines[1].startswith('"') or not _SPLIT_NUMBER.search(lines[1].strip())
    # Without R's quotation marks: a value seldom holds a tab or a semicolon; but a title is one cell.
    is_plain = separator == "\t" or (separator == ";" and len(rows) > 1)
    return is_plain and len(header) > 1 and any(map(str.isdigit, "".join(rows[0])))


def _check_widths(widths: list[int], layout: Layout, separator: str) -> None:
    """A cell beyond the header means that a separator in a value has shifted its row."""
    header = [line.at for line in layout.head.header]
    if not header or header[-1] >= len(widths) or layout.stated:
        return
    width = max(widths[at] for at in header)
    if beyond := [(-row, column) for column, row in layout.unnamed.items() if column >= width]:
        row, column = max(beyond)
        raise Problem.bad_request(
            f"Row {1 - row} has {column + 1} cells, but the header has {width}.",
            hint=f"Put quotation marks around values that hold {separator!r}, or set header or range.",
        )
