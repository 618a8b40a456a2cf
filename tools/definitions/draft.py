"""Drafts a definitions file from a schema. All of it is a guess, for a person to correct."""

import re
from collections.abc import Iterator

import tomlkit

from tools.core.names import distinct
from tools.definitions.dates import is_time_type
from tools.definitions.own import FORMAT
from tools.sql.catalog.catalog import Catalog
from tools.sql.catalog.connections import Connections
from tools.sql.catalog.names import as_typed
from tools.sql.catalog.private import HIDDEN
from tools.sql.catalog.references import Reference, is_named_as_key
from tools.sql.catalog.samples import Sample, sample
from tools.sql.probe import Probe
from tools.sql.table import Column, Table

MAX_TABLES = 200
_DAY = re.compile(r"[12]\d{3}-\d\d-\d\d")
_QUANTITY = re.compile(r"(?i)quantity|qty|units|数量")
_PRICE = re.compile(r"(?i)price|单价")
_AMOUNT = re.compile(
    r"(?i)amount|total|revenue|sales|cost|profit|tax(?!_rate)|fee|spend|金额|收入|成本|销售额|利润"
)
_NOT_OF_THE_EVENT = re.compile(r"(?i)updat|modif|delet|birth|更新|修改")
_LABEL = re.compile(r"(?i)name|title|名")
_HEAD = """\
# Drafted from the schema of {source}. Every line is a guess: correct it, and delete what you do not use.
# Then run `sourcebrief check`. A metric also takes where, format, aliases and description.
format = {format}
"""


def drafted(probe: Probe, catalog: Catalog) -> str:
    tables = catalog.tables[:MAX_TABLES]
    references: dict[Reference, str] = {}
    samples = {}
    for table in tables:
        with probe.briefly():
            samples[table] = sample(table, probe)
        with probe.briefly():
            connections = Connections(catalog, probe)
            references |= {each: connections.worded(each) for each in connections.from_table(table)}
    joins = [
        f"  {_text(str(each))},  #{said.removeprefix(str(each))}"
        for each, said in references.items()
        if each.likeness
    ]
    parts = [
        _HEAD.format(source=probe.source.name, format=FORMAT)
        + "\n".join(["joins = [", *joins, "]\n"]) * bool(joins)
    ]
    metrics: list[tuple[str, dict[str, str]]] = []
    for table in tables:
        keys = {
            *table.primary_key,
            *(name for each in references if each.table is table for name in each.columns),
        }
        columns = [each for each in table.columns if each.name not in keys and not is_named_as_key(each)]
        is_referred_to = any(each.target is table for each in references)
        time = _time(table, samples[table])
        entry = {
            "time": time,
            "dimensions": list(_dimensions(table, columns, samples[table], is_referred_to)),
        }
        if entry := {key: value for key, value in entry.items() if value}:
            parts.append(tomlkit.dumps({"tables": {table.name: entry}}))
        metrics += _metrics(table, columns, probe.dialect, is_dated=bool(time))
    for name, (_, metric) in zip(distinct(name for name, _ in metrics), metrics, strict=True):
        parts.append(tomlkit.dumps({"metrics": {name: metric}}))
    parts.append('[terms]\n# "active customer" = "Ordered in the last 90 days"\n')
    if len(catalog.tables) > MAX_TABLES:
        parts.append(f"# Only the first {MAX_TABLES} of {len(catalog.tables)} tables were drafted.\n")
    return "\n".join(parts)


def _text(value: str) -> str:
    return tomlkit.string(value).as_string()


def _cells(table: Table, column: Column, taken: Sample) -> list[object]:
    return [row[table.columns.index(column)] for row in taken.rows]


def _is_dated(table: Table, column: Column, taken: Sample) -> bool:
    cells = [str(cell) for cell in _cells(table, column, taken) if cell is not None]
    return (is_time_type(column.type) and not cells) or (bool(cells) and all(map(_DAY.match, cells)))


def _time(table: Table, taken: Sample) -> str:
    dated = (each.name for each in table.columns if _is_dated(table, each, taken))
    return next((name for name in dated if not _NOT_OF_THE_EVENT.search(name)), "")


def _dimensions(table: Table, columns: list[Column], taken: Sample, is_referred_to: bool) -> Iterator[str]:
    """Those with few values; and the name of what others refer to, unless in parts, as a person's is."""
    labels = [each for each in columns if _LABEL.search(each.name) and not each.is_ordered]
    for column in columns if len(labels) < 2 else (each for each in columns if each not in labels):
        is_a_label = is_referred_to and column in labels
        has_few = (column.name in taken.values and not column.is_number) or "bool" in column.type
        if (
            (is_a_label or has_few)
            and HIDDEN not in _cells(table, column, taken)
            and not _is_dated(table, column, taken)
        ):
            yield column.name


def _metrics(
    table: Table, columns: list[Column], dialect: str, *, is_dated: bool
) -> list[tuple[str, dict[str, str]]]:
    def named(*words: str) -> str:
        spelt = [re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", word).lower().strip("_") for word in words]
        return "_".join(
            spelt[1:] if len(spelt) > 1 and spelt[1].startswith(spelt[0].removesuffix("s")) else spelt
        )

    def written(column: Column) -> str:
        return as_typed([*table.parts, column.name], dialect)

    numbers, own = [each for each in columns if each.is_number], table.path[-1]
    quantities = [each for each in numbers if _QUANTITY.search(each.name)]
    prices = [each for each in numbers if _PRICE.search(each.name)]
    amounts = [each for each in numbers if _AMOUNT.search(each.name) and each not in prices]
    sums = [
        (named(own, each.name), f"sum({written(each)})") for each in dict.fromkeys([*amounts, *quantities])
    ]
    if len(quantities) == len(prices) == 1 and not amounts:
        sums.append((named(own, "value"), f"sum({written(quantities[0])} * {written(prices[0])})"))
    count = [(f"{named(own)}_count", {"sql": "count(*)", "table": table.name})]
    return count * bool(sums or is_dated) + [(name, {"sql": sql}) for name, sql in sums]
