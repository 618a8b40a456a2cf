"""A PDF's tables, each with its header and its rows from every page."""

from dataclasses import dataclass
from itertools import dropwhile, takewhile

from tools.readers.document import PageTable
from tools.readers.pdf.aligned import rows_of
from tools.readers.pdf.lines import Line
from tools.readers.pdf.page import Page
from tools.readers.pdf.parts import TALLEST_HEADER, Part, chains_of, has_amount
from tools.readers.pdf.ruled import Ruled
from tools.readers.pdf.words import Word, unwrapped
from tools.readers.spans import EMPTY, PRICE, Cell, headed_table, is_banner


@dataclass(frozen=True, eq=False)
class Found:
    table: PageTable
    words: set[Word]
    lines: list[tuple[int, str]]
    """Each row as text, with its page."""
    next_page: int | None
    """Where it could go on, if it is the last thing on its page."""


def find_tables(pages: list[Page]) -> list[Found]:
    return [found for chain in chains_of(pages) if (found := _table(chain))]


def _table(chain: list[Part]) -> Found | None:
    parts = [part.content for part in chain]
    if unruled := [part for part in parts if isinstance(part, list)]:
        lines = [*unruled[0], *(line for part in unruled[1:] for line in _without_header(part, unruled[0]))]
        numbered = rows_of(lines, {part.page.number: part.page.rules for part in chain})
        words = {word for part in unruled for line in part for word in line.words}
    else:
        numbered = _ruled_rows([part for part in parts if isinstance(part, Ruled)])
        words = {word for part in parts if isinstance(part, Ruled) for word in part.words}
    grid = [row for _, row in numbered]
    title = chain[0].title
    while grid and is_banner(grid[0]):
        title, grid = grid[0][0].text, grid[1:]
    if len(grid) < 2:
        return None
    table = headed_table(title, grid, _header_depth(grid))
    texts = [(page, " | ".join(cell.text for cell in _once_each(row))) for page, row in numbered]
    next_page = chain[-1].page.number + 1 if chain[-1].is_last else None
    return Found(table, words, texts, next_page) if table else None


def _without_header(lines: list[Line], first: list[Line]) -> list[Line]:
    """Without the lines that it opens with, where the table's first page opens with them too."""
    pairs = zip(lines[:TALLEST_HEADER], first, strict=False)
    repeated = takewhile(lambda pair: pair[0].box.text == pair[1].box.text and not pair[0].has_amount, pairs)
    return lines[len(list(repeated)) :]


def _ruled_rows(parts: list[Ruled]) -> list[tuple[int, list[Cell]]]:
    """Each with its page. A row that the end of a page cuts in two is put together again."""
    numbered = [(parts[0].page, row) for row in parts[0].rows]
    opening = parts[0].rows
    depth = _header_depth(opening) if len(opening) > 1 else 1
    heads = [[cell.text for cell in row] for row in opening[: depth + is_banner(opening[0])]]
    for part in parts[1:]:
        rows = list(dropwhile(lambda row: [cell.text for cell in row] in heads, part.rows))
        page, last = numbered[-1]
        if rows and rows[0][0] is EMPTY and has_amount(last) and not has_amount(rows[0]):
            pairs = zip(last, rows.pop(0), strict=True)
            numbered[-1] = page, [a if b is EMPTY else Cell(unwrapped([a.text, b.text])) for a, b in pairs]
        numbered += [(part.page, row) for row in rows]
    # A column that is empty, or that only continues its neighbour, says nothing.
    used = [
        at
        for at in range(len(parts[0].rows[0]))
        if any(row[at] is not EMPTY and not (at and row[at] is row[at - 1]) for _, row in numbered)
    ]
    return [(page, [row[at] for at in used]) for page, row in numbered] if len(used) > 1 else []


def _header_depth(grid: list[list[Cell]]) -> int:
    """The first row unless it has figures, and each below it that goes on heading the same columns."""
    has_corner = grid[0][0] is EMPTY and grid[1][0] is not EMPTY
    priced = [any(PRICE.search(cell.text) for cell in row) for row in grid[:3]]
    heads_prices = not priced[0] and all(priced[1:])  # as quantities do: 1-9, 10-49
    if has_amount(grid[0]) and not (has_corner or heads_prices):
        return 0
    figures = next((at for at, row in enumerate(grid[: TALLEST_HEADER + 1]) if has_amount(row)), 0)
    depth = 1
    while depth < min(TALLEST_HEADER, len(grid) - 1):
        above, row = grid[depth - 1], grid[depth]
        is_spanned = any(a is b for a, b in zip(above, row, strict=True) if a is not EMPTY)
        is_divided = len(_once_each(above)) < len(_once_each(row))
        has_holes = row[0] is EMPTY or EMPTY in above[1:]
        is_label = is_banner(row) or all(cell is EMPTY for cell in row[1:])
        if is_label or not (
            is_spanned or (is_divided and not has_amount(row)) or (has_holes and depth < figures)
        ):
            break
        depth += 1
    return depth


def _once_each(row: list[Cell]) -> list[Cell]:
    return [cell for at, cell in enumerate(row) if not at or cell is EMPTY or cell is not row[at - 1]]
