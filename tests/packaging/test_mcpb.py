"""The packed bundle, started with the variables that the packer's own library works out from its settings."""

import hashlib
import json
import os
import re
import sqlite3
import subprocess
import sys
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.environment import ROOT, program
from tests.support.stdio import call

URL = "https://downloads.example/sourcebrief.mcpb"
AS_THE_HOST_DOES = """
const [library, manifest, userConfig] = process.argv.slice(1).map(JSON.parse);
const { getMcpConfigForManifest } = await import(library);
const options = { manifest, userConfig, extensionPath: ".", systemDirs: {}, pathSeparator: "/" };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    program("mcpb")
    folder = tmp_path_factory.mktemp("bundle")
    build = [sys.executable, ROOT / "packaging/mcpb/build.py", folder / "sourcebrief.mcpb"]
    subprocess.run([*build, "--registry", "example.downloads", URL], check=True, capture_output=True)
    with zipfile.ZipFile(folder / "sourcebrief.mcpb") as archive:
        archive.extractall(folder / "unpacked")
    return folder / "unpacked"


@pytest.fixture
def start(unpacked):
    """With our Python in place of the one that the host's uv would install."""

    def started(**settings):
        manifest = json.loads((unpacked / "manifest.json").read_bytes())
        library = (Path(program("mcpb")).resolve().parents[1] / "shared/config.js").as_uri()
        given = map(json.dumps, (library, manifest, settings))
        launch = json.loads(
            subprocess.check_output(["node", "--input-type=module", "-e", AS_THE_HOST_DOES, *given])
        )
        env = os.environ | launch["env"] | {"PATH": os.defpath}
        return Client(
            StdioServerParameters(command=sys.executable, args=launch["args"][-1:], cwd=unpacked, env=env)
        )

    return started


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*.*"))
    return {file for file in files if not any(part.startswith((".", "__pycache__")) for part in file.parts)}


def test_it_holds_the_server_and_asks_for_no_dev_tool_or_model_client(unpacked):
    project = tomllib.loads((unpacked / "pyproject.toml").read_text(encoding="utf-8"))
    about = project["project"]
    assert json.loads((unpacked / "manifest.json").read_bytes())["version"] == about["version"]
    needed = {re.match(r"[\w-]+", each)[0] for each in about["dependencies"]}
    assert needed & {"typst", "python-pptx", "openai", "pydantic-ai-slim"} == {"typst", "python-pptx"}
    assert "dependency-groups" not in project
    assert "sqlserver" in about["optional-dependencies"]  # the hint for a missing extra is made from these
    for part in ("tools", "mcp_server", "examples"):
        assert files_in(unpacked / part) == files_in(ROOT / part)


def test_the_registrys_entry_names_the_publisher_and_this_very_file(unpacked):
    entry = json.loads(unpacked.with_name("server.json").read_bytes())
    digest = hashlib.sha256(unpacked.with_name("sourcebrief.mcpb").read_bytes()).hexdigest()
    assert entry["name"] == "example.downloads/sourcebrief"
    assert entry["version"] == json.loads((unpacked / "manifest.json").read_bytes())["version"]
    assert [(each["identifier"], each["fileSha256"]) for each in entry["packages"]] == [(URL, digest)]


async def test_from_no_config_to_a_first_report(start, tmp_path):
    async with start() as host:
        assert [tool.name for tool in (await host.list_tools()).tools] == ["list_tables"]
        hint = (await call(host, "list_tables"))["error"]["hint"]
    assert "Settings > Extensions > Sourcebrief" in hint
    assert "quit this app" in hint

    (folder := tmp_path / "销售 exports").mkdir()
    (folder / "sales.csv").write_text("shop,amount\nLeeds,120\nYork,45\n")
    with closing(sqlite3.connect(tmp_path / "stock.db")) as database:
        database.execute("CREATE TABLE stock AS SELECT 7 AS units")
    async with start(folder=str(folder), file=str(tmp_path / "stock.db")) as host:
        assert {"sql_query", "save_report"} <= {tool.name for tool in (await host.list_tools()).tools}
        sold = await call(host, "sql_query", source="folder", query="SELECT sum(amount) AS n FROM sales")
        left = await call(host, "sql_query", source="file", query="SELECT units FROM stock")
        text = f"We sold {{{{{sold['result']}.n}}}}, and have {{{{{left['result']}.units}}}} left."
        saved = await call(host, "save_report", title="Sales", markdown=text)
    assert "We sold 165, and have 7 left." in saved["text"]
    assert Path(saved["files"]["html"]).is_relative_to(tmp_path / "documents/Sourcebrief")


async def test_a_config_of_ones_own_is_served_and_left_as_it_is(start, write_config):
    config = write_config(text := '[sources.folder]\nkind = "files"\npath = "."')
    async with start(config=str(config)) as host:
        assert [each["name"] for each in (await call(host, "list_tables"))["sources"]] == ["folder"]
    assert config.read_text() == text


async def test_a_mistyped_database_url_is_mended_in_the_settings_and_its_password_is_not_shown(start):
    async with start(database="Server=db;Password=hunter22") as host:
        reply = await call(host, "list_tables")
    assert "Settings > Extensions" in reply["notes"][0]
    assert "hunter22" not in str(reply)
