"""All the tables of one source, and finding one by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from tools.sql.table import Table

if TYPE_CHECKING:
    from tools.sql.catalog.references import Reference
    from tools.sql.catalog.search import TableIndex

_PART = re.compile(r'"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^.]+)')


def parts_of(name: str) -> list[str]:
    """Of a dotted name, without their quotes."""
    return [m[m.lastindex or 0].replace('""', '"') for m in _PART.finditer(name.strip())]


class Catalog:
    def __init__(self, tables: Iterable[Table]) -> None:
        self.tables = sorted(tables, key=lambda table: (table.qualified, table.name.lower()))
        self._by_name: dict[str, list[Table]] = defaultdict(list)
        for table in self.tables:
            self._by_name[table.path[-1].lower()].append(table)
        self._suggested: dict[tuple[str, ...], list[Reference]] = {}
        self.derived: dict[object, object] = {}
        """What others have worked out from it, and that lasts as long as it does."""

    @cached_property
    def index(self) -> "TableIndex":
        from tools.sql.catalog.search import TableIndex

        return TableIndex(self.tables)

    def suggested(self, schema: tuple[str, ...]) -> "list[Reference]":
        """The joins that names suggest, in one schema."""
        from tools.sql.catalog.references import suggested

        if schema not in self._suggested:
            self._suggested[schema] = suggested([table for table in self.tables if table.path[:-1] == schema])
        return self._suggested[schema]

    def called(self, name: str) -> list[Table]:
        """The tables of this name in any schema and letter case."""
        return self._by_name.get(name.lower(), [])

    def find(self, parts: Sequence[str]) -> Table | None:
        """The table that a query means by this name, but for letter case."""
        if not parts:
            return None
        wanted = [part.lower() for part in reversed(parts)]
        fitting = [
            table
            for table in self.called(parts[-1])
            if (len(parts) > 1 or not table.qualified)
            and all(a.lower() == b for a, b in zip(reversed(table.path), wanted, strict=False))
        ]
        return min(fitting, key=lambda table: table.path[-1] != parts[-1], default=None)

    def find_typed(self, name: str) -> Table | None:
        """The table that a model means: quoted or not, and with no schema if only one has it."""
        parts = parts_of(name)
        if table := self.find([name]) or self.find(parts):
            return table
        anywhere = self.called(parts[0]) if len(parts) == 1 else []
        if len(anywhere) == 1:
            return anywhere[0]
        return next((table for table in self.tables if table.name == name), None)
