"""The same texts, in every place that a report shows one, read back from every format."""

import io
import re
import zipfile
from xml.etree import ElementTree

import lxml.html
import pyarrow as pa
import pypdfium2
import pytest
from markdown_it import MarkdownIt

from tests.support.reports import chart, evidence, figure, paragraph, report, save, table
from tools.publish.formats import FORMATS
from tools.publish.render.html import mail_html
from tools.report import model as m

TEXTS = [
    "<script>alert(1)</script>",
    "{{r_7k2mq.revenue}} {% raw %}",
    "a | b \\| c",
    "![x](http://127.0.0.1/x.png)",
    '#panic("x") $y$ @z *w* // c',
    "=cmd()",
    "{=1+1}",
    "<r>&amp;</r>",
    "``` ]]> '\"",
]
ALL = " ".join(TEXTS)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    blocks = [
        m.Paragraph(runs=[figure(f"figure:{ALL}")]),
        paragraph("Control characters: \x00\x1b"),
        table([f"header:{ALL}"], [[f"cell:{text}"] for text in TEXTS]),
        chart("bar", TEXTS, {"=cmd()": [1.0] * len(TEXTS)}, title=f"chart:{ALL}", y_label=ALL, by_label=ALL),
    ]
    resolved = report(
        blocks,
        title=f"title:{ALL}",
        reason=f"reason:{ALL}",
        replay=m.Replay(
            notice="Written earlier.", changes=[m.Change(label=f"change:{ALL}", old="1", new="2")]
        ),
        evidence=[evidence(query=f"query:{ALL}")],
    )
    return save(resolved, tmp_path_factory.mktemp("reports"), list(FORMATS), pa.table({"=cmd()": TEXTS}))


def parts(file):
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.endswith(".xml"):
                yield ElementTree.fromstring(archive.read(name))
            elif name.endswith(".xlsx"):
                yield from parts(io.BytesIO(archive.read(name)))


def page_of(saved, name):
    if name == "mail":
        return lxml.html.fromstring(mail_html(saved.report))
    source = saved.files[name].read_text(encoding="utf-8")
    return lxml.html.fromstring(MarkdownIt().enable("table").render(source) if name == "md" else source)


def text_of(saved, name):
    if name == "pdf":
        return "".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(saved.files[name])
        )
    if name in ("md", "html", "mail"):
        return page_of(saved, name).text_content()
    return "".join(text.text or "" for part in parts(saved.files[name]) for text in part.findall(".//{*}t"))


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("name", [*FORMATS, "mail"])
def test_every_text_shows_as_written_with_the_banner(saved, name):
    expected = [
        "Based on 4 of 5 sources",
        "Written earlier.",
        *(f"{place}:{ALL}" for place in ("title", "reason", "query")),
    ]
    if name == "xlsx":
        expected.append(ALL)
    else:
        expected += [f"{place}:{ALL}" for place in ("figure", "header", "chart", "change")]
        expected += [f"cell:{text}" for text in TEXTS]

    shown = squeezed(text_of(saved, name))

    assert [text for text in expected if squeezed(text) not in shown] == []


@pytest.mark.parametrize(
    ("name", "images"), [("md", ["charts/chart-1.svg"]), ("html", []), ("mail", ["cid:chart-1"])]
)
def test_no_text_becomes_a_script_or_an_image(saved, name, images):
    page = page_of(saved, name)

    scripts = ["function enliven" in script.text for script in page.xpath("//script")]
    assert (scripts, page.xpath("//@src")) == ([True] * (name == "html"), images)


@pytest.mark.parametrize("name", ["xlsx", "pptx"])
def test_no_text_becomes_a_formula_even_in_a_charts_own_workbook(saved, name):
    cells = [cell for part in parts(saved.files[name]) for cell in part.findall(".//{*}sheetData//{*}c")]

    assert len(cells) > len(TEXTS)
    assert [cell for cell in cells if cell.find("{*}f") is not None] == []
