"""A report's files, for the channels that carry them."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from tools.core.problem import Problem
from tools.delivery.wording import one_line
from tools.publish.folder import export
from tools.publish.formats import format_named
from tools.publish.render.html import without_script
from tools.publish.saved import SavedReport, read_part


def _format(word: str) -> str:
    try:
        return format_named(word)
    except Problem as problem:
        raise ValueError(str(problem)) from None


Formats = list[Annotated[str, AfterValidator(_format)]]


def attachments(saved: SavedReport, formats: Iterable[str]) -> dict[str, bytes]:
    """By file name. A format that the report lacks is written first."""
    files = {path: read_part(path) for path in (export(saved, name) for name in formats)}
    # Mail filters take a page with a script for phishing.
    return {
        one_line(path.name): without_script(content) if path.suffix == ".html" else content
        for path, content in files.items()
    }
