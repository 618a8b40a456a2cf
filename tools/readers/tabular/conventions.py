"""What a file cannot say about itself."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
ColumnType = Literal["text", "number", "integer", "decimal", "float", "date", "timestamp", "boolean"]
TotalsRule = Literal["keep", "drop"]

_AREA = re.compile(r"([A-Z]{0,3})([1-9]\d{0,9})?:([A-Z]{0,3})([1-9]\d{0,9})?")


def known_encoding(name: str) -> str:
    """Its name as Python spells it."""
    try:
        "".encode(name)  # the codecs also include such as base64
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"{name} is not an encoding; use a name such as utf-8 or gbk") from None


def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


class Area(NamedTuple):
    """Counted from 0, without `bottom` and `right`. None runs to the end."""

    top: int = 0
    left: int = 0
    bottom: int | None = None
    right: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Area":
        """From `A3:H40`, `A3:H`, `A:H` or `3:40`."""
        if found := _AREA.fullmatch(text.upper().replace("$", "")):
            left, top, right, bottom = found.groups("")
            area = cls(
                int(top or 1) - 1,
                column_number(left or "A") - 1,
                int(bottom or 0) or None,
                column_number(right) or None,
            )
            if (area.bottom or area.top + 1) > area.top and (area.right or area.left + 1) > area.left:
                return area
        raise ValueError("write it from top left to bottom right, as A3:H40 or A3:H")


@dataclass(frozen=True)
class Conventions:
    """The user's word on how to read a file. None leaves it to the evidence."""

    encoding: str | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None
    separator: str | None = None
    header: tuple[int, ...] | None = None
    """Row numbers, counted from 1; empty for no header."""
    range: Area | None = None
    missing: tuple[str, ...] | None = None
    totals: TotalsRule | None = None
    types: Mapping[str, ColumnType] | None = None
    parts: Mapping[str, "Conventions"] = field(default_factory=dict)
    """For the file's several tables, by what follows `NAME_` in their names, in lower case."""

    def of(self, part: str) -> "Conventions":
        """For one sheet, list or stacked table. What it does not state is as for the whole."""
        part = part.lower()
        own = self.parts.get(part, UNSTATED)
        stated: dict[str, Any] = {
            f.name: value for f in fields(own) if (value := getattr(own, f.name)) is not None
        }
        inner = {k.removeprefix(f"{part}_"): v for k, v in self.parts.items() if k.startswith(f"{part}_")}
        return replace(replace(self, **stated), parts=inner)

    def type_of(self, column: str) -> ColumnType | None:
        return next(
            (kind for name, kind in (self.types or {}).items() if name.lower() == column.lower()), None
        )


UNSTATED = Conventions()
