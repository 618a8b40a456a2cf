"""`explain_change` over a stored result, whose columns hold both periods."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from tools.analysis.change.additive import faults
from tools.analysis.change.measure import PRICE, Amounts, Kind, Measure, numeric
from tools.analysis.change.rows import MOST_DIMENSIONS, Check, explained, figure_meanings, on_lengths
from tools.analysis.columns import column_named, read_column, text_columns
from tools.analysis.inherit import added_up
from tools.core.doubt import Doubt
from tools.core.meaning import Meaning
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.results.result import Result

MOST_ROWS = 5_000_000

_FORMS = 'Give before and after as a column each, as "refunds/orders", or as "quantity*price".'
_SIGNS: dict[str, Kind] = {"/": "ratio", "*": "product"}


@dataclass(frozen=True)
class _Term:
    """One period's column, or its two."""

    kind: Kind
    columns: tuple[str, ...]

    @property
    def summed(self) -> tuple[str, ...]:
        return self.columns[:1] if self.kind == "product" else self.columns


def explain_result(
    result: Result, by: Sequence[str], before: str | None, after: str | None, check: Check
) -> Rows:
    if result.origin.count > MOST_ROWS:
        raise Problem.refused(
            f"explain_change takes up to {MOST_ROWS:,} rows.",
            "Add them up by its dimensions with sql_query first.",
        )
    notes = []
    if not before or not after:
        before, after = _only_pair(result, before, after)
        notes.append(f"Took before={before}, after={after}.")
    then, now = _term(result, before), _term(result, after)
    if then.kind != now.kind:
        raise Problem.bad_request("before and after are not of the same form.", _FORMS)
    if now.kind == "product":
        notes.append(f"{now.columns[0]} is taken for the quantity.")
    figures, summed = [*then.columns, *now.columns], [*then.summed, *now.summed]
    doubts = [doubt for name in dict.fromkeys(summed) for doubt in _adding_doubts(result, name)]
    by = list(dict.fromkeys(column_named(result, name) for name in by)) or _usual_dimensions(result, figures)

    measure = _measure(result, then, now)
    rows, names = explained(measure, by, lambda name: read_column(result, name), check)
    rows.notes += [*on_lengths(measure, result.origin.period_before, result.origin.period), *notes]
    rows.doubts += [*added_up(result, [*by, *figures], summed), *doubts]
    known = result.origin.meanings
    rows.meanings = {names[name]: known[name] for name in by if name in known}
    rows.meanings |= figure_meanings(measure, _meaning(result, then), _meaning(result, now))
    drawn = {"slice": by, "before": then.columns, "after": now.columns} | {names[name]: [name] for name in by}
    (table,) = rows.batches
    rows.lineage = {
        name: [(result.handle, each) for each in drawn.get(name, figures)] for name in table.column_names
    }
    return rows


def _only_pair(result: Result, before: str | None, after: str | None) -> tuple[str, str]:
    """Such as `revenue_before` with `revenue` or `revenue_after`."""
    names = result.schema.names
    pairs = [
        (name, later)
        for name in names
        if name.endswith("before")
        for later in (name.removesuffix("before") + "after", name.removesuffix("before")[:-1])
        if later in names and before in (None, name) and after in (None, later)
    ]
    if len(pairs) != 1:
        raise Problem.bad_request(
            "A handle needs before and after.", f"{_FORMS} It has {', '.join(names[:30])}."
        )
    return pairs[0]


def _term(result: Result, text: str) -> _Term:
    """A column's own name may hold a sign."""
    known = {name.casefold() for name in result.schema.names}
    signs = [] if text.casefold() in known else list(re.finditer("[/*]", text))
    splits = [(sign[0], text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in signs]
    for sign, *names in sorted(
        splits, key=lambda split: not known >= {name.casefold() for name in split[1:]}
    ):
        if sign == "*":
            names.sort(key=lambda name: bool(PRICE.search(name)))
        return _Term(_SIGNS[sign], tuple(column_named(result, name) for name in names))
    return _Term("sum", (column_named(result, text),))


def _adding_doubts(result: Result, column: str) -> list[Doubt]:
    found = faults(result.origin, column)
    if "metric" in found:
        raise Problem.bad_request(
            f"The rows of {column} do not add up to that metric.",
            "Give metric and period, in place of a handle.",
        )
    if "average" in found:
        raise Problem.bad_request(
            f"{column} is an average or a ratio, so its rows do not add up.",
            'Give the two sums that it is made of, as in before="refunds_before/orders_before".',
        )
    note = (
        f"{column} counts distinct values. Its rows were added up, which is right only if no value is in "
        "several rows. If none is, use count(*) over the distinct values."
    )
    return [Doubt("distinct_counts", note, subject=column)] if found else []


def _usual_dimensions(result: Result, figures: Sequence[str]) -> list[str]:
    names = [name for name in text_columns(result) if name not in figures]
    if not 0 < len(names) <= MOST_DIMENSIONS:
        choices = ", ".join(name for name in result.schema.names[:30] if name not in figures)
        raise Problem.bad_request(
            f"{result.handle} has {len(names) or 'no'} columns of text to slice by.",
            f"Set by to some of: {choices}." if choices else "Group its query by some dimensions.",
        )
    return names


def _measure(result: Result, then: _Term, now: _Term) -> Measure:
    parts = [
        Amounts(*(numeric(name, read_column(result, name)) for name in names))
        for names in zip(then.columns, now.columns, strict=True)
    ]
    for column, name in ((parts[-1].before, then.columns[-1]), (parts[-1].after, now.columns[-1])):
        if column.null_count == len(column):
            raise Problem.bad_request(
                f"{name} has no values, so that period is not known.", "Check the query's period and filters."
            )
    if then.kind != "product":
        return Measure(then.kind, *parts)
    quantity, price = parts
    values = (
        pa.chunked_array([count * each])
        for count, each in zip(quantity.floats(), price.floats(), strict=True)
    )
    return Measure("product", Amounts(*values), quantity)


def _meaning(result: Result, term: _Term) -> Meaning:
    first, *others = (result.origin.meanings.get(name, Meaning()) for name in term.columns)
    if not others:
        return first
    if term.kind == "product":
        return Meaning(format=others[0].currency)
    is_share = first.format and first.format == others[0].format
    return Meaning(format="percent" if is_share else "" if others[0].currency else first.currency)
