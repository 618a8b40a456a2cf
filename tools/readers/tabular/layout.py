"""Finds the tables in a grid of cells: below any titles, above any footnotes, and one under another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tools.core.doubt import Doubt
from tools.core.problem import Problem
from tools.readers.tabular.cells import counted, quoted
from tools.readers.tabular.conventions import Area, Conventions
from tools.readers.tabular.grid import Grid, Piece, Spans
from tools.readers.tabular.header import Head, find_head, joined_names
from tools.readers.tabular.lines import VALUES, Line, kinds_of, run_from, telling_lines

_LOOKED_AT = 200
_LONGEST_PREAMBLE = 40
_FOOTNOTE = re.compile(r"```|(?:sources?|notes?|备?注|说明|(?:数据|资料)?来源) ?[:：]", re.IGNORECASE)
_PROSE = re.compile(r"^[*#(（\[©]|[:：。]|(?:\S+ ){3}|^(?i:(?:foot)?notes?|sources?)$")
_PAGE = re.compile(r"(?i)\bpage \d|第 ?\d+ ?页")


class EmptyHeader(Problem):
    """The settings give a header where there are no cells."""


@dataclass(frozen=True)
class Layout:
    grid: Grid
    rows: range
    """Among the grid's rows, which leave out the empty ones."""
    head: Head
    footnotes: Sequence[Line] = ()
    stated: bool = False
    """Whether settings gave its header or its range."""
    repeats: set[int] = field(default_factory=set)
    """The places of the rows that say the header again, once `body` has been gone through."""

    @cached_property
    def header(self) -> list[str]:
        """Empty where a column has no name."""
        return joined_names(self.head.header, self.grid.width)

    @cached_property
    def headed(self) -> set[int]:
        """The columns that have a name of their own, and not only their group's."""
        return {column for line in self.head.header for column in line.cells}

    @property
    def places(self) -> range:
        """From its first row's place in the file to its last's."""
        if not self.rows:
            return range(0)
        first, last = (next(self.grid.rows(i, i + 1))[0][0] for i in (self.rows[0], self.rows[-1]))
        return range(first, last + 1)

    def body(self) -> Iterator[Piece]:
        """Exports printed in pages, or pasted together, say their header again."""
        headings = [line.cells for line in (*self.head.header, *self.head.legends) if not line.lone]
        for places, columns in self.grid.rows(self.rows.start, self.rows.stop):
            for heading in headings:
                if (same := _rows_like(heading, columns)) is not None:
                    self.repeats.update(places[same].tolist())
                    places, columns = places[~same], [column.filter(~same) for column in columns]
            yield places, columns

    @cached_property
    def unnamed(self) -> dict[int, int]:
        """The columns that have values but are not `headed`, each with the place of its first value's row."""
        found: dict[int, int] = {}
        sought = set(range(self.grid.width)) - self.headed
        for places, columns in self.body() if sought else ():
            for i in sought - found.keys():
                if columns[i].null_count < len(places):
                    found[i] = int(places[np.asarray(columns[i].is_valid())][0])
            if len(found) == len(sought):
                break
        return found

    @property
    def reading(self) -> str:
        rows = [line.at + 1 for line in self.head.header]
        if not rows:
            return "no header"
        return f"header in row {rows[0]}" if len(rows) == 1 else f"header in rows {rows[0]} to {rows[-1]}"

    @property
    def remarks(self) -> list[str]:
        head = self.head
        skipped = {"above the header": head.titles, "below the table": self.footnotes}
        notes = [
            f"Skipped {counted(len(x), 'row')} {where}: {quoted(x[0].first)}."
            for where, x in skipped.items()
            if x
        ]
        notes += [
            f"Skipped a row under the header: {quoted(', '.join(x.cells.values()))}." for x in head.legends
        ]
        if self.repeats:
            notes.append(f"Skipped {counted(len(self.repeats), 'row')} where the header is repeated.")
        if not (head.header or self.stated):
            notes.append("The first row looks like data, so the columns are numbered.")
        return notes

    @property
    def doubts(self) -> list[Doubt]:
        note = f"{self.head.uncertain} If that is wrong, set header or range for this table."
        return [Doubt("guessed_layout", note)] if self.head.uncertain else []


def _rows_like(heading: dict[int, str], columns: Sequence[pa.Array]) -> np.ndarray | None:
    if any(columns[i].type != pa.string() for i in heading):
        return None
    same = np.ones(len(columns[0]), bool)
    for i, name in heading.items():
        same &= np.asarray(pc.fill_null(pc.equal(columns[i], name), False))
        if not same.any():
            return None
    return same


def find_tables(grid: Grid, conventions: Conventions, spans: Spans) -> list[Layout]:
    """From the top down. A stated range is one table, and a stated last row ends it."""
    area, numbers = conventions.range, conventions.header
    header = _stated_header(grid, area or Area(), numbers, spans) if numbers else []
    if area or numbers:
        area = area or Area()
        grid = grid.within(area._replace(top=max([area.top, *(numbers or ())])))
    lines = telling_lines(grid, spans)
    if numbers is not None:
        head, start = Head(kinds_of(run_from(lines, 0)), header=header), 0
    elif lines:
        head = find_head(lines[:_LOOKED_AT])
        start = head.height
    else:
        return []
    stated = bool(area) or numbers is not None
    whole = conventions.range is not None or numbers == ()
    layouts: list[Layout] = []
    while True:
        following = None if whole else _next_table(lines, start, head)
        stop = following[0] if following else len(lines)
        if following and not (layouts or stated) and _is_preamble(lines[:stop], head, following[1]):
            following[1].titles[:0] = lines[:stop]
            stop = 0
        else:
            notes = [] if area and area.bottom else _footnotes(lines[start:stop], head)
            ends = [lines[i].index if i < len(lines) else grid.height for i in (start, stop - len(notes))]
            layouts.append(Layout(grid, range(*ends), head, notes, stated and not layouts))
        if following is None:
            return layouts
        head = following[1]
        start = stop + head.height


