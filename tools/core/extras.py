"""Optional parts of the install."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata, util

from tools.core.commands import shell_line
from tools.core.problem import Problem


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around imports: turns a missing package into a Problem that gives the install command."""
    try:
        yield
    except ImportError as error:
        raise Problem.unavailable(
            f"{purpose} needs the '{extra}' extra; {error.name} is not installed.",
            hint=f"Run: {install_command(*_packages_of(extra))}",
        ) from error


def install_command(*packages: str) -> str:
    """Adds to the running environment. Installing Sourcebrief again would drop the extras not named."""
    if util.find_spec("pip"):
        line = [sys.executable, "-m", "pip", "install", *packages]
    else:
        # `uv run` names itself in UV, and a host's own copy is on nobody's PATH.
        uv = os.environ.get("UV") or shutil.which("uv") or "uv"
        line = [uv, "pip", "install", "--python", sys.executable, *packages]
    return shell_line(*line)


def _packages_of(extra: str) -> list[str]:
    marked = re.compile(rf"""(.+?) *; *extra == ['"]{extra}['"]""")
    return [found[1] for each in metadata.requires("sourcebrief") or () if (found := marked.fullmatch(each))]
