from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.reports import figure, paragraph, report, save, table, text
from tools.publish.render import md
from tools.publish.saved import SavedReport
from tools.report import model as m

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~$&#!-+=.:;1a 中，", "&amp;", "1. ", "---", "    ", "http://", "<b>"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
STYLES = {name: st.booleans() for name in ("bold", "italic", "strike", "code")}
RUNS = st.lists(
    st.builds(m.Text, text=TEXTS, **STYLES) | st.builds(figure, TEXTS, **STYLES), min_size=1, max_size=4
).filter(lambda runs: m.plain(runs).strip())


def written(*blocks):
    saved = SavedReport(None, None)
    vars(saved)["report"] = report(blocks, evidence=[])
    return md.render(saved).decode().split("\n\n", 3)[3].rstrip("\n")


def test_a_report_reads_as_plain_markdown_with_the_banner_on_top(tmp_path):
    blocks = [m.Paragraph(runs=[*text("net_revenue was "), figure()]), table(["a|b"], [["-1.5"]], ["right"])]

    lines = save(report(blocks, title="Sales"), tmp_path).files["md"].read_text(encoding="utf-8").splitlines()

    assert [line for line in lines if line][:13] == [
        "# Sales",
        "Created 2026-03-09 14:30 UTC+08:00",
        "> [!CAUTION]",
        "> **Based on 4 of 5 sources**",
        "> - 🔴 Missing: prices (No answer in 10 s)",
        "net_revenue was [8,123.40](#evidence-1)",
        "| a\\|b |",
        "| --: |",
        "| -1.5 |",
        "*[Source: shop \\[1\\]](#evidence-1)*",
        "## Sources",
        "### Evidence 1",
        "**shop** · Time: 2026-03-09 14:30 UTC+08:00 · Rows: 2",
    ]


def test_bold_holds_beside_chinese_punctuation():
    block = m.Paragraph(runs=[*text("结论：", bold=True), *text("增长")])

    assert PARSER.render(written(block)) == "<p><strong>结论：</strong>增长</p>\n"


def test_a_quotation_cannot_pass_for_the_banner():
    assert written(m.Quote(blocks=[paragraph("[!NOTE]")])) == "> \\[!NOTE\\]"


@settings(derandomize=True, deadline=None, max_examples=200)
@example([*text("\\", italic=True), *text("1. ", bold=True)], "paragraph")
@example(text("    indented"), "paragraph")
@example(text("a", code=True) * 2, "cell")
@example([*text("a"), *text(" b ", code=True)], "paragraph")
@example([m.Text(text=t, bold=True, italic=t != ".") for t in "!.!"], "paragraph")
@given(RUNS, st.sampled_from(["paragraph", "heading", "cell"]))
def test_any_text_in_any_style_reads_back_as_written(runs, place):
    block = {
        "paragraph": m.Paragraph(runs=runs),
        "heading": m.Heading(level=2, runs=runs),
        "cell": m.Table(header=[runs], align=["left"], rows=[]),
    }[place]

    [inline] = [token for token in PARSER.parse(written(block)) if token.type == "inline"]

    shown = "".join(child.content for child in inline.children if child.type in ("text", "code_inline"))
    assert shown.split() == m.plain(runs).split()
