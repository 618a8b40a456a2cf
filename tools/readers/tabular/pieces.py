"""Types a long table piece by piece, as it would be typed whole.

A column of a piece that is spelt plainly is only cast. Any other is typed together with the deciding cells:
those that have decided how each column is read. A piece that changes a column's reading joins its deciding
cells, and the table is gone through again.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa

from tools.core.doubt import Doubt
from tools.readers.arrays import unchunked
from tools.readers.tabular.columns import TypedTable
from tools.readers.tabular.spool import Spool
from tools.results.widen import DoesNotFit, conformed

_FIRST_DECIDING = 256

Pieces = Callable[[], Iterator[pa.Table]]


class TextNeeded(Exception):
    """A column that was typed as it was parsed turns out to be text, and its spelling is gone."""


@dataclass(frozen=True)
class TypedPieces:
    """The pieces, each with the columns that typing has changed put in."""

    pieces: Pieces
    changes: Iterable[pa.Table]
    ends: tuple[pa.Table, ...]
    """The first piece and, if there are several, the last."""
    doubts: tuple[Doubt, ...]
    formats: dict[str, str]

    def __iter__(self) -> Iterator[pa.Table]:
        return iter(self.ends) if len(self.ends) == 1 else map(_with, self.pieces(), self.changes)


def _with(piece: pa.Table, changes: pa.Table) -> pa.Table:
    return pa.table(_columns(piece) | _columns(changes)) if changes.num_columns else piece


def _columns(table: pa.Table) -> dict[str, pa.Array]:
    return dict(zip(table.column_names, map(unchunked, table.columns), strict=True))


class PieceTyper:
    """`type_whole` is `type_columns` with its options. Columns that are not in `names` are left alone."""

    def __init__(self, names: list[str], type_whole: Callable[..., TypedTable]) -> None:
        self._names, self._type_whole = names, type_whole

    def type_all(self, pieces: Pieces) -> TypedPieces:
        rest = pieces()
        first = [*islice(rest, 2)] or [pa.table(dict.fromkeys(self._names, pa.array([], pa.string())))]
        seed = _columns(first[0] if len(first) == 1 else first[0][:_FIRST_DECIDING])
        self._deciding_cells = {name: seed[name] for name in self._names}
        if any(cells.type != pa.string() for cells in self._deciding_cells.values()):
            raise TextNeeded
        self._known = self._type_whole(self._deciding_cells, more=len(first) > 1)
        if len(first) == 1:
            return TypedPieces(
                pieces, (), (_with(first[0], self._known.table),), self._doubts, self._known.formats
            )
        rest = chain(first, rest)
        while True:
            changes, readings = Spool(), set()
            for piece in rest:
                changes.append(last := self._learn(piece))
                readings.add(tuple(self._known.readings.values()))
            if len(readings) == 1:
                ends = _with(first[0], changes[0]), _with(piece, last)
                return TypedPieces(pieces, changes, ends, self._doubts, self._known.formats)
            rest = pieces()

    @property
    def _doubts(self) -> tuple[Doubt, ...]:
        return tuple(chain.from_iterable(self._known.doubts.values()))

    def type_beside(self, rows: dict[str, pa.Array], *, more: bool = False) -> TypedTable:
        """Types some columns' cells in the light of the deciding cells. The other columns come as nulls."""
        height, added = max(map(len, self._deciding_cells.values())), len(next(iter(rows.values())))
        absent = pa.nulls(added, pa.string())
        columns = {
            name: pa.concat_arrays(
                [cells, pa.nulls(height - len(cells), pa.string()), rows.get(name, absent)]
            )
            for name, cells in self._deciding_cells.items()
        }
        typed = self._type_whole(columns, more=more)
        return typed._replace(table=typed.table[height:])

    def _learn(self, piece: pa.Table) -> pa.Table:
        """The columns that typing changes."""
        columns, known = _columns(piece), self._known
        done, unsettled = {}, {}
        for name, kind in zip(self._names, known.table.schema.types, strict=True):
            cells, plain = columns[name], known.plain.get(name)
            if cells.type != pa.string() or cells.null_count == len(cells):
                done[name] = _widened(cells, kind)
            elif plain and (values := plain.read(cells)) is not None:
                done[name] = values
            else:
                unsettled[name] = cells
        if unsettled:
            self._known = typed = self.type_beside(unsettled, more=True)
            for name, cells in unsettled.items():
                if (typed.readings[name], typed.doubts[name]) != (known.readings[name], known.doubts[name]):
                    self._deciding_cells[name] = pa.concat_arrays(
                        [self._deciding_cells[name], cells.drop_null()]
                    )
            done |= _columns(typed.table.select(list(unsettled)))
        return pa.table({name: values for name, values in done.items() if values is not columns[name]})


def _widened(values: pa.Array, kind: pa.DataType) -> pa.Array:
    if values.type == kind:
        return values
    if kind == pa.string() and values.null_count < len(values):
        raise TextNeeded
    try:
        return conformed(pa.table({"": values}), pa.schema({"": kind})).column(0).combine_chunks()
    except DoesNotFit:
        raise TextNeeded from None
