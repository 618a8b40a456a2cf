import bz2
import gzip
import lzma
import zipfile
from datetime import date, datetime

import pyarrow as pa
import pytest
import xlsxwriter

from tools.core.problem import Problem
from tools.readers.tabular import delimited, formats
from tools.readers.tabular.read import read_file
from tools.results.values import plain_rows


def read(path):
    return {name: [s.table.column_names, *plain_rows(s.table)] for name, s in read_file(path).items()}


def test_a_workbook_reads_as_excel_shows_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        sheet = book.add_worksheet("销售")
        sheet.merge_range("B2:F2", "Sales")
        sheet.write_row("B4", ["region", "code", "day", "rate", "typed"])
        sheet.merge_range("B5:B6", "North")
        sheet.write_row("C5", ["007", date(2024, 2, 1), 1.234, "1,5"])
        sheet.write_row("C6", ["010", datetime(2024, 2, 2, 9, 30), 0.1 + 0.2, "2,5"])
        sheet.write_formula("E7", "=1/0", None, "#DIV/0!")
        sheet.write_row("B7", ["South", "011"])
        book.add_worksheet("Blank")
        book.add_worksheet("About").write("A1", "Exported from the till")
        book.add_worksheet("Ids").write_column("A1", ["id", 123456789012345])
    assert read(tmp_path / "book.xlsx") == {
        "销售": [
            ["region", "code", "day", "rate", "typed"],
            ["North", "007", "2024-02-01 00:00:00", "1.234", "1.5"],
            ["North", "010", "2024-02-02 09:30:00", "0.300", "2.5"],
            ["South", "011", None, None, None],
        ],
        "Ids": [["id"], [123456789012345]],
    }


@pytest.mark.parametrize(
    "text",
    [
        '[{"id": 1, "owner": {"login": "a"}, "price": 0.10}, {"id": 2, "price": 7}]',
        '{"data": {"items": [{"id": 1, "owner": {"login": "a"}, "price": 0.10}, {"id": 2, "price": 7}]}}',
        '{"id": 1, "owner": {"login": "a"}, "price": "0.10"}\r\n\r\n{"id": 2, "price": 7}\r\n',
        '{"id": [1, 2], "owner_login": ["a", null], "price": [0.10, 7]}',
    ],
)
def test_json_in_its_usual_shapes_is_one_table(tmp_path, text):
    (tmp_path / "a.json").write_text(text, encoding="utf-8-sig")
    assert read(tmp_path / "a.json") == {
        "a": [["id", "owner_login", "price"], [1, "a", "0.10"], [2, None, "7.00"]]
    }


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", b'[{"a": 1},', "not valid JSON"),
        ("a.json", b"[]", "no records"),
        ("a.jsonl", b'{"a": 1}\n{"a"\n', "Line 2"),
        ("a.xlsx", b"oops", "does not open as a workbook"),
        ("a.parquet", b"PAR1 cut short", "[Pp]arquet"),
        ("a.csv.gz", gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-12], "[Tt]runcated"),
        ("a.xls", b"<html><table></table>", "a web page"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_an_outage_that_names_it(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(Problem, match=f"Cannot read {name}.*{cause}") as raised:
        read_file(tmp_path / name)
    assert raised.value.kind == "unavailable"


def test_a_file_past_a_stated_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(5_000_000_001)
    (tmp_path / "wide.csv").write_text("a," * 20_000)
    (tmp_path / "deep.json").write_text("[" * 100_000)
    for name, cause in (("big.json", "5,000 MB"), ("wide.csv", "16,384 columns"), ("deep.json", "nested")):
        with pytest.raises(Problem, match=cause) as raised:
            read_file(tmp_path / name)
        assert raised.value.kind == "refused"


def test_a_number_formatted_with_leading_zeros_keeps_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Blank")
        sheet = book.add_worksheet()
        sheet.write_row("AA3", ["zip", "price"])
        sheet.write_column("AA4", [2134, 90210], book.add_format({"num_format": "00000"}))
        sheet.write_column("AB4", [7, 8], book.add_format({"num_format": "0.000"}))
    assert read(tmp_path / "a.xlsx") == {"a": [["zip", "price"], ["02134", 7], ["90210", 8]]}


def test_a_formula_that_was_never_calculated_is_pointed_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["n", "twice"])
        sheet.write("A2", 1)
        sheet.write_formula("B2", "=A2*2", None, "")
    assert "open and save" in read_file(tmp_path / "a.xlsx")["a"].doubts[0].note


def test_an_opendocument_sheet_is_read(tmp_path):
    cell = '<table:table-row><table:table-cell office:value-type="{}" {}/></table:table-row>'
    rows = cell.format("string", 'office:string-value="n"') + cell.format("float", 'office:value="1.5"')
    with zipfile.ZipFile(tmp_path / "a.xls", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="One">{rows}</table:table>')
    assert read(tmp_path / "a.xls") == {"a": [["n"], ["1.5"]]}


def test_a_zero_that_stands_for_no_result_is_null(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["n", "guess", "less"])
        for row, number in ((2, 1), (3, 4)):
            sheet.write_row(f"A{row}", [number, f"=A{row}*5"])
            sheet.write_formula(f"C{row}", f"=A{row}-1", None, number - 1)
        sheet.write_row("A4", ["Total", "=SUM(B2:B3)"])
    sheet = read_file(tmp_path / "a.xlsx")["a"]
    assert plain_rows(sheet.table) == [[1, None, 0], [4, None, 3]]
    assert [doubt.columns for doubt in sheet.doubts] == [("guess",)]


def test_a_merged_heading_joins_the_names_below_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "Shop")
        sheet.merge_range("B1:C1", "Nov 2026")
        sheet.write_row("B2", ["Revenue", "Units", "Staff"])
        sheet.write_row("A3", ["York", 90, 3, 2])
    assert read(tmp_path / "a.xlsx") == {
        "a": [["Shop", "Nov 2026 Revenue", "Nov 2026 Units", "Staff"], ["York", 90, 3, 2]]
    }


@pytest.mark.parametrize("stray", ["x", 5])
def test_a_stray_cell_far_away_costs_nothing(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["shop", "n"])
        sheet.write_row("B3", ["York", 4])
        sheet.write("XFD1048576", stray)
    assert read(tmp_path / "a.xlsx") == {"a": [["shop", "n"], ["York", 4]]}


def test_a_long_column_of_a_workbook_is_spelt_as_a_short_one_is(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "rate", "sum", "id"])
        for row in range(1, 301):
            sheet.write_row(row, 0, [date(2026, 1, 2), 1.125, 0.1 + 0.2, 123456789012345])
    assert read(tmp_path / "a.xlsx")["a"][1:] == [["2026-01-02", "1.125", "0.3", 123456789012345]] * 300


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.csv.gz", gzip.compress),
        ("a.csv.bz2", bz2.compress),
        ("a.csv.xz", lzma.compress),
        ("a.csv.zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("a.csv", gzip.compress),
        ("a.xls", bytes),
        ("a.json", bytes),
    ],
)
def test_a_file_is_known_by_its_content(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(b"shop,n\nYork,4\n"))
    assert read(tmp_path / name) == {"a": [["shop", "n"], ["York", 4]]}


