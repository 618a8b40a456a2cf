import docx
import pytest
import typst
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tools.core.caller import Caller
from tools.sources.text import documents

CONFIG = "[sources.docs]\nkind = 'text'\npath = 'docs'"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "docs"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.md").write_text("# Start\nHello.\n\n## Returns\nA refund takes a week.", encoding="utf-8")
    return folder


async def test_each_kind_of_document_gives_passages_with_file_and_heading(open_service, folder):
    (folder / "sub/b.TXT").write_text("No refund, 退款 for sale goods.", encoding="utf-16")
    (folder / "c.html").write_text("<h1>Terms</h1><p>Ask for a refund by mail.</p>", encoding="utf-8")
    word = docx.Document()
    word.add_heading("Fees")
    word.add_table(1, 2).rows[0].cells[0].text = "Refund fee"
    word.save(folder / "d.docx")
    (folder / "e.pdf").write_bytes(typst.compile(b"Cover\n#pagebreak()\nThe refund desk is closed."))
    (folder / ".hidden.md").write_text("refund", encoding="utf-8")
    reply = await open_service(CONFIG).call("search_text", {"query": "refunds"})
    assert (reply["columns"], reply["complete"]) == (["file", "heading", "page", "text", "score"], True)
    assert sorted(row[:3] for row in reply["rows"]) == [
        ["a.md", "Returns", None],
        ["c.html", "Terms", None],
        ["d.docx", "Fees", None],
        ["e.pdf", None, 2],
        ["sub/b.TXT", None, None],
    ]


async def test_all_that_word_shows_is_read_once(open_service, folder):
    word = docx.Document()
    run = "<w:r><w:t>{}</w:t></w:r>".format
    content = (
        f"<w:p><w:ins>{run('inserted')}</w:ins><w:del><w:r><w:delText>deleted</w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('moved')}</w:moveFrom>"
        f"<w:r><w:pict><w:txbxContent><w:p>{run('boxed')}</w:p></w:txbxContent></w:pict></w:r></w:p>"
    )
    control = f"<w:sdt {nsdecls('w')}><w:sdtContent>{content}</w:sdtContent></w:sdt>"
    word.element.body.insert(0, parse_xml(control))
    cells = word.add_table(1, 3).rows[0].cells
    cells[0].merge(cells[1]).text = "merged"
    cells[2].add_table(1, 1).cell(0, 0).text = "nested"
    word.save(folder / "d.docx")
    reply = await open_service(CONFIG).call("search_text", {"query": "boxed"})
    assert reply["rows"][0][3] == "inserted | boxed\nmerged | nested"


async def test_a_chinese_word_is_found_across_a_pdfs_line_break(open_service, folder):
    (folder / "e.pdf").write_bytes(typst.compile("配送超过三十分钟可以申请退 \\ 款，请联系客服。".encode()))
    reply = await open_service(CONFIG).call("search_text", {"query": "退款"})
    assert [row[3] for row in reply["rows"]] == ["配送超过三十分钟可以申请退款，请联系客服。"]


async def test_a_damaged_file_is_named_and_the_rest_are_searched(open_service, folder):
    (folder / "bad.docx").write_bytes(b"not a zip")
    reply = await open_service(CONFIG).call("search_text", {"query": "refund"})
    assert (reply["matches"], reply["complete"]) == (1, False)
    assert "bad.docx: It is not a readable DOCX file." in reply["notes"][0]


async def test_only_changed_files_are_parsed_again(open_service, folder, monkeypatch):
    (folder / "old.md").write_text("refund", encoding="utf-8")
    service = open_service(CONFIG)
    await service.call("search_text", {"query": "refund"})
    parsed, parse = [], documents._document
    monkeypatch.setattr(documents, "_document", lambda path, _: parsed.append(path.name) or parse(path, _))
    (folder / "old.md").rename(folder / "new.md")
    reply = await service.call("search_text", {"query": "refund"})
    assert (sorted(row[0] for row in reply["rows"]), parsed) == (["a.md", "new.md"], ["new.md"])


async def test_a_link_out_of_the_folder_is_not_followed(open_service, folder, tmp_path):
    (tmp_path / "private.md").write_text("salary", encoding="utf-8")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    assert (await open_service(CONFIG).call("search_text", {"query": "salary"}))["matches"] == 0


@pytest.mark.parametrize(("reports", "author"), [("docs/out", None), ("docs/out", "hr"), ("docs", "hr")])
async def test_saved_reports_inside_the_folder_are_not_searched(open_service, folder, reports, author):
    service = open_service(f"reports = '{reports}'\n{CONFIG}")
    saved = await service.call("save_report", {"title": "Pay", "markdown": "A salary."}, Caller(author))
    assert saved["files"]["md"].startswith(str(folder))
    assert (await service.call("search_text", {"query": "salary"}, Caller("sales")))["matches"] == 0


async def test_a_text_file_that_opens_with_an_angle_bracket_is_not_taken_for_html(open_service, folder):
    (folder / "chat.txt").write_text("<mira> the parcel is lost\n<support> sorry", encoding="utf-8")
    reply = await open_service(CONFIG).call("search_text", {"query": "parcel"})
    assert [row[3] for row in reply["rows"]] == ["<mira> the parcel is lost\n<support> sorry"]
