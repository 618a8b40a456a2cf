"""Any report, on a wide slide or a narrow one, keeps all its words and has no shape over another."""

import random
from itertools import combinations, count

import pptx
import pytest

from tests.support.office import as_template, heading, written
from tests.support.reports import chart, figure, paragraph, report, save, table, text
from tools.report import model as m

KINDS = ["bar", "stacked", "waterfall", "line", "area", "scatter", "pie"]


def any_blocks(chance, marks):
    """`marks` gains a word from each paragraph, tile and row."""
    numbers = count()

    def words(most):
        return "".join(
            chance.choices(["sales ", "rose. ", "收入", "增长。", "W" * 12 + " "], k=chance.randint(0, most))
        )

    def marked(most):
        marks.append(f"q{next(numbers)}q")
        return f"{marks[-1]} {words(chance.choice([2, most]))}"

    def any_chart():
        kind, points = chance.choice(KINDS), chance.choice([2, 6, 30])
        size = chance.choice([0, 1e-7, 1, 5e4, 1e17])
        values = [size, size * 0.37, None, *[-size] * (kind != "pie")]
        series = {
            words(4) + str(n): chance.choices(values, k=points) for n in range(chance.choice([1, 1, 5]))
        }
        first = next(iter(series))
        drawn = chart(kind, [words(5) + str(n) for n in range(points)], series, title=words(12))
        if kind in ("pie", "waterfall"):
            del drawn.series[1:]
        elif chance.random() < 0.4:
            drawn.target = m.Series(name="Target", values=chance.choices(values, k=points))
        drawn.highlight = chance.choice(["", first]) if len(drawn.series) > 1 else ""
        return drawn

    def any_table():
        more = chance.choice([0, 2, 9])
        rows = [[marked(3), *(words(4) for _ in range(more))] for _ in range(chance.choice([0, 2, 25]))]
        return table([words(4) for _ in range(more + 1)], rows)

    def any_tiles():
        tile = {"value": figure(), "direction": "up", "change": text("+1%"), "versus": text(words(6))}
        return m.Tiles(tiles=[m.Tile(label=marked(3), **tile) for _ in range(chance.choice([1, 3, 6, 11]))])

    makers = [
        lambda: heading(marked(6), chance.randint(2, 4)),
        lambda: paragraph(marked(20)),
        lambda: paragraph(marked(400)),
        lambda: m.ListBlock(items=[[paragraph(marked(15))] for _ in range(chance.randint(1, 9))]),
        any_chart,
        any_table,
        any_tiles,
    ]
    return [chance.choice(makers)() for _ in range(chance.randint(0, 9))]


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    return save(report(), folder), str(as_template(pptx.Presentation(), folder / "narrow.pptx"))


@pytest.mark.parametrize("seed", range(24))
def test_nothing_is_lost_and_nothing_overlaps(blank, seed, monkeypatch):
    (saved, narrow), marks = blank, []
    resolved = report(any_blocks(random.Random(seed), marks), ["en", "zh"][seed % 2])
    monkeypatch.setattr(type(saved), "report", property(lambda _: resolved))

    file, notes = written(saved, "pptx", **({"pptx": narrow} if seed % 3 else {}))

    deck = pptx.Presentation(file)
    shown = "".join("".join(slide.element.xpath("//a:t/text()")) for slide in deck.slides)
    assert (notes, [mark for mark in marks if mark not in shown]) == ([], [])
    for number, slide in enumerate(deck.slides, 1):
        boxes = [(s.left.pt, s.top.pt, s.left.pt + s.width.pt, s.top.pt + s.height.pt) for s in slide.shapes]
        assert all(0 <= box[1] < box[3] <= 540 and box[2] <= deck.slide_width.pt for box in boxes), number
        for a, b in combinations(boxes, 2):
            assert any(a[n + 2] <= b[n] + 1 or b[n + 2] <= a[n] + 1 for n in (0, 1)), number
