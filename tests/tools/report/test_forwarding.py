import re
import zipfile
from pathlib import Path

import pytest

from tests.support.desk import BY_NATION, Desk
from tests.support.http import Response
from tools.report.privacy import for_readers

SOURCES = """
[sources.gone]
kind = "sql"
url = "sqlite:///private/gone.db"
[sources.sheets]
kind = "files"
path = "private/sheets"
[sources.keyed]
kind = "api"
url = "{url}/"
headers = {{ Authorization = "Bearer hunter-header" }}
"""


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as package:
        return str([package.read(name) for name in package.namelist()])


async def test_a_forwarded_file_holds_no_unused_cell_secret_or_path(open_service, site, tmp_path):
    desk = Desk(open_service, site, tmp_path, more=SOURCES.format(url=site.url))
    site.routes["/stock"] = Response(status=403)
    for source in ("gone", "sheets"):
        assert "error" in await desk.call("sql_query", source=source, query="SELECT * FROM t")
    await desk.call("http_api", source="keyed", url="stock?private_token=hunter-1")
    keys = "hapikey=hunter-2&subscription-key=hunter-3&X-Amz-Signature=hunter-4&key=hunter-5-0123456789"
    prices = await desk.handle("http_api", source="keyed", url=f"prices?{keys}")
    sales = await desk.handle("sql_query", source="shop", query=BY_NATION)
    markdown = (
        f"{{{{{sales}.n[nation=PERU]}}}} at {{{{{prices}.price[nation=PERU]}}}}, "
        f"from [the API]({site.url}/prices?{keys}). {{{{table {sales} columns=nation,n limit=1}}}}"
    )
    reply = await desk.call("save_report", title="Review", markdown=markdown, formats=["docx", "pptx"])

    folder = Path(reply["files"]["md"]).parent
    # Whole numbers only: the same digits turn up by chance within a time or a name.
    private = re.compile(rf"hunter|{re.escape(tmp_path.name)}|O'Neil|(?<![\w.])(?:1,?234,?567|8,?123)(?!\w)")
    files = [path for path in folder.iterdir() if path.is_file()]
    assert len(files) == 8
    assert [(path.suffix, text) for path in files for text in private.findall(contents(path))] == []


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (r"No file at C:\Users\Li Wei\data\shop.db.", "No file at shop.db."),
        ("Cannot open '/home/li/my data/a.csv': denied", "Cannot open 'a.csv': denied"),
        ("http://[::1]/v1/a and https://a.example/v1/b: I/O error", None),
    ],
)
def test_a_message_keeps_its_addresses_and_loses_its_folders(message, shown):
    assert for_readers(message) == (shown or message)
