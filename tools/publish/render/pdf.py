"""A PDF, set by typst. The report reaches the template as JSON data, so none of it is markup."""

import json
from functools import partial
from importlib.resources import files
from itertools import count
from typing import Any, assert_never

import typst

from tools.core.problem import Problem
from tools.publish import fonts, outline, palette
from tools.publish.measure import fit_table
from tools.publish.outline import bold
from tools.publish.render import paper
from tools.publish.saved import SavedReport
from tools.report import model
from tools.report.model import Block, Run

_TEXT_WIDTH, _TEXT_HEIGHT = 475, 718
_PROBE = b"#set document(date: datetime(year: 2000, month: 1, day: 1))\n#sys.inputs.letters"
_LATIN = ["Helvetica Neue", "Segoe UI", "Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans"]
_CHINESE = [
    "PingFang SC",
    "Microsoft YaHei",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Hiragino Sans GB",
    "Heiti SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "SimSun",
    "Droid Sans Fallback",
]


def render(saved: SavedReport) -> bytes:
    available = typst.Fonts()
    installed = {family.casefold() for family in available.families()}
    report, font = saved.report, saved.brand.font
    if report.language == "zh" and installed.isdisjoint(map(str.casefold, (*_CHINESE, font))):
        raise Problem.bad_request(
            "The report is in Chinese, and this machine has no Chinese font for a PDF.",
            hint="Install Noto Sans CJK SC (Debian: apt install fonts-noto-cjk), or leave out pdf.",
        )
    if font and font.casefold() not in installed:
        saved.notes.append(f"brand.font: {font} is not installed on this machine, so the PDF has another.")
    document = _Content(saved).document()
    text = json.dumps(document, ensure_ascii=False)
    if unseen := fonts.scripts_without_a_font(text, partial(_can_draw, available)):
        document["lines"].append({"tone": "warning", "text": fonts.for_readers(unseen, report.language)})
        saved.notes.append(fonts.for_the_author(unseen, "the PDF"))
    families = [family for family in (font, *_LATIN, *_CHINESE) if family.casefold() in installed]
    template = files("tools.publish").joinpath("templates/report.typ").read_bytes()
    inputs = {"report": json.dumps(document), "fonts": json.dumps([*families, "Libertinus Serif"])}
    pdf: bytes = typst.compile(template, font_paths=available, sys_inputs=inputs)
    return pdf


def _can_draw(available: typst.Fonts, letters: str) -> bool:
    """Typst draws a box for a missing letter, except in PDF/A, which forbids that."""
    try:
        typst.compile(_PROBE, font_paths=available, sys_inputs={"letters": letters}, pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True


class _Content:
    def __init__(self, saved: SavedReport) -> None:
        self.saved = saved
        self.report = saved.report
        self.chart_numbers = count(1)

    def document(self) -> dict[str, Any]:
        report, brand = self.report, self.saved.brand
        return {
            "title": report.title,
            "language": report.language,
            "dateline": outline.dateline(report),
            "banner": report.banner.model_dump(),
            "lines": [line.model_dump() for line in outline.banner_lines(report)],
            "blocks": self.blocks(outline.body(report)),
            "appendix": report.words.appendix,
            "appendix_needs_a_page": paper.appendix_needs_a_page(report),
            "evidence": [
                {"number": entry.number, "heading": heading, "lines": lines, "query": entry.query}
                for entry, heading, lines in paper.appendix(self.saved)
            ],
            "postscript": outline.postscript(report),
            "tones": palette.TONES,
            "colours": [palette.INK, palette.MUTED, palette.RULE, palette.WASH, brand.accent],
            "heading_colour": brand.accent_text if brand.colors else palette.INK,
            "logo": brand.logo
            and {"png": list(brand.logo.png), "height": brand.logo.size_within(160, 34)[1]},
        }

    def blocks(self, blocks: list[Block]) -> list[dict[str, Any]]:
        return [
            {"type": block.type, "sticky": paper.introduces(blocks, number)} | self.block(block)
            for number, block in enumerate(blocks)
        ]

    def block(self, block: Block) -> dict[str, Any]:
        match block:
            case model.Heading():
                return {"level": block.level - 1, "runs": self.runs(block.runs)}
            case model.Paragraph():
                return {"runs": self.runs(block.runs)}
            case model.ListBlock():
                return {"start": block.start, "items": [self.blocks(i) for i in block.items]}
            case model.Quote():
                return {"blocks": self.blocks(block.blocks)}
            case model.Table():
                grids = fit_table(self.report, block, _TEXT_WIDTH, (9, 8, 7), padding=8)
                return {"grids": [self.grid(*grid) for grid in grids]}
            case model.Chart():
                svg = paper.chart_svg(self.saved, next(self.chart_numbers), block, self.saved.brand)
                return {
                    "title": block.title,
                    "svg": svg,
                    "width": paper.chart_width(svg, _TEXT_WIDTH, _TEXT_HEIGHT),
                    "caption": outline.caption(self.report, block),
                }
            case model.Tiles():
                rows, width, size = paper.fit_tiles(block.tiles, _TEXT_WIDTH, 20, padding=22)
                tiles = [[self.tile(tile, size) for tile in row] for row in rows]
                return {
                    "rows": tiles,
                    "across": round(_TEXT_WIDTH / width),
                    "caption": paper.tiles_caption(self.report, block),
                }
            case model.Code() | model.Rule():
                return block.model_dump()
            case model.Rich():
                return {"type": "group", "blocks": self.blocks(block.reduced())}
            case _:
                assert_never(block)

    def tile(self, tile: model.Tile, size: float) -> dict[str, Any]:
        value, mark, colour = paper.tile_value(self.report, tile)
        return {
            "label": tile.label,
            "size": size,
            "value": self.runs(value, colour),
            "mark": self.runs(mark, colour),
            "change": self.runs(bold(outline.move(tile)), palette.tile_colour(tile)),
            "versus": self.runs(tile.versus, palette.MUTED),
        }

    def grid(self, table: model.Table, size: float, widths: list[float]) -> dict[str, Any]:
        rows = [*table.rows[:-1], [bold(cell) for cell in table.rows[-1]]] if table.has_total else table.rows
        return {
            "size": size,
            "widths": widths,
            "align": table.align,
            "header": [self.runs(bold(cell)) for cell in table.header],
            "cells": [self.runs(cell) for row in rows for cell in row],
            "total_row": len(rows) if table.has_total else None,
            "caption": outline.caption(self.report, table),
        }

    def runs(self, runs: list[Run], among: str | None = None) -> list[dict[str, Any]]:
        return [
            run.model_dump()
            | {"text": outline.shown(self.report, run), "colour": self.saved.brand.colour_of(run, among)}
            for run in runs
        ]
