"""Parquet files that DuckDB cannot take as they are, or whose values the settings change."""

from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from tools.core.doubt import Doubt
from tools.core.names import distinct
from tools.readers.arrays import MAX_DIGITS
from tools.readers.tabular.conventions import Conventions
from tools.readers.tabular.parquet_types import is_wide, open_parquet, ordinary
from tools.readers.tabular.sheet import Sheet, from_pieces
from tools.readers.tabular.spool import Spool


def read_parquet(file: BinaryIO, conventions: Conventions) -> Sheet:
    parquet = open_parquet(file)
    own, names = parquet.schema_arrow, distinct(parquet.schema_arrow.names)
    kinds = [_narrowest(parquet, f) if is_wide(f.type) else ordinary(f.type) for f in own]
    schema, spool = pa.schema(zip(names, kinds, strict=True)), Spool()
    for batch in _batches(parquet):
        spool.append(
            pa.table([_cast(c, kind) for c, kind in zip(batch.columns, kinds, strict=True)], schema=schema)
        )
    note = "Column {} has numbers of over 38 digits, and is text."
    return from_pieces(spool.__iter__, schema, conventions, strings=False).noting(
        doubts=[
            Doubt("unfit_values", note.format(name), subject=name, columns=(name,))
            for name, was, kind in zip(names, own.types, kinds, strict=True)
            if is_wide(was) and kind == pa.string()
        ]
    )


def _batches(parquet: pq.ParquetFile) -> Iterator[pa.RecordBatch | pa.Table]:
    yield from parquet.iter_batches() if parquet.metadata.num_rows else [parquet.read()]


def _narrowest(parquet: pq.ParquetFile, field: pa.Field) -> pa.DataType:
    """BigQuery declares 38 places for amounts that have 2."""
    declared = field.type.scale
    for scale in [declared] if declared <= 9 else sorted({2, 9, min(declared, 18), min(declared, 28)}):
        kind = pa.decimal128(MAX_DIGITS, scale)
        with suppress(pa.ArrowInvalid):
            for batch in parquet.iter_batches(columns=[field.name]):
                _cast(batch.column(0), kind)
            return kind
    return pa.string()


def _cast(column: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_decimal(kind) and pa.types.is_decimal256(column.type):
        column = column.cast(pa.decimal256(76, kind.scale))
    return column.cast(kind)
