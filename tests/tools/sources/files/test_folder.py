import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tools.results.store import Store


@pytest.fixture
def exports(tmp_path):
    texts = {
        "sales-2026-01.csv": "shop,paid\nYork,1.5\nHull,2\nTotal,3.5\n",
        "sales-2026-02.csv": "Paid,Shop\n0.25,York\n",
        "sales-2026-03.csv": "shop,paid\n",
        "old/private.csv": "n\n1\n",
        "visits/year=2025/month=12/part-0.csv": "n\n1\n",
        "visits/year=2026/month=01/part-0.csv.gz": "n\n2\n",
        "visits/year=2026/month=01/_SUCCESS": "",
        "visits/year=2026/scratch/x.csv": "n\n99\n",
    }
    for name, text in texts.items():
        path = tmp_path / "exports" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return tmp_path / "exports"


async def test_partitions_are_one_table_and_other_subfolders_stay_unread(files, exports):
    ask = files('path = "exports"')
    reply = await ask("FROM visits")
    assert (reply["columns"], reply["rows"]) == (["n", "year", "month"], [[1, 2025, 12], [2, 2026, 1]])
    assert [row[0] for row in (await ask("SHOW TABLES"))["rows"]] == [
        *(f"sales-2026-0{month}" for month in (1, 2, 3)),
        "visits",
    ]


async def test_the_source_may_be_the_partitioned_folder_itself(files, tmp_path):
    table = pa.table({"n": [1, 2, 4], "land": ["a/b", None, "c"]})
    pq.write_to_dataset(table, tmp_path / "lake", partition_cols=["land"])
    ask = files('path = "lake"')
    assert (await ask("FROM lake ORDER BY n"))["rows"] == [[1, "a/b"], [2, None], [4, "c"]]
    assert (await ask("SELECT count(*) FROM lake"))["rows"] == [[3]]


@pytest.mark.parametrize(
    "settings", ['path = "exports/sales-*.csv"', 'path = "exports"\ntables.sales.files = "sales-*.csv"']
)
async def test_monthly_files_are_one_table_that_a_new_file_joins(files, exports, settings):
    ask = files(settings)
    assert (await ask("SELECT filename, sum(paid) FROM sales GROUP BY 1 ORDER BY 1"))["rows"] == [
        ["sales-2026-01.csv", "3.50"],
        ["sales-2026-02.csv", "0.25"],
    ]
    (exports / "sales-2026-04.csv").write_text("shop,paid\nYork,10\n")
    assert (await ask("SELECT sum(paid) FROM sales"))["rows"] == [["13.75"]]


async def test_a_renamed_column_is_a_warning_and_a_broken_month_is_an_outage(files, exports):
    ask = files('path = "exports/sales-*.csv"')
    (exports / "sales-2026-04.csv").write_text("shop,amount\nYork,10\n")
    assert "paid is not in 1 of the files" in str((await ask("SELECT sum(paid) FROM sales"))["notes"])
    (exports / "sales-2026-04.csv").write_text('shop,paid\n"York,10\n')
    assert "Cannot read sales-2026-04.csv" in (await ask("FROM sales"))["error"]["message"]


async def test_a_file_with_no_rows_does_not_take_the_currency_from_the_others(files, tmp_path):
    (tmp_path / "paid-1.csv").write_text("shop,paid\nYork,€5\n", encoding="utf-8")
    (tmp_path / "paid-2.csv").write_text("shop,paid\n")
    ask = files('path = "paid-*.csv"')
    handle = (await ask("SELECT paid FROM paid"))["result"]
    origin = Store(next(ask.service.home.rglob("results"))).get(handle).origin
    assert origin.meanings["paid"].format == "EUR"


async def test_each_files_suspected_total_is_doubted_under_its_own_label(files, tmp_path):
    for month, label in enumerate(["All stores", "Overall"]):
        (tmp_path / f"week-{month}.csv").write_text(f"store,amount\na,100\nb,200\nc,300\n{label},605\n")
    ask, total = files('path = "week-*.csv"'), "SELECT sum(amount) FROM week"
    assert "'All stores' is nearly the sum" in (await ask(f"{total} WHERE store <> 'Overall'"))["notes"][0]
    assert "notes" not in await ask(f"{total} WHERE store NOT IN ('Overall', 'All stores')")
