"""A message's parts as the body of an Adaptive Card. Text goes in runs, which are not read as Markdown."""

from collections.abc import Iterator, Sequence
from typing import Any

from tools.delivery.chat import Grid, KeyFigure, KeyFigures, Part, Title, as_lines

Element = dict[str, Any]

_TONES = {"missing": "attention", "warning": "warning", "complete": "good"}
_MOVES = {True: "good", False: "attention", None: "default"}
_TILES_IN_A_ROW = 3
_WIDEST_GRID = 6
_CELLS_IN_A_GRID = 60  # each takes about 170 bytes


def card_body(title: str, tone: str, parts: Sequence[Part]) -> list[Element]:
    """The parts before the first empty line are the banner."""
    end = parts.index("") if "" in parts else len(parts)
    banner = {"type": "Container", "style": _TONES[tone], "items": list(_elements(parts[:end]))}
    return [_text(title, weight="bolder", size="large"), banner, *_elements(parts[end:])]


def _elements(parts: Sequence[Part]) -> Iterator[Element]:
    for before, part in zip(["", *parts], parts, strict=False):
        match part:
            case Title(text):
                yield _text(text, weight="bolder", size="medium")
            case KeyFigures(figures):
                for start in range(0, len(figures), _TILES_IN_A_ROW):
                    yield _row([_tile(each) for each in figures[start : start + _TILES_IN_A_ROW]])
            case Grid(rows, align) if len(align) <= min(_WIDEST_GRID, _CELLS_IN_A_GRID // len(rows)):
                for number, row in enumerate(rows):
                    style = {} if number else {"weight": "bolder"}
                    cells = zip(row, align, strict=True)
                    columns = [[_text(cell, **style) | {"horizontalAlignment": side}] for cell, side in cells]
                    yield _row(columns) | ({"separator": True, "spacing": "small"} if number else {})
            case _:
                for number, line in enumerate(filter(None, as_lines([part]))):
                    yield _close(_text(line)) if number or before else _text(line)


def _tile(figure: KeyFigure) -> list[Element]:
    comparison = [_close(_text(figure.comparison, color=_MOVES[figure.is_good]))] * bool(figure.comparison)
    value = _close(_text(figure.value, weight="bolder", size="extraLarge"))
    return [_text(figure.label, isSubtle=True), value, *comparison]


def _row(columns: list[list[Element]]) -> Element:
    return {
        "type": "ColumnSet",
        "columns": [{"type": "Column", "width": 1, "items": each} for each in columns],
    }


def _close(element: Element) -> Element:
    return element | {"spacing": "none"}


def _text(text: str, **style: object) -> Element:
    # A run still evaluates {{DATE(…)}} and {{TIME(…)}}, and may not be empty.
    run = {"type": "TextRun", "text": text.replace("{{", "{ {") or " ", **style}
    return {"type": "RichTextBlock", "inlines": [run]}
