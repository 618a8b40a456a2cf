"""The manual's examples, as they are written. Those that name a server are read, but connect to nothing."""

import json
import re
import sqlite3
import tomllib
from contextlib import closing
from pkgutil import resolve_name

import pytest

from mcp_server.http.access import Access
from tests.support.environment import ROOT
from tools.core.config import Config
from tools.delivery.kinds import open_channel
from tools.sources.registry import kind_named


def examples(page, language):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


CONFIGS = [
    pytest.param(text, id=page.stem)
    for page in sorted((ROOT / "docs").glob("*.md"))
    for text in examples(page.stem, "toml")
    if re.search(r"^\[(?:sources|channels)\.\w+\]", text, re.MULTILINE)
]
SHOP = """
CREATE TABLE products (id INTEGER PRIMARY KEY, category TEXT, price INT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, product_id INT, ordered_on DATE, market TEXT, channel TEXT,
    amount INT, status TEXT, shipped_on DATE, due_on DATE);
CREATE TABLE Invoice (BillingCountry TEXT, InvoiceDate DATE, Total REAL);
INSERT INTO products VALUES (1, 'Kettles', 30);
INSERT INTO orders (product_id, ordered_on, market, amount, status) VALUES
    (1, '2026-11-05', 'Japan', 60, 'paid'), (1, '2026-12-05', 'Japan', 90, 'paid'),
    (1, '2026-12-06', 'Japan', 30, 'cancelled'), (1, '2026-12-07', 'Peru', 30, 'paid');
INSERT INTO Invoice VALUES
    ('Chile', '2026-12-05', 12.5), ('Chile', '2026-10-05', 7), ('Brazil', '2026-12-05', 3);
"""


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(SHOP)
    return '[sources.shop]\nkind = "sql"\nurl = "sqlite:///shop.db"\n'


@pytest.mark.parametrize("text", CONFIGS)
def test_every_config_has_valid_settings(text, tmp_path, monkeypatch):
    for name in re.findall(r"\$\{(\w+)}", text):
        monkeypatch.setenv(name, "https://hooks.invalid/x?key=k" if name.endswith("HOOK") else "s" * 32)
    config = Config(tmp_path / "sourcebrief.toml", tomllib.loads(text))
    for name, table in config.sources.items():
        config.settings(resolve_name(kind_named(table["kind"], name).source).Settings, table, name)
    for name in config.channels:
        open_channel(config, name)


def test_the_teams_config_has_valid_settings(shop, write_config, monkeypatch):
    monkeypatch.setenv("FINANCE_TOKEN", "s" * 32)
    sheets = '[sources.sheets]\nkind = "files"\npath = "."\n'
    assert Access(Config.read(write_config(shop + sheets + examples("team", "toml")[0]))).provider


async def test_the_definitions_answer_the_call_beside_them(shop, open_service, tmp_path):
    config, definitions = examples("definitions", "toml")
    (tmp_path / "shop.toml").write_text(definitions, encoding="utf-8")
    service = open_service(config)
    (call,) = map(json.loads, examples("definitions", "json"))
    reply = await service.call("query_metrics", call | {"period": "2026-12"})
    (row,) = (dict(zip(reply["columns"], row, strict=True)) for row in reply["rows"])
    assert (row["category"], row["revenue"], row["revenue_before"]) == ("Kettles", 90, 60)
    assert "unusable" not in (await service.call("list_tables", {}))["sources"][0]


async def test_the_recipe_runs(shop, open_service, tmp_path):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/sales.toml").write_text(*examples("recipes", "toml"), encoding="utf-8")
    params = {"country": "Chile", "since": "2026-12-01"}
    reply = await open_service(shop).call("run_recipe", {"name": "sales", "params": params})
    assert reply["text"].startswith("Sales in Chile")
    assert "was 12.50." in reply["text"]
