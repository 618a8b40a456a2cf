"""Decides whether an answer needs a closer look. An ordinary look-up is not parsed, and loads no parser."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from tools.core.dates import today_in
from tools.core.doubt import Doubt
from tools.core.meaning import Meaning
from tools.core.rows import Rows
from tools.results.values import plain_rows
from tools.sql.advice.answer import ARBITRARY_ROWS, Answer
from tools.sql.advice.running import running_period
from tools.sql.probe import Probe

_AGGREGATE = re.compile(r"\b(?:count|sum|avg|min|max|total|median)\s*\(", re.IGNORECASE)
_MAY_MISLEAD = re.compile(r"\b(?:avg|join)\b|/", re.IGNORECASE)
_SEVERAL_TABLES = re.compile(r"\bfrom\b.*,|\b(?:limit|fetch)\b.*\)", re.IGNORECASE | re.DOTALL)
_GROUPED = re.compile(r"\bgroup\s+by\b", re.IGNORECASE)
_LAST_LIMIT = re.compile(r"\b(?:limit|fetch\s+first)\s+([0-9]{1,12})[\w\s;]*$", re.IGNORECASE)
_ORDERED = re.compile(r"\border\s+by\b", re.IGNORECASE)
_EQUALS_TEXT = re.compile(r"=\s*['\":]")
_OTHER_TEXT = re.compile(r"(?:\bin\s*\(|<>|!=)\s*['\":]", re.IGNORECASE)
_ZERO = re.compile(r"-?0+(?:\.0*)?")


def review(
    sql: str,
    params: Mapping[str, Any],
    probe: Probe,
    rows: Rows,
    head: pa.Table,
    count: int,
    *,
    is_compiled: bool = False,
) -> list[Doubt]:
    """The doubts about a query's answer, its own and inherited. Other advice goes into `rows.notes`, and
    what its columns mean into `rows.meanings`.

    The joins and arithmetic of a query that we compiled need no judging.
    """
    today = today_in(probe.context.timezone)
    answer = Answer(
        head,
        count,
        found_nothing=found_nothing(sql, head, count),
        may_be_misspelt=_may_be_misspelt(sql, head),
        running=running_period(head, today) if _GROUPED.search(sql) else None,
        is_sound=is_compiled,
    )
    if any(meaning != Meaning() for table in rows.input_meanings.values() for meaning in table.values()):
        from tools.sql.advice.meanings import carried

        rows.meanings = carried(sql, probe.dialect, head.column_names, rows.input_meanings)
    doubts = []
    several = _AGGREGATE.search(sql) and _SEVERAL_TABLES.search(sql)
    if (
        answer.found_nothing
        or answer.may_be_misspelt
        or answer.running
        or (not is_compiled and (several or _MAY_MISLEAD.search(sql)))
        or any(rows.inputs.values())
    ):
        from tools.sql.advice.parsed import judge

        doubts = judge(sql, params, probe, rows, answer)
    limit = _LAST_LIMIT.search(sql)
    if limit and 1 < count == int(limit[1]) and not _ORDERED.search(sql):
        doubts.append(replace(ARBITRARY_ROWS, detail=limit[1]))
    return doubts


def found_nothing(sql: str, head: pa.Table, count: int) -> bool:
    """Whether there are no rows, or one row of aggregates that are all zero or NULL, labels aside."""
    if count != 1 or not _AGGREGATE.search(sql):
        return count == 0
    figures = [cell for cell in plain_rows(head)[0] if not (isinstance(cell, str) and f"'{cell}'" in sql)]
    return bool(figures) and all(map(_is_blank, figures))


def _may_be_misspelt(sql: str, head: pa.Table) -> bool:
    """An equality that matches nothing leaves a zero. A list, or an exception, leaves no sign."""
    if not _AGGREGATE.search(sql):
        return False
    if _OTHER_TEXT.search(sql):
        return True
    columns = zip(*plain_rows(head.slice(0, 50)), strict=True) if _EQUALS_TEXT.search(sql) else ()
    return any(all(map(_is_blank, column)) for column in columns)


def _is_blank(cell: object) -> bool:
    return cell is None or bool(_ZERO.fullmatch(str(cell)))
