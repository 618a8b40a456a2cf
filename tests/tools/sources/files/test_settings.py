import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tools.service.admin.checkup import check_up

BUDGET = "Budget;;\n;;\nLine;Plan;\n;H1;H2\n1.5;100;#\n2.5;200;50\nTotal;300;50\nx;y;z\n"


@pytest.fixture
def budget(files, tmp_path):
    (tmp_path / "budget.csv").write_text(BUDGET)
    return lambda settings: files(f'path = "budget.csv"\n[sources.sheets.tables.Budget]\n{settings}')


async def test_each_setting_replaces_a_guess(budget):
    ask = budget(
        'header = [3, 4]\nrange = "A3:C7"\nseparator = ";"\nmissing = ["#"]\ntotals = "keep"\n'
        'types = { line = "text", "Plan H1" = "float" }\nencoding = "ascii"\ndecimal = "."\ndates = "dmy"'
    )
    reply = await ask("FROM budget")
    assert (reply["columns"], reply.get("notes")) == (["Line", "Plan H1", "Plan H2"], None)
    assert reply["rows"] == [["1.5", 100.0, None], ["2.5", 200.0, 50], ["Total", 300.0, 50]]


@pytest.mark.parametrize(
    ("settings", "columns", "rows"),
    [
        ('header = false\nrange = "B5:B6"', ["column_1"], [[100], [200]]),
        ('header = 4\nrange = "B6:C6"', ["H1", "H2"], [[200, 50]]),
        ('range = "B4:B6"', ["H1"], [[100], [200]]),
        ('header = 4\nrange = "C:C"\ntypes = { H2 = "integer" }', ["H2"], [[None], [50], [50], [None]]),
    ],
)
async def test_a_header_and_a_range_work_alone_and_together(budget, settings, columns, rows):
    reply = await budget(settings)("FROM budget")
    assert (reply["columns"], reply["rows"]) == (columns, rows)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("header = 0", "row numbers from 1"),
        ("header = 2", "row 2, which is empty"),
        ('range = "C9:A1"', "top left to bottom right"),
        ('separator = ";;"', "one character"),
        ('types = { Lien = "text" }', "Did you mean Line?"),
        ('types = { Line = "date" }', "Line is set to be date"),
        ("heder = 3", "Did you mean header?"),
    ],
)
async def test_a_wrong_setting_is_named(budget, settings, cause):
    assert cause in str((await budget(settings)("FROM budget"))["error"])


async def test_settings_for_no_table_fail_the_check(files, tmp_path):
    (tmp_path / "budget.csv").write_text(BUDGET)
    ask = files('path = "budget.csv"\n[sources.sheets.tables.budgte]\nheader = 3')
    (finding,) = await check_up(ask.service, only="sheets")
    assert "Did you mean budget?" in str(finding.problem)


async def test_a_sheet_has_its_own_settings_in_its_own_coordinates(files, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx") as book:
        for name in ("Q1", "Q2"):
            book.add_worksheet(name).write_column("C3", ["code", "goal", "7"])
    ask = files('path = "plan.xlsx"\n[sources.sheets.tables.plan_Q2]\nrange = "C4:C5"')
    assert (await ask("SELECT goal FROM plan_Q2"))["rows"] == [[7]]
    assert (await ask("SELECT row, column_3 FROM plan_Q1__cells LIMIT 1"))["rows"] == [[3, "code"]]


async def test_missing_holds_for_a_parquet_file_with_no_other_setting(files, tmp_path):
    rock = pa.array(["-999", "chalk", "-999"], pa.large_string())
    wells = pa.table({"depth": [4, -999, 6], "rock": rock, "unused": pa.nulls(3), "tags": [[1], [], [2]]})
    pq.write_table(wells, tmp_path / "wells.parquet")
    ask = files('path = "wells.parquet"\n[sources.sheets.tables.wells]\nmissing = ["-999"]')
    assert (await ask("SELECT sum(depth), count(depth), count(rock) FROM wells"))["rows"] == [[10, 2, 1]]
