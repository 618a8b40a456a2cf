"""Periods as people write them: last month, last 90 days, 2026-Q4, 2026-12-01..2026-12-15, 上个季度."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from tools.core.dates import in_english, moved, read_date, start_of
from tools.core.problem import Problem

UNITS = ("day", "week", "month", "quarter", "year")
SPELLINGS = "last month, this quarter, last 90 days, 2026-12, 2026-Q4, 2026 or 2026-12-01..2026-12-15"

TO_DATE = " to date"

_DAY = timedelta(days=1)
_UNIT = f"({'|'.join(UNITS)})"
_NAMED = re.compile(rf"(?:last|previous|this|next) {_UNIT}")
_LAST = re.compile(rf"(?:last|past|previous) ([1-9][0-9]{{0,3}}) {_UNIT}s?")
_TO_DATE = re.compile(rf"{_UNIT} to date|([wmqy])td")
_YEAR = re.compile(r"([0-9]{4}) ?年?")
_MONTH = re.compile(r"([0-9]{4}) ?[-/.年] ?([0-9]{1,2}|[一二三四五六七八九十]{1,2}(?=月)) ?(?:月份?)?")
_NAMED_MONTH = re.compile(r"([a-z]{3,9})\.?,? ([0-9]{4})")
_QUARTER = re.compile(r"([0-9]{4}) ?[-年]? ?(?:q([1-4])|第?([1-4一二三四])季度)|q([1-4]) ([0-9]{4})")
_RANGE = re.compile(r"\s*(?:\.\.| to |[至到~～])\s*")
_MONTHS = "january february march april may june july august september october november december"
_CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_PREVIOUS = ("previous", "previous period", "环比", "上期")
_YEAR_BEFORE = ("last year", "previous year", "同比", "去年同期")


@dataclass(frozen=True)
class Period:
    start: date
    end: date
    """Its last day."""

    @classmethod
    def of(cls, unit: str, day: date, count: int = 1) -> "Period":
        start = start_of(unit, day)
        return cls(start, moved(start, count, unit) - _DAY)

    def __str__(self) -> str:
        """As `read_period` reads it."""
        start = self.start
        return {
            "day": f"{start}",
            "month": f"{start.year:04}-{start.month:02}",
            "quarter": f"{start.year:04}-Q{(start.month + 2) // 3}",
            "year": f"{start.year:04}",
        }.get(self.unit or "", f"{start}..{self.end}")

    @property
    def unit(self) -> str | None:
        """The unit of the calendar that it fills exactly."""
        return next((unit for unit in UNITS if self == Period.of(unit, self.start)), None)

    @property
    def length(self) -> tuple[int, str]:
        """In months where it is made of whole ones, else in days."""
        after = self.end + _DAY
        if self.start.day == after.day == 1:
            return (after.year - self.start.year) * 12 + after.month - self.start.month, "month"
        return (after - self.start).days, "day"

    def moved(self, count: int, unit: str) -> "Period":
        """Whole months stay whole."""
        if self.length[1] == "month":
            return Period(moved(self.start, count, unit), moved(self.end + _DAY, count, unit) - _DAY)
        return Period(moved(self.start, count, unit), moved(self.end, count, unit))


def is_to_date(text: str) -> bool:
    """Whether it asks only for the days that have come. `read_period` gives all of such a period."""
    return text.endswith(TO_DATE) or bool(_TO_DATE.fullmatch(in_english(text)))


def read_period(text: str, today: date) -> Period:
    with suppress(ValueError, OverflowError):  # a month 13, or a year 0
        whole = text.removesuffix(TO_DATE).strip()
        ends = [_one_period(part, today) for part in _RANGE.split(whole)]
        period = _one_period(text, today) or _one_period(whole, today)
        if not period and len(ends) == 2 and ends[0] and ends[1]:
            period = Period(ends[0].start, ends[1].end)
        if period and date(100, 1, 1) <= period.start <= period.end < date(9000, 1, 1):
            return period
    raise Problem.bad_request(f"{text[:60]!r} is not a period.", f"Write one such as {SPELLINGS}.")


@dataclass(frozen=True)
class Comparison:
    now: Period
    before: Period
    step: tuple[int, str]
    """Moves a day of `before` to its like in `now`."""


def read_comparison(period: str, compare: str, today: date) -> Comparison:
    """A period that is still running stops at today, and the other at the same point."""
    now, phrase = read_period(period, today), in_english(compare)
    if phrase in _PREVIOUS or phrase in _YEAR_BEFORE:
        step = now.length if phrase in _PREVIOUS else (12, "month")
        before = now.moved(-step[0], step[1])
    else:
        try:
            before = read_period(compare, today)
        except Problem as problem:
            raise Problem.bad_request(
                problem.message, f"compare is previous, last year, or a period such as {SPELLINGS}."
            ) from None
        months = (now.start.year - before.start.year) * 12 + now.start.month - before.start.month
        by_months = now.start.day == before.start.day
        step = (months, "month") if by_months else ((now.start - before.start).days, "day")
    same_point = moved(today, -step[0], step[1])
    if now.start <= today < now.end:
        now, before = Period(now.start, today), Period(before.start, min(before.end, same_point))
    elif before.start <= today < before.end:
        now = Period(now.start, min(now.end, moved(today, step[0], step[1])))
        before = Period(before.start, today)
    return Comparison(now, before, step)


def _one_period(text: str, today: date) -> Period | None:
    phrase = in_english(text)
    if found := _LAST.fullmatch(phrase):  # whole ones: the one that is running is left out
        count, unit = int(found[1]), found[2]
        return Period.of(unit, moved(start_of(unit, today), -count, unit), count)
    if found := _TO_DATE.fullmatch(phrase):
        return Period.of(found[1] or next(unit for unit in UNITS if unit[0] == found[2]), today)
    if found := _YEAR.fullmatch(phrase):
        return Period.of("year", date(int(found[1]), 1, 1))
    if found := _MONTH.fullmatch(phrase):
        month = int(found[2]) if found[2].isascii() else _CHINESE_MONTHS.split().index(found[2]) + 1
        return Period.of("month", date(int(found[1]), month, 1))
    if found := _NAMED_MONTH.fullmatch(phrase):
        months = [number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(found[1])]
        return Period.of("month", date(int(found[2]), months[0], 1)) if months else None
    if found := _QUARTER.fullmatch(phrase):
        quarter = "1234一二三四".index(found[2] or found[3] or found[4]) % 4
        return Period.of("quarter", date(int(found[1] or found[5]), 3 * quarter + 1, 1))
    if day := read_date(phrase, today):
        return Period.of(named[1] if (named := _NAMED.fullmatch(phrase)) else "day", day)
    return None
