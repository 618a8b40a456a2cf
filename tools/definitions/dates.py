"""Calendar arithmetic in each engine's SQL. Weeks start on Monday."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

import sqlglot
from sqlglot import exp

from tools.definitions.model import Length

# As DuckDB spells them; sqlglot translates those that an engine does not give below.
_USUAL = {
    "day": "CAST(_x AS DATE)",
    **{unit: f"CAST(DATE_TRUNC('{unit}', _x) AS DATE)" for unit in ("week", "month", "quarter", "year")},
    "days": "CAST(_x + INTERVAL (_n) DAY AS DATE)",
    "months": "CAST(_x + INTERVAL (_n) MONTH AS DATE)",
}
_BY_NAME = {unit + "s": f"DATEADD({unit}, _n, _x)" for unit in ("day", "month")}
_OWN = {
    "sqlite": {
        "day": "DATE(SUBSTR(_x, 1, 10))",
        "week": "DATE(_x, '-6 days', 'weekday 1')",
        "month": "DATE(_x, 'start of month')",
        "quarter": "DATE(_x, 'start of month', ((1 - STRFTIME('%m', _x)) % 3) || ' months')",
        "year": "DATE(_x, 'start of year')",
        "days": "DATE(_x, (_n) || ' days')",
        "months": "DATE(_x, (_n) || ' months', 'floor')",
    },
    "mysql": {
        "week": "DATE_SUB(_x, INTERVAL WEEKDAY(_x) DAY)",
        "month": "DATE_SUB(_x, INTERVAL (DAYOFMONTH(_x) - 1) DAY)",
        "quarter": "DATE_ADD(MAKEDATE(YEAR(_x), 1), INTERVAL (QUARTER(_x) - 1) QUARTER)",
        "year": "MAKEDATE(YEAR(_x), 1)",
        "days": "DATE_ADD(_x, INTERVAL (_n) DAY)",
        "months": "DATE_ADD(_x, INTERVAL (_n) MONTH)",
    },
    "postgres": {"days": "(_x + (_n))", "months": "CAST(_x + (_n) * INTERVAL '1 month' AS DATE)"},
    "clickhouse": {"day": "toDate(_x)", "days": "addDays(_x, _n)", "months": "addMonths(_x, _n)"},
    "trino": {"days": "DATE_ADD('day', _n, _x)", "months": "DATE_ADD('month', _n, _x)"},
    "bigquery": {
        "week": "DATE_TRUNC(_x, ISOWEEK)",
        **{unit: f"DATE_TRUNC(_x, {unit})" for unit in ("month", "quarter", "year")},
        "days": "DATE_ADD(_x, INTERVAL _n DAY)",
        "months": "DATE_ADD(_x, INTERVAL _n MONTH)",
    },
    "snowflake": _BY_NAME | {"week": "DATEADD(day, 1 - DAYOFWEEKISO(_x), _x)"},
    "tsql": _BY_NAME | {"week": "DATETRUNC(iso_week, _x)"},
}
# These date an instant by its own zone, and not by the session's.
_IN_ZONE = {
    "clickhouse": ("datetime", "toDate(_x, _n)"),
    "trino": ("timestamptz|with time zone", "CAST(_x AT TIME ZONE _n AS DATE)"),
    "snowflake": ("timestamp_tz", "CAST(CONVERT_TIMEZONE(_n, _x) AS DATE)"),
}
_COMPARE_INSTANTS = ("postgres", "mysql", "duckdb", "trino", "tsql")
_DAYS_OR_MONTHS = {"day": (1, "days"), "week": (7, "days"), "month": (1, "months")}
_DAYS_OR_MONTHS |= {"quarter": (3, "months"), "year": (12, "months")}


def is_time_type(declared: str) -> bool:
    return bool(re.match("date|timestamp|smalldate", declared.lower()))


def is_in_months(unit: str) -> bool:
    return _DAYS_OR_MONTHS[unit][1] == "months"


@cache
def _form(dialect: str, name: str) -> str:
    return _OWN.get(dialect, {}).get(name) or sqlglot.transpile(_USUAL[name], "duckdb", dialect)[0]


def _filled(form: str, value: str, other: str = "") -> str:
    return re.sub(r"\b_[xn]\b", lambda found: value if found[0] == "_x" else other, form)


@dataclass(frozen=True)
class Dates:
    dialect: str
    zone: str

    def literal(self, day: date) -> str:
        return f"'{day}'" if self.dialect == "sqlite" else _filled(_form(self.dialect, "day"), f"'{day}'")

    def day(self, value: str, declared: str) -> str:
        """The date of a value whose type, where it is known, is `declared`."""
        if declared == "date" and self.dialect != "sqlite":
            return value
        zoned, form = _IN_ZONE.get(self.dialect, ("", ""))
        if zoned and re.search(zoned, declared):
            return _filled(form, value, exp.Literal.string(self.zone).sql(self.dialect))
        return _filled(_form(self.dialect, "day"), value)

    def comparable(self, value: str, declared: str) -> str:
        """What to compare with midnights: the column itself where that is right, so that an index serves."""
        as_it_is = self.dialect in _COMPARE_INSTANTS and is_time_type(declared)
        return value if as_it_is else self.day(value, declared)

    def start(self, unit: str, day: str) -> str:
        return day if unit == "day" else _filled(_form(self.dialect, unit), day)

    def moved(self, day: str, length: Length, sign: int = 1) -> str:
        """A day that its new month lacks becomes that month's last."""
        size, name = _DAYS_OR_MONTHS[length[1]]
        return _filled(_form(self.dialect, name), day, str(sign * size * length[0])) if length[0] else day

    def plus_days(self, day: str, count: str) -> str:
        return _filled(_form(self.dialect, "days"), day, count)
