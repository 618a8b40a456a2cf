"""Which columns count time, in what steps, and which steps they skip."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise

from tools.core.dates import moved, start_of
from tools.report.check.data.columns import names_a_year
from tools.report.check.language.units import spaced
from tools.report.display import exact

# 2026, 2026-03, 2026-Q1, 2026-W05, 2026年3月
NUMBERED = re.compile(r"((?:19|20)\d\d)(?:([-/年]|[- ]?[QW])(\d\d?)(月?))?")
_PACKED = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(\d\d)?")
_GRAINS = {
    "month": r"\bmonth\b|\by+m+\b|月",
    "quarter": r"\bquarter\b|季",
    "year": r"\byear\b|年",
    "week": "week|周",
}
_OF_TIME = re.compile(r"\b(?:period|date|day|time|dt)\b|[日期]")


def as_moment(value: object) -> datetime | None:
    """None also for a date such as 9999-12-31, which stands for "never"."""
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if not isinstance(value, date) or value.year >= 9000:
        return None
    return value if isinstance(value, datetime) else datetime.combine(value, time())


@lru_cache(256)
def grain_named(column: str) -> str:
    return next((unit for unit, words in _GRAINS.items() if re.search(words, spaced(column).lower())), "")


@lru_cache(256)
def _may_be_packed(column: str) -> bool:
    grain = grain_named(column)
    return grain != "week" and bool(grain or _OF_TIME.search(spaced(column).lower()))


def unpacked(column: str, values: Sequence[object]) -> list[object]:
    """Months such as 202311, and days such as 20231105, with their hyphens."""
    if not _may_be_packed(column):
        return list(values)
    found = {value: _PACKED.fullmatch(exact(value)) for value in values if isinstance(value, int | str)}
    if not found or not all(found.values()):
        return list(values)
    written = {value: "-".join(filter(None, match.groups())) for value, match in found.items() if match}
    return [written.get(value, value) if isinstance(value, int | str) else value for value in values]


def grain_of(moments: Sequence[datetime], named: str = "") -> str:
    """The unit of the calendar that each of them begins. One alone shows none, so that takes a name."""
    days = {moment.date() for moment in moments}
    if any(moment.time() != time() for moment in moments):
        return ""
    for unit in (named, *("year", "quarter", "month") * (len(days) > 1)):
        if unit and all(day == start_of(unit, day) for day in days):
            return unit
    return "week" if len(days) > 2 and len({day.weekday() for day in days}) == 1 else "day"


def with_gaps(labels: list[str], column: str, most: int) -> list[str]:
    """Adds the steps that a regular run of times skips, if that makes no more than `most`."""
    moments = [moment for label in labels if (moment := as_moment(label))]
    if labels != sorted(labels, key=in_time_order) or len(labels) < 3:
        return labels
    if len(moments) == len(labels):
        between = _skipped_moments(moments, grain_of(moments, grain_named(column)))
    elif all(map(NUMBERED.fullmatch, labels)) and (names_a_year(column) or not labels[0].isdigit()):
        between = _skipped_numbers(labels, grain_named(column))
    elif grain_named(column) and all(re.fullmatch(r"[0-9]{1,2}", label) for label in labels):
        between = [map(str, range(int(a) + 1, int(b))) for a, b in pairwise(labels)]
    else:
        return labels
    filled, unbroken = labels[:1], 0
    for skipped, label in zip(between, labels[1:], strict=True):
        steps = [step for step, _ in zip(skipped, range(most - len(filled) + 1), strict=False)]
        filled += [*steps, label]
        unbroken += not steps
    # Dates that are mostly apart, such as those of price changes, are no run with gaps.
    return filled if len(filled) <= most and 2 * unbroken >= len(labels) - 1 else labels


def in_time_order(label: str) -> tuple[float, ...]:
    if moment := as_moment(label):
        return (
            (
                moment.replace(tzinfo=None) - datetime.min - (moment.utcoffset() or timedelta())
            ).total_seconds(),
        )
    return tuple(map(float, re.findall("[0-9]+", label)))


def _skipped_moments(moments: list[datetime], grain: str) -> list[Iterator[str]]:
    are_zoned = {bool(moment.tzinfo) for moment in moments}
    if True in are_zoned and (grain or False in are_zoned):
        return [iter(()) for _ in moments[1:]]
    least = min(later - earlier for earlier, later in pairwise(moments)) or timedelta(days=1)
    are_workdays = grain == "day" and len(moments) > 4 and all(moment.weekday() < 5 for moment in moments)

    def steps(at: datetime, end: datetime) -> Iterator[str]:
        while (at := datetime.combine(moved(at.date(), 1, grain), time()) if grain else at + least) < end:
            if not (are_workdays and at.weekday() > 4):
                yield at.isoformat(" ") if at.tzinfo else exact(at)

    return [steps(earlier, later) for earlier, later in pairwise(moments)]


def _skipped_numbers(labels: list[str], grain: str) -> list[Iterator[str]]:
    parts = [match.groups("") for label in labels if (match := NUMBERED.fullmatch(label))]
    _, mark, _, tail = parts[0]
    numbers = [(int(year), int(number or 1)) for year, _, number, _ in parts]
    are_weeks = "W" in mark or grain == "week" or max(number for _, number in numbers) > 12
    last = 1 if not mark else 4 if "Q" in mark else 52 if are_weeks else 12
    width = min(len(number) for _, _, number, _ in parts)

    def steps(at: tuple[int, int], end: tuple[int, int]) -> Iterator[str]:
        while (at := (at[0], at[1] + 1) if at[1] < last else (at[0] + 1, 1)) < end:
            yield f"{at[0]}{mark}{at[1]:0{width}}{tail}" if mark else str(at[0])

    return [steps(earlier, later) for earlier, later in pairwise(numbers)]