def test_each_file_in_an_archive_is_a_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in {
            "x/may.csv": "n\n1",
            "june.json": '[{"n": 2}]',
            "__MACOSX/x.csv": "",
            "a.txt": "",
        }.items():
            archive.writestr(name, text)
    assert read(tmp_path / "a.zip") == {"may": [["n"], [1]], "june": [["n"], [2]]}


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 10**6)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1\n" * 10**6))
    with pytest.raises(Problem, match="unpacks to over"):
        read_file(tmp_path / "a.csv.gz")


def test_a_file_rewritten_while_it_is_read_gives_one_version(tmp_path, monkeypatch):
    path, split = tmp_path / "a.csv", delimited.whole_lines
    path.write_text("v,n\n" + "old,1\n" * 900_000)

    def rewriting(chunks):
        for number, piece in enumerate(split(chunks)):
            if number == 1 and b"old" in piece:
                path.write_text("v,n\n" + "new,2\n" * 900_000)
            yield piece

    monkeypatch.setattr(delimited, "whole_lines", rewriting)
    assert read_file(path)["a"].table["v"].unique().to_pylist() == ["new"]


@pytest.mark.parametrize(
    ("text", "encoding", "doubts"),
    [
        ("Город;Сумма\nКазань;5\nСамара;7\nНовгород;9", "cp1251", ["guessed_encoding"]),
        ("商品,数量\nりんご,1\nみかん,2", "cp932", []),
        ("城市,銷量\n臺北,1\n高雄,2", "big5", []),
    ],
)
def test_an_older_encoding_is_read_and_a_weak_guess_is_a_warning(tmp_path, text, encoding, doubts):
    (tmp_path / "a.csv").write_text(text, encoding=encoding)
    sheet = read_file(tmp_path / "a.csv")["a"]
    assert sheet.table[0][0].as_py() in text.splitlines()[1]
    assert [doubt.kind for doubt in sheet.doubts] == doubts


def test_a_table_far_down_a_sheet_has_its_own_cells_formats(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for top, name, code in ((10, "price", "[$€-407]0.00"), (30, "margin", "0%")):
            sheet.write_column(top, 0, ["item", "tea", "cake"])
            sheet.write(top, 1, name)
            sheet.write_column(top + 1, 1, [0.25, 0.5], book.add_format({"num_format": code}))
    sheets = read_file(tmp_path / "book.xlsx").values()
    assert [sheet.formats for sheet in sheets] == [{"price": "EUR"}, {"margin": "percent"}]
