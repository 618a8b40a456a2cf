"""What a user has kept: saved reports and stored results, for reading back."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tools.core.caller import Reply
from tools.core.problem import Problem
from tools.results.fitting import finished
from tools.runtime.call import Call as Call

if TYPE_CHECKING:
    from tools.publish.saved import SavedReport

_RESULT_ROWS = 1000
_RESULT_BYTES = 500_000


@dataclass(frozen=True)
class ReportFile:
    path: Path
    media_type: str


def reports(call: Call) -> list[SavedReport]:
    """Newest first."""
    from tools.publish.saved import list_reports

    return list_reports(call.workspace.report_folders, call.caller.sources)


def report_file(call: Call, report: str, format_name: str) -> ReportFile:
    from tools.publish.formats import FORMATS
    from tools.publish.saved import open_report

    files = open_report(call.workspace.report_folders, report, call.caller.sources).files
    if format_name not in files:
        raise Problem.bad_request(f"{report} has no {format_name} file.", f"It has: {', '.join(files)}.")
    media_type = FORMATS[format_name].media_type if format_name in FORMATS else "text/plain"
    return ReportFile(files[format_name], media_type)


def exported(call: Call, report: str, format_name: str) -> Path:
    """Written from the report's folder alone: no source is asked again."""
    from tools.publish.folder import export
    from tools.publish.saved import open_report

    saved = open_report(call.workspace.report_folders, report, call.caller.sources)
    return export(saved.branded(call.config), format_name)


def handles(call: Call, most: int) -> list[str]:
    """The results that this thread has seen, newest first."""
    usable = (None, *call.source_names())
    entries = heapq.nlargest(
        most,
        (each for each in call.thread.entries() if "result" in each.reply and each.source in usable),
        lambda e: e.time,
    )
    return [
        handle for handle in dict.fromkeys(each.reply["result"] for each in entries) if call.store.has(handle)
    ]


def result(call: Call, handle: str) -> Reply:
    """A result's origin, and more of its rows than a tool's reply shows."""
    from tools.results.preview import preview

    stored = call.store.get(handle)
    origin = stored.origin.model_dump(mode="json", include={"tool", "arguments", "time", "parents"})
    reply = finished(preview(stored, _RESULT_BYTES, origin, chosen=stored.head(_RESULT_ROWS)), _RESULT_BYTES)
    return reply | {"rows_shown": len(reply["rows"])}
