"""The data tables of a page, taken from the page itself: text extractors drop some without a word."""

import re

from resiliparse.parse.html import ElementNode

from tools.readers.document import PageTable
from tools.readers.html.markup import one_line, remove, select
from tools.readers.spans import EMPTY, Cell, headed_table, is_amount, is_banner, is_figure

MAX_CELLS = 1_000_000
_MOST_ROWSPAN, _MOST_COLSPAN = 65_534, 1000  # as HTML has them
_NOT_DATA = "nav, footer, [role=navigation], .navbox, .toc, .vertical-navbox, table[role=presentation]"
_HIDDEN_IN_CELLS = ':is(td, th) :is([hidden], [style*="display:none" i], [style*="display: none" i])'


class _TooLarge(Exception):
    pass


def data_tables(body: ElementNode) -> tuple[list[PageTable], list[str]]:
    """The tables in page order, and notes on any left out."""
    tables: list[PageTable] = []
    heading, room = "", MAX_CELLS
    for node in select(body, "h1, h2, h3, h4, table"):
        if node.tag != "table":
            heading = one_line(node)
        elif _may_hold_data(node):
            try:
                grid = _grid(node, room)
            except _TooLarge:
                return tables, [
                    f"Tables after the first {len(tables)} are left out: over {MAX_CELLS:,} cells."
                ]
            room -= sum(len(row) for _, row in grid)
            if table := _table(grid, one_line(node.query_selector("caption")), heading):
                tables.append(table)
    return tables, []


def _may_hold_data(table: ElementNode) -> bool:
    boilerplate = table.closest(_NOT_DATA)
    if boilerplate is not None and (boilerplate.tag != "table" or boilerplate == table):
        return False
    # A table around other tables lays out the page, unless it has a header row of its own.
    return table.query_selector("table") is None or any(
        sum(cell.tag == "th" for cell in row.children.values()) > 1 for _, row in _rows(table)[:2]
    )


def _rows(table: ElementNode) -> list[tuple[ElementNode, ElementNode]]:
    return [
        (group, row)
        for group in table.children.values()
        for row in group.children.values()
        if row.tag == "tr"
    ]


def _grid(table: ElementNode, room: int) -> list[tuple[str, list[Cell]]]:
    """Each row with its group's tag. A cell that spans stands in every place that it covers."""
    remove(table, _HIDDEN_IN_CELLS)
    for node in select(table, "br, td p, td li, td div, th p, th div, td td"):
        assert node.owner_document is not None
        node.before(node.owner_document.create_text_node(" "))
    grid: list[tuple[str, list[Cell]]] = []
    hanging: dict[int, tuple[Cell, int]] = {}
    last_group = None
    for group, row in _rows(table):
        if last_group is None or group != last_group:
            hanging, last_group = {}, group
        placed = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, left - 1) for column, (cell, left) in hanging.items() if left > 1}
        column = 0
        for node in row.children.values():
            if node.tag not in ("td", "th"):
                continue
            cell = Cell(one_line(node), node.tag == "th" or (not grid and _is_bold(node)))
            down = _span(node, "rowspan", _MOST_ROWSPAN) or _MOST_ROWSPAN  # 0 means to the end of the group
            while column in placed:
                column += 1
            for _ in range(_span(node, "colspan", _MOST_COLSPAN) or 1):
                placed[column] = cell
                if down > 1:
                    hanging[column] = cell, down - 1
                column += 1
            if column > room:
                raise _TooLarge
        width = max(placed, default=-1) + 1
        if (room := room - width) < 0:
            raise _TooLarge
        if any(cell.text for cell in placed.values()):
            grid.append((group.tag or "", [placed.get(position, EMPTY) for position in range(width)]))
    return grid


def _is_bold(cell: ElementNode) -> bool:
    bold = cell.query_selector("b, strong")
    return bold is not None and one_line(bold) == one_line(cell)


def _span(node: ElementNode, name: str, most: int) -> int:
    digits = re.match(r"\s*(\d{1,6})", value) if (value := node.getattr(name)) else None
    return min(int(digits[1]), most) if digits else 1


def _table(grid: list[tuple[str, list[Cell]]], caption: str, heading: str) -> PageTable | None:
    while grid and is_banner(grid[0][1]):
        caption = caption or grid[0][1][0].text
        grid = grid[1:]
    depth = next((i for i, (group, row) in enumerate(grid) if not _is_header(group, row)), len(grid))
    if grid and (depth == len(grid) or (not depth and _looks_like_header([row for _, row in grid]))):
        depth = 1
    lone_column = all(len(row) == 1 or is_banner(row) for _, row in grid) and not (
        depth and grid[0][1][0].is_header
    )
    if len(grid) < 2 or lone_column:
        return None
    return headed_table(caption or heading, [row for _, row in grid], depth)


def _is_header(group: str, row: list[Cell]) -> bool:
    filled = [cell for cell in row if cell.text]
    all_headers = all(cell.is_header for cell in filled) and (len(filled) > 1 or len(row) <= 2)
    return group == "thead" or (all_headers and row[-1].is_header and not is_banner(row))


def _looks_like_header(rows: list[list[Cell]]) -> bool:
    """A first row of plain cells is a header when it has words, or years, where figures follow."""
    first = rows[0]
    if first[0].is_header and not first[-1].is_header:
        return False
    if any(is_amount(cell.text) for cell in first):
        return False
    return any(
        all(map(is_amount, below)) or (all(map(is_figure, below)) and not is_figure(cell.text))
        for i, cell in enumerate(first)
        if (below := [row[i].text for row in rows[1:4] if i < len(row) and row[i].text])
    )
