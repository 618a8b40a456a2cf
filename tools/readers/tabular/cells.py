"""Questions asked of a whole column of strings at once. Patterns are RE2; nulls are ignored."""

import pyarrow as pa
import pyarrow.compute as pc

from tools.core.compact import clipped

_GLANCE = 32
_SHORT = 1000


def matching(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, f"^(?:{pattern})$")


def all_match(cells: pa.Array, pattern: str) -> bool:
    # Most columns fail in their first cells, which saves a pass over the rest.
    parts = (cells[:_GLANCE], cells[_GLANCE:]) if len(cells) > _SHORT else (cells,)
    return not any(matching(part, pattern).false_count for part in parts)


def any_match(cells: pa.Array, pattern: str) -> bool:
    return bool(matching(cells, pattern).true_count)


def without(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(cells, pattern, "")


def null_where(cells: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, cells.type), cells)


def joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def quoted(text: str) -> str:
    """A cell as a note shows it."""
    return repr(clipped(text, 39))


def counted(count: int, noun: str) -> str:
    """As a note says it: 1 row, 1,200 rows."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
