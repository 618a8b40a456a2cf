"""The rows of `match_rows`: each left row, with its match or with nulls."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tools.analysis.columns import column_named, read_column
from tools.analysis.inherit import copied
from tools.analysis.matching.pairing import matches
from tools.core.problem import Problem
from tools.core.rows import Rows
from tools.results.result import Result
from tools.results.values import type_name

MOST_ROWS, MOST_OF_THE_FEWER = 1_000_000, 100_000
_PAIRS_SHOWN, _UNMATCHED_SHOWN, _COLUMNS_SHOWN = 12, 4, 10


def matched(
    left: Result, right: Result, left_column: str, right_column: str, check: Callable[[], None]
) -> Rows:
    fewer, more = sorted((left.origin.count, right.origin.count))
    if more > MOST_ROWS or fewer > MOST_OF_THE_FEWER:
        raise Problem.refused(
            f"match_rows takes up to {MOST_OF_THE_FEWER:,} rows against {MOST_ROWS:,}.",
            "Select the distinct names with sql_query, or one category at a time.",
        )
    left_column, right_column = column_named(left, left_column), column_named(right, right_column)
    names = _names(left, left_column)
    partner, score = np.full(len(names), -1), np.full(len(names), np.nan)
    for match in matches(names, _names(right, right_column), check):
        partner[match.left], score[match.left] = match.right, round(match.chance, 3)

    rows, columns = Rows(estimate=True), {}
    for side, result, deciding, places in (
        ("left", left, left_column, None),
        ("right", right, right_column, pa.array(partner, mask=partner < 0)),
    ):
        renamed = {name: f"{side}_{name}" for name in result.schema.names}
        for name, own in renamed.items():
            column = read_column(result, name)
            columns[own] = column if places is None else column.take(places)
            rows.lineage[own] = [(result.handle, name)]
        rows.meanings |= {renamed[name]: meaning for name, meaning in result.origin.meanings.items()}
        rows.doubts += copied(result, renamed, deciding)
    table = pa.table(columns | {"score": pa.array(score, from_pandas=True)})
    rows.batches = table.to_batches(65_536) or [table]

    unmatched, count = np.flatnonzero(partner < 0), int((partner >= 0).sum())
    rows.fields = {
        "matched": count,
        "unmatched": len(unmatched),
        "right_unmatched": right.origin.count - count,
    }
    least_sure = np.argsort(score, kind="stable")[: min(count, _PAIRS_SHOWN)]
    rows.preview = table.take(np.append(least_sure, unmatched[:_UNMATCHED_SHOWN]))
    shown = "Shown: the least sure pairs, then unmatched rows"
    if len(unmatched) > _UNMATCHED_SHOWN:
        shown += f" (a few of {len(unmatched):,}; for all, query WHERE score IS NULL)"
    rows.notes.append(f"{shown}. score is the chance that a pair is right.")
    if table.num_columns > _COLUMNS_SHOWN:
        rows.preview = rows.preview.select([f"left_{left_column}", f"right_{right_column}", "score"])
        rows.notes.append("The stored rows have every column of both, as left_* and right_*.")
    taken = {names[row] for row in np.flatnonzero(partner >= 0)}
    if repeats := sum(names[row] in taken for row in unmatched):
        rows.notes.append(
            f"{repeats} unmatched rows repeat a matched name, as each right row is used once. "
            "To give them all that match, match the distinct names and join."
        )
    return rows


def _names(result: Result, name: str) -> list[str | None]:
    column = read_column(result, name)
    if type_name(column.type) not in ("text", "integer"):
        raise Problem.bad_request(
            f"{name} holds {type_name(column.type)} values, not names.",
            "Give a column of text, or join with SQL.",
        )
    names: list[str | None] = column.cast(pa.large_string()).to_pylist()
    return names
