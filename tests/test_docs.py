"""The manual names every tool, command, option and setting, and its links lead somewhere."""

import ast
import pkgutil
import re
import tomllib
from importlib import import_module

import pytest
import typer.main

import mcp_server
import tools
from mcp_server.cli import build
from tests.support.environment import ROOT
from tools.core.settings import Settings
from tools.handlers import TOOLS

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("README*.md"), *(ROOT / "docs").glob("*.md")]
}
MANUAL = "\n".join(PAGES.values())
IN_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
CODE = " ".join(IN_CODE.findall(MANUAL))
COMMANDS = typer.main.get_command(build()).commands


def below(model):
    return [each for child in model.__subclasses__() for each in (child, *below(child))]


def anchors(text):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_tool_and_argument_is_in_the_table_of_tools():
    for tool in TOOLS.values():
        arguments = [f"`{name}{'' if each.required else '?'}`" for name, each in tool.arguments.items()]
        assert f"| `{tool.name}` | {', '.join(arguments)} |" in PAGES[ROOT / "docs/tools.md"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    assert f"`sourcebrief {name}" in PAGES[ROOT / "docs/commands.md"]
    for command in getattr(COMMANDS[name], "commands", {name: COMMANDS[name]}).values():
        options = [option for each in command.params for option in each.opts if option.startswith("--")]
        assert "--config" in options
        assert [option for option in options if option not in CODE] == []


def test_every_setting_is_documented():
    for package in (tools, mcp_server):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
    keys = {field.alias or name for model in below(Settings) for name, field in model.model_fields.items()}
    assert len(keys) > 50
    assert {key for key in keys if not re.search(rf"\b{key}\b", CODE)} == {"page_tables"}  # written `tables`


def test_every_extra_is_documented():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert [extra for extra in extras if f"`{extra}`" not in PAGES[ROOT / "docs/commands.md"]] == []


def test_every_page_is_in_the_readme():
    unlisted = [page.name for page in PAGES if f"{page.name})" not in PAGES[ROOT / "README.md"]]
    assert unlisted == ["README.md"]


def test_every_link_leads_to_a_file_and_a_heading():
    changelog = ROOT / "CHANGELOG.md"
    for page, text in (PAGES | {changelog: changelog.read_text(encoding="utf-8")}).items():
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", IN_CODE.sub("", text)):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(PAGES[target]), f"{page.name} links to {name}#{anchor}"


def test_every_message_under_troubleshooting_is_one_of_ours():
    texts = [
        node.value
        for package in ("tools", "mcp_server")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    messages = re.findall(r"^\| `([^`]+)` \|", PAGES[ROOT / "docs/troubleshooting.md"], re.MULTILINE)
    assert len(messages) > 25
    parts = {part.strip() for message in messages for part in message.split("…")}
    assert {part for part in parts if not any(part in text for text in texts)} == set()
