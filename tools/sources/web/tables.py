"""A document's tables as typed results."""

import re
from dataclasses import replace

import pyarrow as pa

from tools.core.doubt import Doubt
from tools.core.rows import Rows
from tools.readers.document import STRUCK, Listing, PageTable
from tools.results.landmarks import Outline, landmarks

# After a price, a share or a grouped number, one raised digit is a footnote and no power.
_FOOTNOTE = re.compile(r"(?:[$€£¥￥]\s?[\d.,]+|\d\s?[%€元]|\d[.,]\d+)(\^(\d))$")


def table_rows(tables: list[PageTable]) -> list[Rows]:
    marks = landmarks([Outline(each.title, each.header, each.rows) for each in tables])
    return list(map(_table_rows, tables, marks))


def listing_rows(listing: Listing) -> Rows:
    typed = {name: cells for name, cells in listing.columns.items() if name in listing.typed}
    columns = {
        name: pa.array([c or None for c in cells], pa.string()) for name, cells in listing.columns.items()
    }
    rows = Rows()
    if typed:
        table, rows = _typed(list(typed), [list(row) for row in zip(*typed.values(), strict=True)])
        columns |= dict(zip(typed, table.columns, strict=True))
    # Its title alone tells it from the others, whichever columns and rows it has next time.
    (landmark,) = landmarks([Outline(listing.title, ["schema.org", listing.title], [[""]])])
    return _rows(pa.table(columns), listing.title, rows, listing.gap, landmark)


def _table_rows(table: PageTable, landmark: str) -> Rows:
    from tools.readers.tabular.totals import is_total

    typed, rows = _typed(*_with_marks_apart(table))
    if is_total(last := table.rows[-1]):
        place, label = next((place, cell) for place, cell in enumerate(last) if cell)
        note = f"Its last row, {label}, looks like a total; leave it out of sums."
        row = ((typed.column_names[place], label),)
        rows.doubts.insert(0, Doubt("total_counted", note, row=row, until="summed"))
    return _rows(typed, table.title, rows, table.gap, landmark)


def _rows(table: pa.Table, title: str, rows: Rows, gap: str | None, landmark: str) -> Rows:
    fields = {"title": title, "notes": [doubt.note for doubt in rows.doubts[:3]]}
    return replace(
        rows, batches=[table], gap=gap, fields={k: v for k, v in fields.items() if v}, landmark=landmark
    )


def _typed(header: list[str], rows: list[list[str]]) -> tuple[pa.Table, Rows]:
    """The table, and what its cells showed about it."""
    from tools.readers.tabular.sheet import from_rows

    sheet = from_rows(header, rows)
    # Quoted as it stands, a cell is the page's own word.
    doubts = [
        replace(doubt, until="ordered") if sheet.table[doubt.subject].type == pa.string() else doubt
        for doubt in sheet.doubts
    ]
    return sheet.table, Rows(doubts=doubts, meanings=sheet.meanings)


def _with_marks_apart(table: PageTable) -> tuple[list[str], list[list[str]]]:
    """Old prices and footnote marks move to columns of their own, and leave plain figures behind."""
    width = max(len(table.header), *map(len, table.rows))
    header = [*table.header, *[""] * (width - len(table.header))]
    rows = [[*row, *[""] * (width - len(row))] for row in table.rows]
    added: dict[tuple[int, str], dict[int, str]] = {}
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            if "[old: " in cell:
                added.setdefault((place, "old"), {})[number] = " ".join(STRUCK.findall(cell))
                cell = row[place] = " ".join(STRUCK.sub(" ", cell).split())
            if "^" in cell and (found := _FOOTNOTE.search(cell)):
                added.setdefault((place, "footnote"), {})[number] = found[2]
                row[place] = cell[: found.start(1)]
    for (place, kind), cells in sorted(added.items()):
        header.append(f"{header[place] or f'column_{place + 1}'} ({kind})")
        for number, row in enumerate(rows):
            row.append(cells.get(number, ""))
    return header, rows
