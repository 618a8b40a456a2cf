"""Keeps a user's folder within its age and size."""

import math
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from tools.core.settings import Limits

_HOUR_S, _DAY_S = 3600, 86_400
_FOLDERS = ("results", "cache", "threads")


def prune(folder: Path, limits: Limits) -> None:
    """Removes what is too old, then the oldest until the rest fit. The newest result always stays."""
    # By the clock that dated the files. Ours may be ahead of it, and would make every result look old.
    with tempfile.TemporaryFile(dir=folder) as probe:
        now = os.fstat(probe.fileno()).st_mtime
    results = []
    for name in _FOLDERS:
        with suppress(FileNotFoundError), os.scandir(folder / name) as entries:
            for entry in entries:
                # Another process may prune too, and Windows will not remove a file that is being read.
                with suppress(OSError):
                    stat = entry.stat()
                    kept_s = _DAY_S if entry.name.endswith(".part") else limits.keep_days * _DAY_S
                    if name == "threads" and now - stat.st_mtime < _HOUR_S:
                        continue  # without its outages, a report would look whole
                    if now - stat.st_mtime > kept_s:
                        Path(entry.path).unlink()
                    elif not entry.name.endswith(".part"):
                        results.append((stat.st_mtime_ns, stat.st_size, entry.path))
    excess = sum(size for _, size, _ in results) - limits.store_bytes
    newest = max((each for each in results if each[2].endswith(".parquet")), default=(math.inf,))[0]
    for written, size, path in sorted(results):
        if excess <= 0 or written >= newest:
            break
        with suppress(OSError):
            Path(path).unlink()
        excess -= size
