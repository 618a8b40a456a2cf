"""A recipe's parameters: their types, defaults and values for one run."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any, Literal

from pydantic import model_validator

from tools.core.dates import read_date
from tools.core.names import suggest
from tools.core.period import SPELLINGS, TO_DATE, is_to_date, read_period
from tools.core.problem import Problem
from tools.core.settings import Settings

Value = str | bool | int | float | date
Kind = Literal["text", "integer", "number", "boolean", "date", "period"]

_KINDS: dict[type, Kind] = {bool: "boolean", int: "integer", float: "number", date: "date"}
_FAR_APART = (date(2400, 1, 1), date(2402, 1, 1))
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date such as 2026-03-01, yesterday, 7 days ago, last month or end of last month",
    "period": f"a period such as {SPELLINGS}",
}


class Param(Settings):
    """Written as its default alone, or as a table. One with no default must be given."""

    type: Kind | None = None
    default: Value | None = None
    description: str = ""
    same_as: str = ""
    """Another parameter. A value that is given for only one of the two is taken for both."""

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

    @property
    def written(self) -> str:
        return "" if self.default is None else as_text(self.default)

    @property
    def is_time(self) -> bool:
        return self.kind in ("date", "period")

    @property
    def is_relative(self) -> bool:
        """Whether its default moves with the calendar."""
        return self.is_time and len({typed(self.written, self.kind, day) for day in _FAR_APART}) > 1


def is_a_name(name: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d]\w{0,63}", name))


def values_for(params: Mapping[str, Param], given: Mapping[str, Any], today: date) -> dict[str, Value]:
    for name in given.keys() - params.keys():
        raise Problem.bad_request(
            f"The recipe has no parameter {name}.",
            f"{suggest(name, params) or 'It takes none.'} To add one, query with params and revise.",
        )
    values = {}
    for name, param in params.items():
        written = given.get(name, param.default)
        value = typed(as_text(written), param.kind, today) if isinstance(written, Value) else None
        if value is None:
            problem = "has no value" if written is None else f"cannot be {str(written)[:60]!r}"
            raise Problem.bad_request(f"The parameter {name} {problem}.", f"Give {_WANTED[param.kind]}.")
        values[name] = value
    return values


def typed_values(params: Mapping[str, Param], texts: Mapping[str, str]) -> dict[str, Value]:
    """Values that were kept as text."""
    values = {
        name: typed(text, params[name].kind, date.min) for name, text in texts.items() if name in params
    }
    return {name: value for name, value in values.items() if value is not None}


def as_text(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def typed(text: str, kind: Kind, today: date) -> Value | None:
    """A period stays text, with its days fixed."""
    if kind == "text":
        return text
    if kind == "date":
        return read_date(text, today)
    if kind == "period":
        try:
            return str(read_period(text, today)) + TO_DATE * is_to_date(text)
        except Problem:
            return None
    if kind == "boolean":
        return _BOOLEANS.get(text.strip().lower())
    with suppress(ValueError):
        number = int(text.removesuffix(".0")) if kind == "integer" else float(text)
        if (kind == "number" and math.isfinite(number)) or abs(number) < 2**63:
            return number
    return None
