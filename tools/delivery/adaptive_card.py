"""A report as the body of an Adaptive Card. All text goes in runs, which are not read as Markdown."""

from collections.abc import Iterator, Sequence
from typing import Any

from tools.core.compact import json_size
from tools.delivery.plain import defused
from tools.delivery.wording import WORDS
from tools.publish import outline
from tools.publish.lines import block_lines, closing_lines, run_text
from tools.publish.saved import SavedReport
from tools.report.model import Block, Heading, Report, Table, Tile, Tiles

Element = dict[str, Any]

_TONES = {"missing": "attention", "warning": "warning", "complete": "good"}
_MOVES = {True: "good", False: "attention", None: "default"}
_TILES_IN_A_ROW = 3
_WIDEST_GRID = 6


def report_body(saved: SavedReport, most_bytes: int) -> tuple[list[Element], bool]:
    """Elements that fit, and whether any were left out. Tables give up their grid before text is cut."""
    report = saved.report
    banner = [
        _text(report.banner.headline, weight="bolder"),
        *_lines([outline.SIGNS[line.tone] + line.text for line in outline.banner_lines(report)]),
    ]
    head = [_title(report.title), {"type": "Container", "style": _TONES[report.banner.tone], "items": banner}]
    for has_grids in (True, False):
        body = [each for block in outline.body(report) for each in _elements(report, block, has_grids)]
        body += _lines(closing_lines(report), isSubtle=True, size="small")
        if json_size([*head, *body]) <= most_bytes:
            return [*head, *body], False
    room = most_bytes - json_size(head)
    kept = [each for each in body if (room := room - json_size(each) - 1) >= 0]
    return [*head, *kept, _text(WORDS[report.language]["rest"].format(saved.id), italic=True)], True


def notice_body(title: str, lines: Sequence[str]) -> list[Element]:
    return [_title(title), *_lines(lines)]


def _elements(report: Report, block: Block, has_grids: bool) -> Iterator[Element]:
    match block:
        case Heading():
            yield _text(run_text(report, block.runs), weight="bolder", size="medium")
        case Tiles():
            for start in range(0, len(block.tiles), _TILES_IN_A_ROW):
                yield _row([_tile(report, tile) for tile in block.tiles[start : start + _TILES_IN_A_ROW]])
        case Table() if has_grids and len(block.header) <= _WIDEST_GRID:
            for number, row in enumerate([block.header, *block.rows]):
                is_bold = not number or (block.has_total and number == len(block.rows))
                style = {"weight": "bolder"} if is_bold else {}
                cells = [
                    [_text(run_text(report, cell), **style) | {"horizontalAlignment": align}]
                    for cell, align in zip(row, block.align, strict=True)
                ]
                yield _row(cells) | ({"separator": True, "spacing": "small"} if number else {})
            yield from _lines([outline.caption(report, block)], isSubtle=True, size="small")
        case _:
            yield from _lines(list(block_lines(report, block)))


def _tile(report: Report, tile: Tile) -> list[Element]:
    value = _text(run_text(report, [tile.value]), weight="bolder", size="extraLarge")
    comparison = _lines([run_text(report, tile.comparison())], color=_MOVES[tile.is_good])
    return [_text(tile.label, isSubtle=True), *(each | {"spacing": "none"} for each in (value, *comparison))]


def _row(columns: list[list[Element]]) -> Element:
    return {
        "type": "ColumnSet",
        "columns": [{"type": "Column", "width": 1, "items": each} for each in columns],
    }


def _title(text: str) -> Element:
    return _text(text, weight="bolder", size="large")


def _lines(lines: Sequence[str], **style: object) -> list[Element]:
    texts = (_text(line, **style) for line in lines if line.strip())
    return [text | {"spacing": "none"} if number else text for number, text in enumerate(texts)]


def _text(text: str, **style: object) -> Element:
    # A run still evaluates {{DATE(…)}} and {{TIME(…)}}, and may not be empty.
    run = {"type": "TextRun", "text": defused(text).replace("{{", "{ {") or " ", **style}
    return {"type": "RichTextBlock", "inlines": [run]}
