"""Where a deck says what it rests on: each slide's foot and notes, and the closing slide."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tools.core.compact import clipped
from tools.publish import outline
from tools.publish.measure import ems
from tools.publish.render.pptx.wording import WORDS
from tools.publish.saved import SavedReport
from tools.report.grammar.markdown import run_lists
from tools.report.model import Evidence, Figure, Report, Run, Table, Text, Tiles, plain, walk


def behind(report: Report, numbers: Iterable[int]) -> list[Evidence]:
    """These entries, then those that they were computed from."""
    entries = {entry.number: entry for entry in report.evidence}
    found = list(dict.fromkeys(numbers))
    for number in found:
        found += [parent for parent in entries[number].parents if parent not in found]
    return [entries[number] for number in found]


def source_line(report: Report, numbers: Iterable[int]) -> str:
    cited = set(numbers)
    groups = _by_source([entry for entry in report.evidence if entry.number in cited])
    named = report.words.comma.join(f"{group[0].source} {_numbers(group)}" for group in groups)
    return named and outline.labelled(report, report.words.source, named)


def notes(saved: SavedReport, runs: Iterable[Run], numbers: Iterable[int]) -> Iterator[str]:
    """What each figure is, then each query."""
    report = saved.report
    figures = [run for run in runs if isinstance(run, Figure)]
    yield from dict.fromkeys(f"{run.text} = {_meaning(report, run)} [{run.evidence}]" for run in figures)
    for entry in behind(report, numbers):
        details = " · ".join(outline.details(saved, entry))
        yield from ("", f"[{entry.number}] {entry.source} · {details}", *entry.notes, entry.query.strip())


def source_tables(report: Report, uses: dict[int, list[int]]) -> Iterator[Table]:
    """Ever shorter ones, for the closing slide. `uses` has the slides that rest on each entry."""
    words, own = report.words, WORDS[report.language]
    contents = _contents(report)
    read = [entry for entry in report.evidence if not entry.parents]

    def table(groups: Sequence[Sequence[Evidence]], note: str = "") -> Table:
        rows = [
            (
                _numbers(group),
                group[0].source,
                _listed([name for entry in group for name in contents.get(entry.number, ())]),
                _ranges(sorted({slide for entry in group for slide in uses.get(entry.number, ())})),
                f"{sum(entry.row_count for entry in group):,}",
                outline.moment(max(entry.time for entry in group)),
            )
            for group in groups
        ]
        header = (own.number, words.source, own.contents, own.slides, words.rows, own.retrieved)
        cells: list[list[list[Run]]] = [[[Text(text=text)] for text in row] for row in (header, *rows)]
        return Table(
            header=cells[0],
            align=["left", "left", "left", "left", "right", "right"],
            rows=cells[1:],
            note=note,
        )

    yield table([[entry] for entry in report.evidence])
    groups = _by_source(read)
    yield table(groups)
    for count in range(min(len(groups) - 1, 16), 0, -1):
        yield table(groups[:count], own.more_in_notes.format(len(groups) - count))


def _contents(report: Report) -> dict[int, list[str]]:
    """For each entry, the names of what the report shows of it, or of what was computed from it."""
    found: dict[int, list[str]] = defaultdict(list)
    for chart in outline.charts(report):
        found[chart.evidence].append(chart.title)
    for run in (run for runs in run_lists(report.blocks) for run in runs):
        if isinstance(run, Figure) and run.measure:
            found[run.evidence].append(run.measure.label)
    for block in walk(report.blocks):
        if isinstance(block, Table) and block.evidence:
            found[block.evidence] += map(plain, block.header)
        for tile in block.tiles if isinstance(block, Tiles) else ():
            if isinstance(tile.value, Figure):
                found[tile.value.evidence].append(tile.label)
    for entry in report.evidence:
        for parent in entry.parents:
            found[parent] = found[parent] or [WORDS[report.language].input_to.format(entry.number)]
    return found


def _listed(names: list[str]) -> str:
    """As many as fit on a line."""
    kept: list[str] = []
    for name in dict.fromkeys(names):
        if not kept or ems("  ".join([*kept, name])) < 24:
            kept += [name] * (name.casefold() not in " ".join(kept).casefold())
    return clipped(" · ".join(kept), 70)


def _meaning(report: Report, figure: Figure) -> str:
    if not figure.measure:
        return figure.cell
    return report.words.comma.join(filter(None, [figure.measure.label, figure.about]))


def _by_source(entries: Sequence[Evidence]) -> list[list[Evidence]]:
    groups: dict[str, list[Evidence]] = {}
    for entry in entries:
        groups.setdefault(entry.source, []).append(entry)
    return list(groups.values())


def _numbers(entries: Sequence[Evidence]) -> str:
    return f"[{_ranges([entry.number for entry in entries])}]"


def _ranges(numbers: list[int]) -> str:
    """1, 3–5."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    return ", ".join(f"{first}–{last}" if last > first else str(first) for first, last in spans)
