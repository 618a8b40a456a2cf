"""`schedule_report`, and what other tools say of schedules."""

import anyio.to_thread

from tools.core.caller import Reply
from tools.runtime.call import Call
from tools.runtime.tool import tool


@tool(
    "Schedule",
    "Rerun and send by cron (or off); only_if: a true-or-false cell.",
    offered=lambda offer: bool(offer.sources and offer.config.channels),
    replays=False,
    open_world=True,
)
async def schedule_report(
    call: Call, report: str, cron: str, channel: str, only_if: str | None = None
) -> Reply:
    from tools.schedules.request import start, stop

    if cron.strip().lower() == "off":
        return await stop(call, report, channel)
    return await start(call, report, cron, channel, (only_if or "").strip() or None)


async def schedule_notes(call: Call) -> list[str]:
    """What has gone wrong with the caller's schedules."""
    if not _has_any(call):
        return []
    from tools.schedules.status import troubles

    return await anyio.to_thread.run_sync(troubles, call, call.config.limits.reply_bytes // 4)


async def own_schedules(call: Call) -> Reply:
    """The caller's schedules, as part of a reply."""
    if not _has_any(call):
        return {}
    from tools.schedules.status import overview

    return await anyio.to_thread.run_sync(overview, call, call.config.limits.reply_bytes // 3)


async def revision_notes(call: Call, report: str) -> list[str]:
    """Which schedules will go on sending `report` as it was."""
    if not _has_any(call):
        return []
    from tools.schedules.status import still_sending

    return await anyio.to_thread.run_sync(still_sending, call, report)


def _has_any(call: Call) -> bool:
    """Known without the imports that reading them takes."""
    return (call.workspace.folder / "schedules").is_dir()
