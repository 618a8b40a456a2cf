"""Sourcebrief as a plain library. `tools.service` is the door."""

import sys

# Importing httpx imports its command line too, with click, rich and pygments, unless that import fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
