"""The manual names every tool, command, option and setting, and its links lead somewhere."""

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
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
}
MANUAL = "\n".join(PAGES.values())
CODE = " ".join(re.findall(r"```.*?```|`[^`\n]+`", MANUAL, re.DOTALL))
COMMANDS = typer.main.get_command(build()).commands


def below(model):
    return [each for child in model.__subclasses__() for each in (child, *below(child))]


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


def test_every_page_is_in_the_readme_and_every_link_leads_to_a_file():
    for page, text in PAGES.items():
        assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[ROOT / "README.md"]
        for target in re.findall(
            r"\]\(([\w./-]+)(?:#[\w-]+)?\)", re.sub(r"```.*?```|`[^`\n]+`", "", text, flags=re.DOTALL)
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
