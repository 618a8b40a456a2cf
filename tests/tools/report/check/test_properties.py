"""Whatever is typed about whatever table, checking it ends, and changes no word."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tools.report.check.data.grid import Grid
from tools.report.check.data.passages import Passages
from tools.report.check.figures.binding import Source
from tools.report.check.language.periods import find_periods
from tools.report.check.marking import Checker
from tools.report.check.sections import Piece
from tools.report.grammar.template import Template
from tools.report.model import Text, plain

WORDS = """North South Total revenue growth 2025 2026 Q1 March rose fell flat from to by than and of the while
    higher largest second best total prior year respectively times 0 5 12.5% -3 $1,200 million , . ( ) : " “ ”
    华东 收入 比 高 最大 增长 至 分别为 ， 、 3万 上年 12月 第二""".split()  # noqa: SIM905
NAMES = [
    "region",
    "revenue",
    "growth",
    "year",
    "2025",
    "Q1 2026 (in thousands)",
    "revenue_before",
    "%",
    "收入",
    "月份",
]
CELLS = [None, "", 0, 5, -3, 12.5, 1200, 2025, 1e300, float("nan"), True, "North", "Total", "华东", "12.5%",
         "2026-03", "2025-03-01", "Sales rose 5%.", ["a"]]  # fmt: skip


@st.composite
def grids(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    kinds = [draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3)) for _ in names]
    rows = draw(st.lists(st.tuples(*map(st.sampled_from, kinds)), max_size=4))
    return Grid(1, names, rows, len(rows), draw(st.booleans()))


@settings(derandomize=True, max_examples=600, deadline=None)
@given(grids(), st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), min_size=1, max_size=3))
def test_checking_only_marks(grid, parts):
    runs = [Text(text=" ".join(words) + " ", bold=bool(n % 2)) for n, words in enumerate(parts)]
    text = plain(runs)
    source = Source(grid, Passages(1, [(text, "text", "", False)] * len(grid.prose), [], "a > 5", ""))
    Checker(1, lambda _: source, lambda *_: set(), {}, lambda _: (None, "")).mark([Piece(runs, {1})])
    assert plain(runs) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789-/., QFY'年月日第季度十二MarchJn"))
def test_periods_never_overlap(text):
    edges = [edge for start, end, _ in find_periods(text) for edge in (start, end)]
    assert edges == sorted(edges)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["{{if r.a}}", "{{if r.b}}", "{{else}}", "{{end}}", "x"]), max_size=9))
def test_a_text_is_taken_when_every_if_around_it_agrees(parts):
    template = Template("".join(parts), {})
    text = "".join(piece.prose for piece in template.chosen(lambda reference: "r.a" in reference))
    around, expected, is_sound = [], "", True
    for part in parts:
        if part.startswith("{{if"):
            around.append(["r.a" in part, False])
        elif part == "x":
            expected += "x" * all(value != is_else for value, is_else in around)
        elif not around or (part == "{{else}}" and around[-1][1]):
            is_sound = False
        elif part == "{{else}}":
            around[-1][1] = True
        else:
            around.pop()
    assert bool(template.faults) == (bool(around) or not is_sound)
    assert text == expected
