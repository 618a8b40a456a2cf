"""A recipe's parameters: their types, defaults and values for one run."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, Literal

from pydantic import model_validator

from tools.core.dates import read_date
from tools.core.names import suggest
from tools.core.problem import Problem
from tools.core.settings import Settings

Value = str | bool | int | float | date
Kind = Literal["text", "integer", "number", "boolean", "date"]

_KINDS: dict[type, Kind] = {bool: "boolean", int: "integer", float: "number", date: "date"}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date such as 2026-03-01, yesterday, 7 days ago, last month or end of last month",
}


class Param(Settings):
    """Written as its default alone, or as a table. One with no default must be given."""

    type: Kind | None = None
    default: Value | None = None
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_default(cls, written: Any) -> Any:
        table = written if isinstance(written, dict) else {"default": written}
        if not isinstance(table.get("default", ""), Value):
            raise ValueError("a default is text, a number, true or false, or a date")
        return table

    @property
    def kind(self) -> Kind:
        if self.type is None and isinstance(self.default, str) and read_date(self.default, date.today()):
            return "date"
        return self.type or _KINDS.get(type(self.default), "text")


def values_for(params: Mapping[str, Param], given: Mapping[str, Any], today: date) -> dict[str, Value]:
    for name in given.keys() - params.keys():
        raise Problem.bad_request(
            f"The recipe has no parameter {name}.", suggest(name, params) or "It takes none."
        )
    values = {}
    for name, param in params.items():
        written = given.get(name, param.default)
        value = _typed(as_text(written), param.kind, today) if isinstance(written, Value) else None
        if value is None:
            problem = "has no value" if written is None else f"cannot be {str(written)[:60]!r}"
            raise Problem.bad_request(f"The parameter {name} {problem}.", f"Give {_WANTED[param.kind]}.")
        values[name] = value
    return values


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _typed(text: str, kind: Kind, today: date) -> Value | None:
    if kind == "text":
        return text
    if kind == "date":
        return read_date(text, today)
    if kind == "boolean":
        return _BOOLEANS.get(text.strip().lower())
    with suppress(ValueError):
        number = int(text.removesuffix(".0")) if kind == "integer" else float(text)
        if (kind == "number" and math.isfinite(number)) or abs(number) < 2**63:
            return number
    return None
