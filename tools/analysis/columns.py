"""A stored result's columns, found by a name that a model typed and read one at a time."""

import pyarrow as pa
import pyarrow.parquet as pq

from tools.core.names import suggest
from tools.core.problem import Problem
from tools.results.result import Result
from tools.results.values import type_name


def column_named(result: Result, name: str) -> str:
    """As in SQL, its case does not matter, and it may be in quotation marks."""
    known: dict[str, str] = {each.casefold(): each for each in result.schema.names}
    if found := known.get(name.casefold()) or known.get(name.strip('"` ').casefold()):
        return found
    raise Problem.bad_request(
        f"{result.handle} has no column {name[:80]}.", suggest(name, result.schema.names)
    )


def read_column(result: Result, name: str) -> pa.ChunkedArray:
    with pq.ParquetFile(result.path) as file:
        return file.read([name])[name]


def text_columns(result: Result) -> list[str]:
    return [field.name for field in result.schema if type_name(field.type) in ("text", "boolean")]
