"""What is known of a table, in the same shape for every engine."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

_NUMBER = re.compile(r"u?(tiny|small|medium|big|huge)?int(?!erval)|num|dec|real|float|double|money")
_ORDERED = re.compile(rf"{_NUMBER.pattern}|interval|date|time|year")
_LABEL = re.compile(r"'((?:[^']|'')*)'")
_SHORTER = {
    "character varying": "varchar",
    " without time zone": "",
    "timestamp with time zone": "timestamptz",
}


@lru_cache(maxsize=1024)
def _short_type(declared: str) -> str:
    # An enum's labels keep their letter case.
    short = declared if "'" in declared else declared.lower()
    for long, same in _SHORTER.items():
        short = short.replace(long, same)
    return short


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    comment: str = ""

    @classmethod
    def declared(cls, name: str, type_: str | None, comment: str | None = None) -> "Column":
        return cls(name, _short_type(type_ or ""), comment or "")

    @property
    def labels(self) -> list[str]:
        """All that an enum may hold, whether or not any row does."""
        found = _LABEL.findall(self.type) if self.type.lower().startswith("enum") else []
        return [label.replace("''", "'") for label in found]

    @property
    def is_number(self) -> bool:
        return bool(_NUMBER.match(self.type))

    @property
    def is_ordered(self) -> bool:
        """Whether it holds numbers or times, which a range describes better than a list."""
        return bool(_ORDERED.match(self.type))


@dataclass(frozen=True, slots=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: tuple[str, ...]
    """The path of the table referred to."""
    targets: tuple[str, ...]
    """Empty where the key refers to that table's primary key without naming it."""


@dataclass(eq=False, slots=True)
class Table:
    path: tuple[str, ...]
    """Catalog, schema and name, as far as the engine has them."""
    qualified: bool = False
    """Whether a query has to give the whole path."""
    view: bool = False
    row_estimate: int | None = None
    comment: str = ""
    columns: list[Column] = field(default_factory=list)
    primary_key: tuple[str, ...] = ()
    unique_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    row_policies: str | None = None
    """Their names, where row security limits what this account sees. Empty if none lets any row through."""

    @property
    def parts(self) -> tuple[str, ...]:
        """As much of the path as a query needs."""
        return self.path if self.qualified else self.path[-1:]

    @property
    def name(self) -> str:
        return ".".join(self.parts)

    @property
    def row_security(self) -> str | None:
        """In words, where it applies."""
        if self.row_policies:
            return f"this account sees only the rows that policy {self.row_policies} allows"
        return None if self.row_policies is None else "no policy lets this account see any row"

    def column(self, name: str) -> Column | None:
        """The column of this name, in another letter case only if none has this one."""
        alike = (column for column in self.columns if column.name.lower() == name.lower())
        return min(alike, key=lambda column: column.name != name, default=None)