def _stated_header(grid: Grid, area: Area, numbers: Sequence[int], spans: Spans) -> list[Line]:
    top = grid.within(area._replace(top=min(numbers) - 1, bottom=max(numbers)))
    if header := [line for line in telling_lines(top, spans) if line.at + 1 in numbers]:
        return header
    raise EmptyHeader.bad_request(
        f"header is set to row {min(numbers)}, which is empty.", hint="Find the row in its __cells table."
    )


def _next_table(lines: Sequence[Line], start: int, head: Head) -> tuple[int, Head] | None:
    """Where another table starts below the rows from `start`, and its head."""
    width = 0
    for i in range(start + 1, len(lines)):
        line, previous = lines[i], lines[i - 1]
        width = max(width, len(previous.cells))
        if line.lone or line.has_numbers:
            continue
        wider = len(line.cells) > max(width, len(head.kinds), *(len(each.cells) for each in head.header))
        belated = not head.header and i - start <= 3 and len(set(head.words_over_figures(line))) > 1
        renames = any(
            word in each.cells.values() for each in head.header for word in head.words_over_figures(line)
        )
        if not (line.apart or wider or belated or renames or (previous.lone and not previous.has_values)):
            continue
        if not _is_unlike_a_row(line, lines[i + 1 : i + 2], head):
            continue
        top = i
        while top > start + 1 and lines[top - 1].lone and not lines[top - 1].has_numbers:
            top -= 1
        top = next((j for j in range(top, i + 1) if lines[j].apart), max(top, i - 1))
        new = find_head(lines[top : top + _LOOKED_AT])
        if _is_own_table(new, len(lines) - top, head):
            if new.figures and _may_be_a_row(new, head):
                head.uncertain = f"Row {line.at + 1} is taken for the header of another table."
            return top, new
    return None


def _is_unlike_a_row(line: Line, following: Sequence[Line], head: Head) -> bool:
    if not head.figures:
        return line.apart and not line.has_values and any(each.has_numbers for each in following)
    if any(shape in VALUES and head.kinds.get(i) == shape for i, shape in line.shapes.items()):
        return False
    words = head.words_over_figures(line)
    return len(words) > line.has_values or not (words or line.cells.keys() & head.kinds.keys())


def _is_own_table(new: Head, height: int, head: Head) -> bool:
    """Not a heading within the table, nor its next page, nor footnotes in two columns."""
    names = {column for line in new.header for column in line.cells}
    if new.height >= height or len(names) < 2 or 2 * len(names) <= len(new.kinds):
        return False
    if not new.figures:
        return not any(map(_PROSE.search, new.header[0].cells.values()))
    if [line.cells for line in new.header] != [line.cells for line in head.header]:
        return True
    known = {line.first for line in head.titles}
    return any(line.first not in known and not _PAGE.search(line.first) for line in new.titles)


def _may_be_a_row(new: Head, head: Head) -> bool:
    """Whether a second header could as well be `Leeds, pending`."""
    line = new.header[0]
    shares_a_name = any(set(line.cells.values()) & set(each.cells.values()) for each in head.header)
    several = len(set(head.words_over_figures(line))) > 1 and not line.has_values
    return not (new.titles or shares_a_name or several) and (new.kinds == head.kinds or not head.figures)


def _is_preamble(lines: Sequence[Line], head: Head, following: Head) -> bool:
    """Facts about an export, such as its account and dates, above a table that is wider."""
    width = max(len(line.cells) for line in lines)
    wide = max(len(line.cells) for line in following.header)
    rows = len(lines) - head.height
    if len(lines) > _LONGEST_PREAMBLE:
        return False
    if not head.header:
        return rows == 1 or width < wide
    if not any(line.has_values or not line.lone for line in lines[head.height :]):
        return True
    mixed = len({line.shapes[max(line.cells)] for line in lines[head.height :]}) > 1
    return width == 2 < wide and (rows < min(wide - 1, 4) or mixed)


def _footnotes(lines: Sequence[Line], head: Head) -> Sequence[Line]:
    """Short lines at the end, from the first that is prose set apart, or stands where no row would."""
    width = max([len(head.kinds), *(len(line.cells) for line in head.header)])
    start = len(lines)
    while start and _is_short(lines[start - 1], width):
        start -= 1
    if width < 2:
        return []
    columns = {column for line in (*head.header, *lines[:start]) for column in line.cells}
    for i, line in enumerate(lines[start:], start):
        prose = any(map(_PROSE.search, line.cells.values()))
        if _FOOTNOTE.match(line.first) or (
            line.apart and all(x.lone and x.left not in columns for x in lines[i:])
        ):
            return lines[i:]
        under_figures = line.lone and line.left in head.figures
        numbered = line.apart and any(map(_PROSE.search, head.words_over_figures(line)))
        if i and (numbered or (not line.has_values and ((line.apart and prose) or under_figures))):
            return lines[i:]
    return []


def _is_short(line: Line, width: int) -> bool:
    """A lone cell, or a note after its number."""
    if line.lone or (_FOOTNOTE.match(line.first) and not line.has_numbers):
        return True
    return len(line.cells) == 2 < width and list(line.shapes.values())[1] == "label"
