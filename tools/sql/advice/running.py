"""Finds a week, month, quarter or year that is still running, at the end of a series of whole ones."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial

import pyarrow as pa

from tools.core.dates import moved
from tools.core.doubt import Doubt, label_of
from tools.results.values import cells

_Row = tuple[tuple[str, str], ...]
_MOST_COLUMNS = 6
_YEAR_COLUMN = re.compile(r"(?i)year|^yr$|^y$|年")
_MONTH_COLUMN = re.compile(r"(?i)mon|mth|^m$|^ym$|period|月")
# How a period is spelt, and its first day.
_SPELLINGS: dict[str, Callable[..., date]] = {
    r"(\d{4})-(\d\d)-(\d\d)": date,
    r"(\d{4})[-/.年 ](\d\d?)月?": partial(date, day=1),
    r"(\d{4})[- ]?Q([1-4])": lambda year, quarter: date(year, quarter * 3 - 2, 1),
    r"(\d{4})-?W(\d\d)": partial(date.fromisocalendar, day=1),
}


def running_period(head: pa.Table, today: date) -> Doubt | None:
    for starts in _series(head):
        are_month_ends = all(day < date.max and (day + timedelta(1)).day == 1 for day in starts.values())
        if are_month_ends:
            starts = {row: day.replace(day=1) for row, day in starts.items()}
        latest = max(starts.values(), default=today)
        if len(set(starts.values())) > 1 and latest <= today < _end(latest, set(starts.values())):
            row = max(starts, key=starts.__getitem__)
            label = "-".join(text for _, text in row)
            note = (
                f"{label} is still running, so its sums and counts are not comparable with whole periods. "
                "Leave it out, or cut the others at the same day."
            )
            return Doubt("running_period", note, detail=label, row=row)
    return None


def _series(head: pa.Table) -> Iterator[dict[_Row, date]]:
    """For each column of periods, or pair of year and month: the first day of each."""
    labels = {
        name: [label_of(cell).removesuffix(".0") for cell in cells(head[name].drop_null().unique())]
        for name in head.column_names[:_MOST_COLUMNS]
        if not pa.types.is_nested(head[name].type) and head[name].null_count < len(head)
    }
    months = [name for name in labels if _MONTH_COLUMN.search(name)]
    for name, texts in labels.items():
        spellings = _SPELLINGS
        if _YEAR_COLUMN.search(name) and all(re.fullmatch(r"[12]\d{3}", text) for text in texts):
            if month := next((each for each in months if all(map(_is_month, labels[each]))), None):
                pairs = zip(cells(head[name]), cells(head[month]), strict=True)
                yield {
                    ((name, label_of(y)), (month, label_of(m))): date(int(y), int(m), 1)
                    for y, m in pairs
                    if y and m
                }
                continue
            spellings = {r"(\d{4})": partial(date, month=1, day=1)}
        elif name in months:
            spellings = spellings | {r"(\d{4})(\d\d)": partial(date, day=1)}
        for form in ("%b %Y", "%B %Y", "%b-%y", "%m/%Y"):
            with suppress(ValueError):
                yield {((name, text),): datetime.strptime(text, form).date() for text in texts}
        for pattern, start in spellings.items():
            if all(re.fullmatch(pattern, text) for text in texts):
                try:
                    yield {((name, text),): start(*_groups(pattern, text)) for text in texts}
                except ValueError:  # a code that only looks like a period
                    continue


def _groups(pattern: str, text: str) -> list[int]:
    return [int(number) for number in re.split(pattern, text)[1:-1]]


def _is_month(text: str) -> bool:
    return text.isdecimal() and 1 <= int(text) <= 12


def _end(latest: date, starts: set[date]) -> date:
    """The day after the latest period, whose length shows in how all of them start."""
    if all(start.day == 1 for start in starts):
        months = next(n for n in (12, 3, 1) if all((start.month - 1) % n == 0 for start in starts))
        return moved(latest, months, "month")
    is_weekly = len({start.weekday() for start in starts}) == 1 and latest - timedelta(7) in starts
    return latest + timedelta(7) if is_weekly else latest
