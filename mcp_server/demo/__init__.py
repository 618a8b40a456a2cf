"""A made-up company, its rivals and its five sources."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

MARKER = "sourcebrief-demo.json"


def site_if_demo(folder: Path) -> AbstractContextManager[object]:
    """While a command runs on a demo's config, it keeps that demo up to date, and serves its HTTP sources."""
    if not (folder / MARKER).exists():
        return nullcontext()
    from mcp_server.demo.folder import Demo
    from mcp_server.demo.site import serving

    demo = Demo(folder)
    demo.update()
    return serving(demo)
