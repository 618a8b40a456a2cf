"""Why a result lacks rows, as facts that a report can put in its reader's language."""

from dataclasses import dataclass
from typing import Literal

Cause = Literal["limit", "failed", "more", "moved", "unreadable", "unknown"]


@dataclass(frozen=True)
class Shortfall:
    """Goes with a `gap`, which is the model's sentence."""

    cause: Cause = "unknown"
    """`limit`: one of ours. `failed`: the source, part of the way. `more`: it has, or may have, more than
    it gave. `moved`: its rows changed while they were read. `unreadable`: part of a page or a file."""
    total: int | None = None
    """How many rows the source says that it has."""
