"""What stands in a column of numbers or dates where there is no value."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tools.readers.tabular.cells import matching, null_where

# These mean "no value" only among numbers and dates: in a column of text, NA is Namibia.
MISSING = pa.array(
    [
        *("NA", "N/A", "n/a", "n.a.", "NULL", "null", "Null", "None", "none", "nil", "NaN", "nan"),
        *("NaT", r"\N", "-", "--", "–", "—", ".", "..", "…", "/", "?", "无", "暂无", "$-", "$ -"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
    ]
)
UNCALCULATED = "\ue000"
"""Stands for a formula that has no result, so that its row is still seen to hold a figure."""
SYMBOL = r"[#*:;~^+!†‡.·_×–—-]{1,8}|[\[(] ?[A-Za-z]{1,4} ?[\])]"
"""Such as `#` or `[c]`, which statistics offices print for a value that they withhold."""

_SYMBOL = re.compile(SYMBOL)
_WITHHELD = re.compile(rf"{SYMBOL}|[xX]|[<≤] ?\d{{1,2}}")
_MARK = r"[^0-9]{1,24}|[<≤] ?\d{1,2}"
_MOST_MARKS, _MOST_WORDS = 6, 3


def nulled(cells: pa.Array, marks: pa.Array | Sequence[str]) -> pa.Array:
    found = pc.is_in(cells, marks if isinstance(marks, pa.Array) else pa.array(marks, pa.string()))
    return null_where(cells, found) if found.true_count else cells


def without_marks(table: pa.Table, marks: Sequence[str]) -> pa.Table:
    """For columns that have their own types, where -999 is a number."""
    tests = (pa.types.is_string, pa.types.is_large_string, pa.types.is_primitive, pa.types.is_decimal)
    for n, column in enumerate(table.columns):
        if any(test(column.type) for test in tests):
            text = column.cast(pa.string())
            bare = pc.replace_substring_regex(text, r"\.0+$", "")
            found = pc.or_(pc.is_in(text, pa.array(marks)), pc.is_in(bare, pa.array(marks)))
            table = table.set_column(n, table.field(n), pc.if_else(found, None, column))
    return table


def find_marks(coded: pa.DictionaryArray, *, words: bool) -> list[str]:
    """The few values with no digits, in a column of others. Words count only up to a third of it."""
    distinct = coded.dictionary
    found = matching(distinct, _MARK)
    if not 0 < found.true_count <= min(_MOST_MARKS, len(distinct) - 1):
        return []
    marks: list[str] = sorted(distinct.filter(found).to_pylist())
    symbol = _WITHHELD if words and found.false_count > 1 else _SYMBOL
    if spelt := [mark for mark in marks if not symbol.fullmatch(mark)]:
        count = pc.is_in(distinct, pa.array(spelt)).take(coded.indices).true_count
        if not words or len(spelt) > _MOST_WORDS or 2 * count > found.take(coded.indices).false_count:
            return []
    return marks
