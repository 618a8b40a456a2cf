"""Describes tables within the reply budget."""

from dataclasses import dataclass, field

from tools.core.caller import Reply
from tools.core.compact import clipped, json_size
from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.names import as_typed
from tools.sql.catalog.samples import SAMPLE_ROWS, Sample
from tools.sql.table import ForeignKey, Table

COMMENT_CHARS = 120
_FOR_NOTES = 250
_QUOTED_EXAMPLES = 3


@dataclass(frozen=True)
class _Detail:
    rows: int
    values: bool
    comment_chars: int


_DETAILS = (
    _Detail(SAMPLE_ROWS, True, 1000),
    _Detail(1, True, 200),
    _Detail(1, False, 60),
    _Detail(0, False, 60),
    _Detail(0, False, 0),
)


def headline(table: Table, dialect: str, comment_chars: int | None = None) -> Reply:
    """A table's name and the little that is said of it everywhere. A list has a comment's first paragraph."""
    comment = table.comment if comment_chars else table.comment.partition("\n\n")[0]
    typed = as_typed(table.parts, dialect)
    facts = {
        "name": table.name,
        "sql": typed if typed != table.name else None,
        "view": table.view or None,
        "row_estimate": table.row_estimate,
        "comment": clipped(comment.strip(), comment_chars or COMMENT_CHARS) or None,
    }
    return {key: fact for key, fact in facts.items() if fact is not None}


@dataclass
class Description:
    table: Table
    catalog: Catalog
    dialect: str
    sample: Sample = field(default_factory=Sample)

    def entry(self, detail: _Detail, width: int | None = None) -> Reply:
        table, chars = self.table, detail.comment_chars
        columns = table.columns[:width]
        values = self.sample.values if detail.values else {}
        optional = {
            "column_count": len(table.columns) if len(columns) < len(table.columns) else None,
            "row_security": table.row_security,
            "primary_key": list(table.primary_key),
            "foreign_keys": [self._reference(key) for key in table.foreign_keys[:width]],
            "comments": {c.name: clipped(c.comment, chars) for c in columns if c.comment and chars},
            "values": values,
            "values_from": "a sample" if values and self.sample.partial else None,
        }
        return (
            headline(table, self.dialect, max(chars, 60))
            | {"columns": [c.name for c in columns], "types": [c.type for c in columns]}
            | {key: fact for key, fact in optional.items() if fact}
            | {"rows": self.sample.rows[: detail.rows]}
        )

    def _reference(self, key: ForeignKey) -> str:
        target = self.catalog.find(key.table)
        columns = key.targets or (target.primary_key if target else ())
        name = target.name if target else ".".join(key.table)
        return f"{', '.join(key.columns)} -> {name}({', '.join(columns)})"


def described(descriptions: list[Description], notes: list[str], budget: int) -> Reply:
    """Gives up samples, then comments, then whole tables, and last a very wide table's columns."""
    notes = notes + [
        f"No sample of {each.table.name}: {clipped(each.sample.failure, 100)}"
        for each in descriptions
        if each.sample.failure
    ]
    written = ((c.name, as_typed([c.name], d.dialect)) for d in descriptions for c in d.table.columns)
    if quoted := list(dict.fromkeys(typed for name, typed in written if typed != name)):
        notes.append(f"Quote column names such as {', '.join(quoted[:_QUOTED_EXAMPLES])}.")
    room = budget - _FOR_NOTES - json_size(notes)
    for detail in _DETAILS:
        entries = [each.entry(detail) for each in descriptions]
        if json_size(entries) <= room:
            break
    if detail is not _DETAILS[0]:
        notes.append("Samples or comments were shortened to fit; fewer tables get more.")
    while len(entries) > 1 and json_size(entries) > room:
        entries.pop()
    if left := descriptions[len(entries) :]:
        notes.append(f"Ask again for the last {len(left)}, from {left[0].table.name} on.")
    width = len(descriptions[0].table.columns)
    while width > 1 and (size := json_size(entries)) > room:
        width = max(1, min(width - 1, width * room // size))
        entries = [descriptions[0].entry(detail, width)]
    if "column_count" in entries[0]:
        notes.append(f"Showing the first {width} columns; the engine's own catalogue has the rest.")
    return {"tables": entries} | ({"notes": notes} if notes else {})
