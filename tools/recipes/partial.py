"""Runs a step that only left-joins one that gave nothing, and blanks each column that depends on it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.parquet as pq

from tools.core.rows import Rows
from tools.core.shortfall import Shortfall
from tools.recipes.dependence import Known, columns_used, counts_around_left_joins, known_after
from tools.report.gathered import BLANK
from tools.results.result import Origin, Result
from tools.results.values import empty_table
from tools.runtime.call import Call
from tools.sql.duck.stored import StoredResults
from tools.sql.probe import Probe
from tools.sql.selects import parse


@dataclass(frozen=True)
class Lost:
    """A step that gave no result, as a source failed."""

    origin: Origin
    columns: Mapping[str, str]
    """Their types, if they have been seen."""


@dataclass
class Partial:
    """Its methods block."""

    call: Call
    _known: dict[str, Known] = field(default_factory=dict)
    """By handle, of each result that is not all there."""

    def holds(self, handle: str) -> bool:
        return handle in self._known

    def plan(
        self, sql: str, inputs: Mapping[str, str], lost: Mapping[str, Lost], are_lookups: bool
    ) -> tuple[Known | None, dict[str, str]]:
        """What will be known of the answer, if anything, and empty results to stand in for the lost."""
        if (tree := parse(sql, "duckdb")) is None:
            return None, {}
        tables = {
            name.lower(): self._known.get(handle)
            or Known([(c.lower(), True) for c in self.call.store.get(handle).schema.names])
            for name, handle in inputs.items()
        }
        others = {column for table in tables.values() for column, _ in table.columns}
        empties = {
            name: empty_table(each.columns)
            if each.columns
            else pa.table({column: pa.nulls(0) for column in columns_used(tree, name.lower(), others)})
            for name, each in lost.items()
        }
        for name, table in empties.items():
            tables[name.lower()] = Known(
                [(column.lower(), False) for column in table.column_names], has_rows=False
            )
        if not all(table.columns for table in tables.values()):
            return None, {}
        known = known_after(tree, tables, are_lookups)
        if not (known.has_rows and any(is_known for _, is_known in known.columns)):
            return None, {}
        return known, {name: self._stand_in(table, lost[name].origin) for name, table in empties.items()}

    def blanked(self, handle: str, known: Known) -> str | None:
        """The answer again, with nulls for what is not known. The first would mislead, and is removed."""
        result = self.call.store.get(handle)
        try:
            names, expected = result.schema.names, [name for name, _ in known.columns]
            if len(names) != len(expected):
                return None
            places = (
                expected.index(n.lower()) if expected.count(n.lower()) == 1 else at
                for at, n in enumerate(names)
            )
            blank = [name for name, at in zip(names, places, strict=True) if not known.columns[at][1]]
            origin = result.origin
            doubts = [each for each in origin.doubts if not set(each.columns or names) <= set(blank)]
            fields = origin.fields | {BLANK: blank}
            rows = Rows(_without(result, blank), fields=fields, meanings=origin.meanings)
            kept, _ = self.call.store.put(
                rows, origin.model_copy(update={"doubts": doubts}), self.call.context(None)
            )
        finally:
            result.path.unlink()
        self._known[kept.handle] = replace(
            known, columns=[(name.lower(), name not in blank) for name in names]
        )
        return kept.handle

    def _stand_in(self, table: pa.Table, origin: Origin) -> str:
        rows = Rows(
            [table],
            gap=f"{origin.source} gave nothing, so the columns that depend on it are blank.",
            shortfall=Shortfall("failed"),
            fields={BLANK: table.column_names},
        )
        return self.call.store.put(rows, origin, self.call.context(None))[0].handle


def are_lookups(call: Call, origin: Origin) -> bool | None:
    """Whether a query's left joins repeat no row. None where it has none, or that does not show. Blocks."""
    if not (origin.parents and origin.complete and re.search(r"\bleft\b", origin.sql or "", re.I)):
        return None
    parents = [call.store.get(handle) for handle in origin.parents if call.store.has(handle)]
    tree = parse(origin.sql or "", "duckdb", origin.params)
    if tree is None or not all(each.origin.count for each in parents):
        return None
    probe = Probe(StoredResults(call.store, parents), call.context(None))
    with probe.briefly():
        answers = [probe.attempt(sql) for sql in counts_around_left_joins(tree)]
    return all(each == [(True,)] for each in answers) if answers and not probe.failed else None


def _without(result: Result, blank: list[str]) -> Iterator[pa.Table]:
    yield result.schema.empty_table()
    with pq.ParquetFile(result.path) as file:
        for batch in file.iter_batches():
            columns = (
                pa.nulls(len(c), c.type) if n in blank else c
                for n, c in zip(batch.schema.names, batch.columns, strict=True)
            )
            yield pa.table(list(columns), names=batch.schema.names)
