"""Changes one table of a TOML file, and keeps every comment and all other settings."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from tools.core.config import Table


def with_table(text: str, section: str, name: str, values: Table | str | None) -> str:
    """The text with `[section.name]` holding exactly `values` or, with None, without that table.

    Raises ValueError if the text is not TOML, or if no edit leaves the rest meaning what it did.
    """
    before = tomllib.loads(text)
    tables = before.pop(section, {})
    if tables.get(name) == values:
        return text
    wanted = {key: table for key, table in (tables | {name: values}).items() if table is not None}
    for edited in _edits(text.replace("\r\n", "\n"), section, name, values):
        with suppress(tomllib.TOMLDecodeError):
            after = tomllib.loads(edited)
            if after.pop(section, {}) == wanted and after == before:
                return edited.replace("\n", "\r\n") if "\r\n" in text else edited
    raise ValueError(f"{section} is written in a form that cannot be edited safely")


def _edits(text: str, section: str, name: str, values: Table | str | None) -> Iterator[str]:
    # As text first: tomlkit drops the next table's comment along with a table, and can put a new
    # table in the midst of dotted keys.
    if values is None:
        header = rf"""^\[{re.escape(section)}\.["']?{re.escape(name)}["']?[.\]].*\n?"""
        yield re.sub(rf"(?:^\n)?{header}(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\[#\s].*\n?)*", "", text, flags=re.M)
    else:
        inlined = (
            values if isinstance(values, str) else {key: _inline(value) for key, value in values.items()}
        )
        table = tomlkit.dumps({section: {name: inlined}})
        yield text + ("" if not text else "\n" if text.endswith("\n") else "\n\n") + table
    document: Any = tomlkit.parse(text)
    if values is None:
        del document[section][name]
    elif isinstance(values, str) or not isinstance(entry := document[section].get(name), dict):
        document[section][name] = _inline(values)
    else:
        for stale in [key for key in entry if key not in values]:
            del entry[stale]
        entry.update({key: _inline(value) for key, value in values.items() if entry.get(key) != value})
    yield tomlkit.dumps(document)


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
