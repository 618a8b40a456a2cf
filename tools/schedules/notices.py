"""Tells a schedule's owner, on the channel that `notify` names, why a run sent nothing."""

from datetime import UTC, datetime, timedelta

from tools.core.config import Config
from tools.delivery.channel import Attempt, Channel
from tools.delivery.kinds import open_channel
from tools.runtime.watch import as_problem
from tools.schedules.book import Entry, Outcome, Runs, digest
from tools.schedules.wording import WORDS, clock

_EACH_TOLD = 3
_THEN_EVERY = timedelta(hours=1)
_SOONEST_RETRY = timedelta(seconds=30)


def notify_channel(config: Config, user: str | None) -> Channel | None:
    name = config.users.get(user or "", {}).get("notify", config.notify)
    return open_channel(config, str(name)) if name else None


def is_worth_a_notice(runs: Runs, outcome: Outcome) -> bool:
    """An alert that is checked each minute must not fill a chat while its database is down."""
    is_long_since = runs.notified is None or outcome.time - runs.notified >= _THEN_EVERY
    return runs.troubles_in_a_row <= _EACH_TOLD or is_long_since


async def notify(entry: Entry, runs: Runs, trouble: Outcome, config: Config) -> None:
    """One that fails is tried again after twice the wait, as a laptop may wake before its network."""
    schedule, words = entry.schedule, WORDS[entry.schedule.language]
    title = words["notice"].format(status=words[trouble.status], title=schedule.title)
    time, owner = clock(trouble.time, config.timezone), ", ".join(filter(None, [schedule.user, entry.id]))
    lines = [words["run"].format(time=time, channel=schedule.channel, schedule=owner), *trouble.reasons]
    lines += [words["kept"].format(trouble.report)] * bool(trouble.report)
    attempt = Attempt(digest([entry.id, trouble.time.isoformat()]))
    runs.notify_at, runs.notify_error = None, ""
    try:
        if channel := notify_channel(config, schedule.user):
            await channel.send(channel.pack_notice(title, lines), attempt)
            runs.notified = trouble.time
    except Exception as error:
        now = datetime.now(UTC)
        runs.notify_error = str(as_problem(error))
        runs.notify_at = None if attempt.in_doubt else now + max(now - trouble.time, _SOONEST_RETRY)
