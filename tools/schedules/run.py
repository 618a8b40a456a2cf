"""One due time of one schedule, made once whoever else is ticking and however the last try ended."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

from tools.core.compact import clipped
from tools.core.config import Config
from tools.core.problem import Problem
from tools.delivery.ledger import Ledger
from tools.delivery.send import Flags, deliver
from tools.delivery.wording import one_line
from tools.recipes.replay import replay
from tools.runtime.call import Call
from tools.runtime.watch import as_problem
from tools.schedules.book import Entry, Outcome, Runs, Status, locked
from tools.schedules.cover import require_approved
from tools.schedules.notices import is_worth_a_notice, notify
from tools.schedules.wording import WORDS

_MOST_TRIES = 3
_MOST_REASONS = 5
_LONGEST_REASON = 600

Session = Callable[[], AbstractAsyncContextManager[Call]]
"""With the owner's present rights. Raises a Problem if they have none."""


async def attend(entry: Entry, config: Config, session: Session, log: Callable[[Outcome], None]) -> None:
    """Does whatever is due."""
    with locked(entry.folder) as is_ours:
        if not (is_ours and entry.is_current):
            return
        runs = entry.runs()  # another process may have made the run meanwhile
        if entry.is_due(runs, config.timezone):
            outcome = _of_a_killed_run(entry, runs) or await _run(entry, runs, session)
            _record(runs, outcome)
            entry.keep(runs)
            log(outcome)
        if runs.trouble and runs.owes_a_notice and entry.is_current:
            await notify(entry, runs, runs.trouble, config)
            entry.keep(runs)


def _of_a_killed_run(entry: Entry, runs: Runs) -> Outcome | None:
    """None where nothing can have gone out, so that the run may be made anew."""
    words = WORDS[entry.schedule.language]
    fate = _fate_of_send(entry, runs)
    if fate == "sent":
        return _outcome(runs, "sent")
    if fate == "unknown":
        return _outcome(runs, "unknown", words["killed_sending"])
    return _outcome(runs, "failed", words["killed"].format(runs.tries)) if runs.tries >= _MOST_TRIES else None


def _fate_of_send(entry: Entry, runs: Runs) -> Status | None:
    if not runs.sending:
        return None
    sends = Ledger(entry.user_folder, runs.sending).read().sends
    own = [send for send in sends if send.confirmed_by == "schedule"]
    if not own:
        return None
    # A message in several parts may have failed after the first.
    return "unknown" if own[-1].outcome == "failed" and own[-1].done else own[-1].outcome


async def _run(entry: Entry, runs: Runs, session: Session) -> Outcome:
    runs.started, runs.tries, runs.sending = datetime.now(UTC), runs.tries + 1, None
    entry.keep(runs)
    try:
        async with session() as call:
            return await _rebuild_and_send(call, entry, runs)
    except Exception as error:
        status: Status = "unknown" if _fate_of_send(entry, runs) == "unknown" else "failed"
        return _outcome(runs, status, str(as_problem(error)))


async def _rebuild_and_send(call: Call, entry: Entry, runs: Runs) -> Outcome:
    require_approved(entry, call.config)
    # A new threshold has not been crossed yet, and new readers have not been told.
    if runs.fingerprint != entry.schedule.fingerprint:
        runs.fingerprint, runs.has_alerted = entry.schedule.fingerprint, False
    reply = await replay(
        call, entry.recipe, {}, (), lambda holds: holds and not runs.has_alerted, family=entry.schedule.family
    )
    holds = reply.get("only_if")
    if holds is False:
        runs.has_alerted = False
    if "held_back" in reply:
        return _outcome(runs, "held_back", *reply["held_back"], report=reply.get("report"))
    if "report" not in reply:
        return _outcome(runs, "still_true" if holds else "false")
    if not entry.is_current:
        raise Problem.refused(WORDS[entry.schedule.language]["withdrawn"])
    runs.sending = reply["report"]
    entry.keep(runs)
    sent = await deliver(call, reply["report"], entry.schedule.channel, Flags(yes=True, is_scheduled=True))
    return _outcome(runs, sent["status"])


def _outcome(runs: Runs, status: Status, *reasons: str, report: str | None = None) -> Outcome:
    shown = [clipped(one_line(reason), _LONGEST_REASON) for reason in reasons[:_MOST_REASONS]]
    return Outcome(
        time=runs.started or datetime.now(UTC), status=status, report=report or runs.sending, reasons=shown
    )


def _record(runs: Runs, outcome: Outcome) -> None:
    runs.last, runs.tries, runs.sending = outcome, 0, None
    # An alert that may not have arrived goes again: twice is better than never.
    runs.has_alerted |= outcome.status == "sent"
    runs.troubles_in_a_row = runs.troubles_in_a_row + 1 if outcome.is_trouble else 0
    if outcome.is_trouble:
        runs.trouble = outcome
        if is_worth_a_notice(runs, outcome):
            runs.notify_at = outcome.time
