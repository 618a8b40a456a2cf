"""The periods that a call asks about."""

import re
from collections.abc import Mapping
from datetime import date, timedelta

from tools.core.period import Period, read_comparison, read_period
from tools.core.problem import Problem

_DAY = timedelta(days=1)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
_SIGN = r"(?<![<>!])(<=|>=|<|>|=)(?![<>=])"

Day = tuple[date, set[str]]
"""A date, and the signs by which a column is compared with it."""


def marked_out(params: Mapping[str, object], sql: str) -> tuple[Period | None, Period | None]:
    """From two dates, a period. From three or four, also the one of like length that it is compared with.

    `sql` says whether the last day is in it; without any, whole months and weeks are taken as meant.
    """
    signs: dict[date, set[str]] = {}
    for name, value in params.items():
        if isinstance(value, date):
            signs.setdefault(value, set()).update(signs_of(name, sql))
    days = sorted(signs.items())
    if len(days) == 1:
        (day, used), named = days[0], sum(isinstance(value, date) for value in params.values())
        # The first of a month may stand for all of it.
        is_a_day = used == {">=", "<="} if named > 1 else used == {"="} and day.day > 1 and day.weekday() > 0
        return (Period(day, day) if is_a_day else None), None
    if len(days) == 2:
        return _between(*days), None
    if len(days) in (3, 4):
        now = _between(*days[-2:])
        before = _between(days[0], days[1] if len(days) == 4 else (days[1][0], {"<"}))
        if now and before and now.length == before.length:
            return now, before
    return None, None


def period_compared(compare: str, today: date) -> Period | None:
    """The period that `compare` names; None where it is a step back from another, as `last year` is."""
    try:
        named = read_period(compare, today)
        return named if read_comparison("1900-06", compare, today).before == named else None
    except Problem:
        return None


def signs_of(name: str, sql: str) -> set[str]:
    """As in `column >= :name`. None is known where the value is first put through a function or a sum."""
    place = rf"(?<![\w:]):{re.escape(name)}\b(?:::\w+)?+"
    bare = rf"{place}(?!\s*[+-])"
    signs = set(re.findall(rf"{_SIGN}\s*{bare}", sql))
    signs |= {_MIRRORED[sign] for sign in re.findall(rf"{place}\s*{_SIGN}", sql)}
    signs |= {">="} if re.search(rf"\bbetween\s+{bare}", sql, re.I) else set()
    return signs | ({"<="} if re.search(rf"\bbetween\s+\S+\s+and\s+{bare}", sql, re.I) else set())


def _between(first: Day, last: Day) -> Period | None:
    (start, lower), (end, upper) = first, last
    if (lower and not lower & {">", ">="}) or (upper and not upper & {"<", "<="}):
        return None
    if upper & {">", ">="}:  # it also begins the days that these are compared with
        return None
    if lower == {">"} and (start + _DAY).day == 1:
        start += _DAY
    is_whole = start.day == end.day == 1 or start.weekday() == end.weekday() == 0
    end -= _DAY * ("<" in upper if upper else is_whole)
    return Period(start, end) if start <= end else None
