"""What a query gave, as far as judging it goes."""

from dataclasses import dataclass

import pyarrow as pa

from tools.core.doubt import Doubt

ARBITRARY_ROWS = Doubt(
    "arbitrary_rows",
    "This sums up the rows of a LIMIT with no ORDER BY, which are an arbitrary part. Leave the LIMIT out.",
    until="summed",
)


@dataclass(frozen=True)
class Answer:
    head: pa.Table
    """The first rows."""
    count: int
    found_nothing: bool = False
    may_be_misspelt: bool = False
    """Whether a figure may be too low, or zero, for a text that the query compares with."""
    running: Doubt | None = None
    """Set when its latest period has not ended."""
    is_sound: bool = False
    """Whether its joins and arithmetic are known to be right."""
