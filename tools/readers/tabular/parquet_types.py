"""Opens Parquet so that no value changes, and knows which of its types DuckDB cannot take."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tools.readers.arrays import MAX_DIGITS


def open_parquet(file: Any, **options: Any) -> pq.ParquetFile:
    # As nanoseconds, Spark's timestamps wrap round after 2262, and 9999-12-31 marks many a current row.
    return pq.ParquetFile(file, coerce_int96_timestamp_unit="us", pre_buffer=False, **options)


def is_ordinary(schema: pa.Schema) -> bool:
    return all(ordinary(field.type) == field.type for field in schema)


def is_wide(kind: pa.DataType) -> bool:
    return bool(pa.types.is_decimal256(kind) and kind.precision > MAX_DIGITS)


def ordinary(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_float16(kind):
        return pa.float32()
    if pa.types.is_decimal256(kind):
        return pa.string() if is_wide(kind) else pa.decimal128(kind.precision, kind.scale)
    inner = [kind.field(i).with_type(ordinary(kind.field(i).type)) for i in range(kind.num_fields)]
    if all(field == kind.field(i) for i, field in enumerate(inner)):
        return kind
    if pa.types.is_map(kind):
        return pa.map_(ordinary(kind.key_type), ordinary(kind.item_type))
    return pa.struct(inner) if pa.types.is_struct(kind) else pa.list_(inner[0])
