"""A changed figure as the report words it. A recipe keeps it under its columns' own names."""

import re
from decimal import Decimal

from tools.report.display import as_number, decimals_of
from tools.report.fill.labels import name_in_words, within_a_phrase
from tools.report.grammar.markdown import run_lists
from tools.report.model import Chart, Figure, NumberStyle, Report, Table, Tiles, walk

_RANK = re.compile(r"(highest|lowest)(:\d+)? (.+)")


class ChangeWords:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._labels: dict[tuple[int, str], str] = {}
        self._styles: dict[tuple[int, str], NumberStyle] = {}
        tiles = [
            each for block in walk(report.blocks) if isinstance(block, Tiles) for each in block.reduced()
        ]
        for run in (run for runs in run_lists([*report.blocks, *tiles]) for run in runs):
            if isinstance(run, Figure) and run.measure:
                self._labels[run.evidence, run.cell.partition("[")[0]] = run.measure.undated
        for block in walk(report.blocks):
            if isinstance(block, Table) and block.evidence:
                for name, measure in zip(block.columns, block.measures, strict=False):
                    self._labels[block.evidence, name] = measure.undated
            elif isinstance(block, Chart):
                self._labels[block.evidence, block.x_column.replace("_", " ")] = block.x_label
                for series in block.series:
                    key = block.evidence, series.column or series.name
                    self._styles[key] = block.style
                    # This run's period would mislabel the figure that it is compared with.
                    if not (series.column and re.search(r"\d{4}", series.name)):
                        self._labels.setdefault(key, series.name)

    def label(self, key: str) -> str:
        """`sales.total_due[year=2024]` reads as `Total due, year 2024 [1]`."""
        number, column, where = self._parts(key)
        picks = [self._pick(number, each) for each in where.split(", ") if each]
        return f"{self._report.words.comma.join([self._name(number, column), *picks])} [{number}]"

    def point(self, key: str, text: str) -> str:
        """A chart's point is kept as a bare number; anything else as it was printed."""
        style, number = self._styles.get(self._parts(key)[:2]), as_number(text.replace(",", ""))
        if style is None or number is None:
            return text
        size = abs(number) * Decimal(100 if style.is_fraction else 1)
        decimals = max(style.decimals or 0, decimals_of(size.normalize()))
        return f"{'-' * (number < 0)}{style.prefix}{size:,.{decimals}f}{style.suffix}"

    def _parts(self, key: str) -> tuple[int, str, str]:
        name, cell = re.split(r"[. ]", key, maxsplit=1)
        number = next(entry.number for entry in self._report.evidence if entry.name == name)
        if key.startswith(f"{name} "):  # a table or a chart as a whole
            cell = cell.replace("(", "").replace(")", "")
        column, _, where = cell.removesuffix("]").partition("[")
        return number, column, where

    def _name(self, number: int, column: str) -> str:
        return self._labels.get((number, column)) or name_in_words(column)

    def _pick(self, number: int, pick: str) -> str:
        column, is_condition, value = pick.partition("=")
        if is_condition:
            return f"{within_a_phrase(self._name(number, column))} {value}"
        if rank := _RANK.fullmatch(pick):
            by = within_a_phrase(self._name(number, rank[3]))
            return self._report.words.ranks[rank[1]].format(place=rank[2] or "", column=by)
        return pick
