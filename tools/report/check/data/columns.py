"""What a result's column is: a measure with its unit and period, or a list of labels."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from tools.core.meaning import Meaning
from tools.core.period import Period as Days
from tools.report.check.language.cues import find_cues
from tools.report.check.language.names import Names, terms_of
from tools.report.check.language.numerals import BYTES, Numeral, numeral_at
from tools.report.check.language.periods import Period, find_periods
from tools.report.check.language.units import Unit, spaced, unit_of, unit_stated, without_unit

_CHANGE = re.compile(r"\b(?:vs|diff|delta|chg|wow|qoq|inc|dec|var)\b", re.I)
_EARLIER = re.compile(r"\b(?:prev(?:ious)?|prior|last|before|old|ly|py)\b|[上去][期月年周]|同期", re.I)
_LATER = re.compile(r"\b(?:this|curr?(?:ent)?|now|after|new)\b|[本今当][期月年周]", re.I)
_WHEN = re.compile(r"(?i:(?:this|last) (?:week|month|quarter|year))|[上去本今][期月年周]")
_BEFORE, _NOW = Period(1), Period(2)  # of columns such as revenue_before, which give no date
UNDATED = (_BEFORE, _NOW)


@dataclass(frozen=True)
class Reading:
    """One way to write a value. `size` is unsigned, and a percentage is a fraction."""

    size: Decimal
    percent: bool = False
    currency: str = ""
    is_unscaled: bool = False
    """It leaves out the thousands or millions that the column declares."""

    def suits(self, numeral: Numeral) -> bool:
        if numeral.currency and self.currency not in ("", numeral.currency):
            return False
        if self.currency in BYTES and not numeral.currency:
            return False
        return self.percent == numeral.percent and not (
            self.is_unscaled and (numeral.currency or numeral.power)
        )

    def fits(self, numeral: Numeral) -> bool:
        low, high = numeral.span
        return low <= self.size <= high and self.suits(numeral)


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    unit: Unit
    periods: tuple[Period, ...]
    measure: str
    """Its name, less its period and unit."""
    is_change: bool
    sign: int
    """-1 where a fall is written as a positive number, as under `decline`."""
    meaning: Meaning

    @property
    def other_names(self) -> list[str]:
        """Its label and aliases, worded as its own name is."""
        role = self.meaning.role if self.is_change else ""
        return [f"{spaced(name)} {role}" for name in (self.meaning.label, *self.meaning.aliases) if name]

    @property
    def is_earlier(self) -> bool:
        return self.periods == (_BEFORE,) or self.meaning.role == "before"

    @property
    def when(self) -> str:
        """The words of its name that say which period it is, where no date does."""
        found = _WHEN.search(spaced(self.name))
        return found[0].lower() if found else ""


@dataclass(frozen=True)
class Facet:
    """A column of labels."""

    name: str
    labels: list[str]
    of_row: list[int | None]
    names: Names

    @cached_property
    def rows(self) -> dict[int | None, list[int]]:
        """By label."""
        rows = defaultdict(list)
        for row, label in enumerate(self.of_row):
            rows[label].append(row)
        return rows


def column_of(index: int, name: str, meaning: Meaning) -> Column:
    text = re.sub(r"(?<=\d) (?=[a-z])", "  ", spaced(name))  # "2015 percent" is a year and a unit
    spans = find_periods(re.sub(r"\b[a-z]{3,9}\b", lambda word: word[0].title(), text))
    for start, end, _ in reversed(spans):
        text = f"{text[:start]} {text[end:]}"
    periods = tuple(sorted({period for _, _, period in spans}))
    is_change = names_a_change(text) or (len(periods) > 1 and len(terms_of(without_unit(text))) < 2)
    if not periods and not is_change and _EARLIER.search(text):
        periods = (_BEFORE,)
    if meaning.role:
        is_change, periods = meaning.role != "before", (_BEFORE,) * (meaning.role == "before")
    signs = {cue.sign for cue in find_cues(text) if cue.kind == "move"} - {0}
    sign = -1 if signs == {-1} else 1
    unit = unit_stated(name, meaning.format) if meaning.format else unit_of(name)
    return Column(index, name, unit, periods, without_unit(text), is_change, sign, meaning)


def _is_like(name: str, earlier: frozenset[str]) -> bool:
    """决算数 is like 决算, but revenue_share is not like revenue."""
    terms = terms_of(name)
    return earlier in (terms, frozenset()) or (
        earlier < terms and not name.isascii() and len(terms - earlier) == 1
    )


def names_a_change(name: str) -> bool:
    return bool(_CHANGE.search(name)) or any(cue.kind == "move" for cue in find_cues(name))


def names_a_year(name: str) -> bool:
    return bool(re.search(r"(?i)year|yr|fy|period|年", name)) and not re.search(r"\d", name)


def number_alone(text: str) -> Numeral | None:
    """The number in a cell that holds little else: 21.0%, $1,200, (55) bps, 2.15 years."""
    if not re.fullmatch(r"[-−+(]?(?:[A-Z]{0,3}[$€£¥] ?)?[-−(]?[\d.,]*\d\)? ?(?:%|[^\W\d]{1,10})?\)?", text):
        return None
    text = text.replace("(", "").replace(")", "")
    return numeral_at(text, 0, len(text))


def paired_in_time(measures: Sequence[Column]) -> list[Column]:
    """Makes `revenue` the later period of `revenue_before`. A bare "Previous" is of the first measure."""
    paired = list(measures)
    for at, column in enumerate(measures):
        wanted = terms_of(_EARLIER.sub(" ", column.measure))
        for place, other in enumerate(paired) if column.is_earlier else ():
            name = _LATER.sub(" ", other.measure)
            label = column.meaning.role and column.meaning.label
            is_like = (
                label == other.meaning.label if label and other.meaning.label else _is_like(name, wanted)
            )
            if other.periods in ((), (_NOW,)) and not other.is_change and is_like:
                paired[place] = replace(other, measure=name, periods=(_NOW,))
                paired[at] = replace(column, measure=name)
                break
    return paired


def dated(measures: Sequence[Column], days: Mapping[str, Days]) -> list[Column]:
    """Gives a comparison's columns its two periods, where a sentence could tell those apart."""
    now, before = (_as_spoken(days[role]) if role in days else Period() for role in ("", "before"))
    if now.agrees(before):
        return list(measures)
    periods: dict[tuple[Period, ...], tuple[Period, ...]] = {(_NOW,): (now,), (_BEFORE,): (before,)}
    return [
        replace(column, periods=periods[column.periods])
        if column.meaning.label and column.periods in periods
        else column
        for column in measures
    ]


def _as_spoken(days: Days) -> Period:
    """The least part of the calendar that holds them all."""
    first, last = Period.of(days.start), Period.of(days.end)
    shared = next((n for n in range(4) if first[n] != last[n]), 4)
    return Period(*first[:shared])


def lines_of(measures: Sequence[Column]) -> list[list[int]]:
    """For each column, the one of each period whose name is most like its own."""
    terms = [terms_of(column.measure) for column in measures]
    kinds = [(column.periods, column.unit.percent) for column in measures]
    lines = []
    for at, column in enumerate(measures):
        nearest: dict[Period, int] = dict.fromkeys(column.periods[-1:], at)
        for place in sorted(range(len(measures)), key=lambda n: len(terms[n] ^ terms[at])):
            other = measures[place]
            is_alone = kinds.count(kinds[at]) == kinds.count(kinds[place]) == 1 and other.unit == column.unit
            is_alike = terms[at] <= terms[place] or terms[place] <= terms[at] or is_alone
            if (
                other.periods
                and not other.is_change
                and is_alike
                and other.unit.percent == column.unit.percent
            ):
                nearest.setdefault(other.periods[-1], place)
        lines.append(list(nearest.values()))
    return lines
