"""A catalogue with what the definitions say of its tables."""

from collections.abc import Iterator
from dataclasses import replace

from tools.definitions.graph import is_query, table_for
from tools.definitions.model import Definitions, Notes
from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.references import Reference
from tools.sql.table import Table


def annotated(catalog: Catalog, definitions: Definitions) -> Catalog:
    """Descriptions and aliases are added to the comments, which are what is shown and searched."""
    if not (definitions.notes or definitions.datasets):
        return catalog
    kept = catalog.derived.get(Notes)
    if isinstance(kept, tuple) and kept[0] is definitions and isinstance(kept[1], Catalog):
        return kept[1]
    tables = {table: table for table in catalog.tables}
    for name, notes in (*definitions.notes.items(), *_of_dimensions(definitions)):
        if not is_query(name) and (table := table_for(name, catalog)):
            tables[table] = _with_notes(tables[table], notes)
    catalog.derived[Notes] = definitions, (made := Catalog(tables.values()))
    return made


def _of_dimensions(definitions: Definitions) -> Iterator[tuple[str, Notes]]:
    for dataset in definitions.datasets.values():
        said = {d.sql or d.name: _said(d.description, d.aliases) for d in dataset.dimensions.values()}
        yield dataset.source, Notes(columns=said)


def _said(description: str, aliases: tuple[str, ...]) -> str:
    return " ".join([*description.split(), *([f"({', '.join(aliases)})"] if aliases else [])])


def _with_notes(table: Table, notes: Notes) -> Table:
    def added(comment: str, more: str) -> str:
        return more if comment in more else comment if more in comment else f"{more} {comment}"

    said = {name.lower(): _said(text, ()) for name, text in notes.columns.items()}
    columns = [
        replace(each, comment=added(each.comment, said.get(each.name.lower(), ""))) for each in table.columns
    ]
    return replace(
        table, comment=added(table.comment, _said(notes.description, notes.aliases)), columns=columns
    )


def defined_joins(catalog: Catalog, definitions: Definitions) -> list[Reference]:
    def table(name: str) -> Table | None:
        source = dataset.source if (dataset := definitions.datasets.get(name.lower())) else name
        return None if is_query(source) else table_for(source, catalog)

    ends = ((table(join.source), table(join.target), join) for join in definitions.joins)
    return [Reference(many, join.columns, one, join.targets) for many, one, join in ends if many and one]
