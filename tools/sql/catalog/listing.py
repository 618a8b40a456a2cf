"""Lists sources and their tables within the reply budget."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tools.core.caller import Reply
from tools.core.compact import clipped, json_size
from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.description import COMMENT_CHARS, Description, headline
from tools.sql.table import Table

RANKED_ITEMS = 15
_MOST_ITEMS = 2000
_SCHEMAS = 20
_FOR_NOTES, _FOR_KEYS = 120, 40  # bytes


@dataclass
class Listing:
    entry: Reply
    noun: str = ""
    """What it lists, table, endpoint or tool; empty for a source with none."""
    items: list[Any] = field(default_factory=list)
    """What to show, if there is room, in order of merit."""
    total: int = 0
    schemas: Counter[str] = field(default_factory=Counter)
    ranked: bool = False
    best: list[Description] = field(default_factory=list)
    """Its first tables."""
    matches_otherwise: bool = False
    """Whether the search fits the source's description, or its definitions."""
    defined: Callable[[int], Reply] | None = None
    """Gives the source's metrics and terms, within so many bytes."""

    def add_tables(self, catalog: Catalog, ranked: list[Table], dialect: str) -> None:
        self.noun = "table"
        chosen = self._chosen(catalog, ranked)
        self.items = [headline(table, dialect) for table in chosen]
        self.best = [Description(table, catalog, dialect) for table in chosen[:RANKED_ITEMS]]
        if not self.ranked:
            self.schemas = Counter(".".join(table.path[:-1]) for table in catalog.tables)

    def add_lines(self, noun: str, lines: list[str], search: str | None) -> None:
        """Each line is a name, and may go on with ` - ` and a description."""
        self.noun, self.total, self.items = noun, len(lines), lines[:_MOST_ITEMS]
        if search:
            as_tables = Catalog(Table((line,)) for line in lines)
            self.items = [table.name for table in self._chosen(as_tables, as_tables.index.ranked(search))]

    def _chosen(self, catalog: Catalog, ranked: list[Table]) -> list[Table]:
        self.total = len(catalog.tables)
        self.ranked = bool(ranked)
        if ranked and self.total > RANKED_ITEMS:
            return ranked[:RANKED_ITEMS]
        return ranked + [table for table in catalog.tables[:_MOST_ITEMS] if table not in ranked]

    def fill(self, room: int, briefly: bool) -> int:
        """Puts as many items in the entry as fit, and gives the bytes used."""
        items, added = self.items, {}
        # Definitions have what the tables leave, and may take up to half from the tables' details.
        names = json_size([item["name"] for item in items]) + 10 * len(items) if self.defined else 0
        share = max(room - json_size(items), min(room // 2, room - names), room // 4)
        defined = self.defined(share) if self.defined else {}
        room -= json_size(defined)
        for detail in ("row_estimate", "comment") if self.noun == "table" else ():
            if json_size(items) > room:
                items = [{key: fact for key, fact in table.items() if key != detail} for table in items]
        if self.noun == "tool" and (briefly or json_size(items) > room):
            items = [_briefly(line) for line in items]
        if json_size(items) > room and len(self.schemas) > 1:
            schemas = dict(self.schemas.most_common(_SCHEMAS))
            if json_size(schemas) < room // 2:
                added = {"schema_count": len(self.schemas), "schemas": schemas}
        used, kept = json_size(added), 0
        while kept < len(items) and used + (size := json_size(items[kept]) + 1) <= room:
            used, kept = used + size, kept + 1
        count = {f"{self.noun}_count": self.total} if kept < self.total else {}
        self.entry |= {f"{self.noun}s": items[:kept]} | count | added | defined
        return used + json_size(defined)


def _appetite(listing: Listing) -> tuple[bool, int]:
    return listing.defined is not None, json_size(listing.items)


def _briefly(line: str) -> str:
    name, dash, description = line.partition(" - ")
    return name + dash + clipped(description, COMMENT_CHARS)


def listed(listings: list[Listing], budget: int, searched: bool) -> Reply:
    """Gives up a source's details before any of its names, and a large source's before a small one's."""
    room = budget - _FOR_NOTES - sum(json_size(each.entry) + _FOR_KEYS for each in listings)
    lists = sorted((each for each in listings if each.noun), key=_appetite)
    for place, listing in enumerate(lists):
        room -= listing.fill(room // (len(lists) - place), briefly=len(listings) > 1 and not searched)
    notes = []
    if searched and lists and not any(each.ranked or each.matches_otherwise for each in lists):
        notes.append("Nothing matches the search. Try words in the language of the names.")
    if not searched and (partly := [each for each in lists if f"{each.noun}_count" in each.entry]):
        notes.append(
            f"Not all {partly[0].noun}s are shown. Set search to the question, or to part of a name."
        )
    return {"sources": [each.entry for each in listings]} | ({"notes": notes} if notes else {})
