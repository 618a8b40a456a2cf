"""Dates as people write them: 2026-03-01, yesterday, 7 days ago, end of last month, 上个月."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

# In months and days.
_LENGTHS = {"day": (0, 1), "week": (0, 7), "month": (1, 0), "quarter": (3, 0), "year": (12, 0)}
_UNIT = f"({'|'.join(_LENGTHS)})"
_SHIFTS = {"last": -1, "previous": -1, "this": 0, "next": 1}
_PERIOD = re.compile(rf"(?:(start|beginning|end) of )?({'|'.join(_SHIFTS)}) {_UNIT}")
_AGO = re.compile(rf"(?:(start|beginning|end) of )?([0-9]{{1,4}}) {_UNIT}s? ago")
_CALENDAR = re.compile(r"([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?")
_DAYS = {"today": 0, "今天": 0, "yesterday": -1, "昨天": -1, "tomorrow": 1, "明天": 1}
ZH_UNITS = {"天": "day", "日": "day", "周": "week", "月": "month", "季度": "quarter", "年": "year"}
_ZH_SHIFTS = {
    "上": "last",
    "去": "last",
    "本": "this",
    "这": "this",
    "今": "this",
    "下": "next",
    "明": "next",
}
_ZH_PERIOD = re.compile(f"([{''.join(_ZH_SHIFTS)}])一?个?(周|月|季度|年)份?(初|[末底])?")
_ZH_AGO = re.compile(f"([0-9]{{1,4}}) ?个?({'|'.join(ZH_UNITS)})前(?:的?[周月季年]?度?(初|[末底]))?")
_ZH_LAST = re.compile(f"(?:最?近|过去) ?([0-9]{{1,4}}) ?个?({'|'.join(ZH_UNITS)})")


def today_in(zone: str) -> date:
    return datetime.now(ZoneInfo(zone)).date()


def read_date(text: str, today: date) -> date | None:
    return calendar_date(text) or _relative_date(text, today)


def calendar_date(text: str) -> date | None:
    """One that is written with its year, month and day."""
    written = _CALENDAR.fullmatch(text.strip())
    try:
        return date(*map(int, written.groups())) if written else None
    except ValueError:
        return None


def in_english(text: str) -> str:
    """A relative date or period, spelt in one way."""
    phrase = " ".join(text.lower().replace("_", " ").split())
    if zh := _ZH_PERIOD.fullmatch(phrase):
        phrase = f"{'end of ' if zh[3] in ('末', '底') else ''}{_ZH_SHIFTS[zh[1]]} {ZH_UNITS[zh[2]]}"
    if zh := _ZH_AGO.fullmatch(phrase):
        edge = {None: "", "初": "start of "}.get(zh[3], "end of ")
        phrase = f"{edge}{zh[1]} {ZH_UNITS[zh[2]]}s ago"
    if zh := _ZH_LAST.fullmatch(phrase):
        phrase = f"last {zh[1]} {ZH_UNITS[zh[2]]}s"
    return phrase


def _relative_date(text: str, today: date) -> date | None:
    """A period stands for its first day, and its end for its last. Weeks start on Monday."""
    phrase = in_english(text)
    if phrase in _DAYS:
        return today + timedelta(days=_DAYS[phrase])
    if ago := _AGO.fullmatch(phrase):
        try:
            day = moved(today, -int(ago[2]), ago[3])
            return _edge(ago[1], ago[3], day) if ago[1] else day
        except ValueError:  # before the year 1
            return None
    if period := _PERIOD.fullmatch(phrase):
        edge, shift, unit = period.groups()
        return _edge(edge, unit, moved(today, _SHIFTS[shift], unit))
    return None


def _edge(edge: str | None, unit: str, day: date) -> date:
    start = start_of(unit, day)
    return moved(start, 1, unit) - timedelta(days=1) if edge == "end" else start


def moved(day: date, count: int, unit: str) -> date:
    months, days = _LENGTHS[unit]
    year, month = divmod(day.year * 12 + day.month - 1 + count * months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1])) + timedelta(count * days)


def start_of(unit: str, day: date) -> date:
    return {
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "quarter": date(day.year, day.month - (day.month - 1) % 3, 1),
        "year": date(day.year, 1, 1),
    }[unit]
