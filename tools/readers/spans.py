"""A grid whose cells may span rows and columns, as a table with one header."""

import re
from dataclasses import dataclass

from tools.readers.document import STRUCK, PageTable

PRICE = re.compile(r"[$€£¥￥]\s?\d|\d\s?[€元]")
_TITLE_CHARS = 80
_LONGEST_MEAN_CELL = 400
_FIGURE = re.compile(r"(\W{0,3}|[A-Z]{1,3}\W{1,2})\d[\d.,\s/-]*(\W{0,2}|[万亿元]+|[A-Z]{3})(\^\d+)?")
_YEAR = re.compile(r"(19|20)\d\d([-/–]\d{2,4})?(\^\d+)?")


@dataclass(frozen=True, eq=False)
class Cell:
    """One that spans stands in every place that it covers."""

    text: str
    is_header: bool = False


EMPTY = Cell("")


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(STRUCK.sub("", text).strip() if "[" in text else text))


def is_amount(text: str) -> bool:
    """A figure that would not head a column, as a year may."""
    return is_figure(text) and not _YEAR.fullmatch(text)


def is_banner(row: list[Cell]) -> bool:
    return len(row) > 1 and all(cell is row[0] for cell in row)


def headed_table(title: str, grid: list[list[Cell]], depth: int) -> PageTable | None:
    """Joins the first `depth` rows into a header, and drops their repeats further down.

    None if no rows are left, or if the cells are so long that the grid only lays out prose.
    """
    lengths = [len(cell.text) for row in grid for cell in row]
    if sum(lengths) > _LONGEST_MEAN_CELL * len(lengths):
        return None
    width = max((len(row) for row in grid if not is_banner(row)), default=0)
    heads = grid[:depth]
    header = [
        " ".join(dict.fromkeys(row[i].text for row in heads if i < len(row) and row[i].text))
        for i in range(width)
    ]
    repeats = [[cell.text for cell in row] for row in heads]
    rows = []
    for row in grid[depth:]:
        # A heading across the table is kept once, so that it does not turn every column into text.
        texts = [row[0].text] if is_banner(row) else [cell.text for cell in row]
        if texts not in repeats:
            rows.append(texts)
    return PageTable(title[:_TITLE_CHARS], header, rows) if rows else None
