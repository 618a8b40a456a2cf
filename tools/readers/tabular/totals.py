"""Finds the rows that call themselves totals, and judges whether they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tools.core.doubt import Doubt
from tools.readers.tabular.cells import counted, matching, quoted
from tools.readers.tabular.grid import Row

_WORD = (
    r"(?:grand |sub[- ]?)?(?:total[es]?|totaal)|(?:zwischen)?summe|gesamt(?:betrag|summe|ergebnis)?|итого"
    r"|[合总小共]\s*计|[合總小]計|합계|汇总"
)
_TOTAL = re.compile(rf"(?i:{_WORD}|sum)(?: ?[(（][^()（）]{{1,20}}[)）])?[:： ]*")
# North Total, 华东小计, 合计金额; but also Colgate Total.
_OF_A_GROUP = (
    rf"(?i:.{{1,40}} (?:{_WORD})|(?:{_WORD})[:： (（].{{1,40}}"
    r"|.{0,20}(?:[合总小]计|汇总|总额).{0,8})[:： ]*"
)
_HINT = r"(?i)tota|sum|gesamt|итого|[计总計계]"
_LABEL_COLUMNS = 4
_MOST_JUDGED = 20_000
ROUNDING = 0.001
"""How far a total may be from the sum, as a share of it, because its parts were rounded."""


def is_total(row: Row) -> bool:
    """Whether the row calls itself a total."""
    return bool(_TOTAL.fullmatch(next((cell for cell in row if cell), "")))


@dataclass(frozen=True)
class Verdict:
    left_out: list[int] = field(default_factory=list)
    remarks: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    suspects: list[int] = field(default_factory=list)
    """The rows that the doubts are about."""


class Totals:
    """The rows whose label says total. Total is also a company's name, so the arithmetic has to agree."""

    def __init__(self, pieces: Iterable[pa.Table], *, of_groups: bool = True) -> None:
        """Without `of_groups`, only a label that says nothing else counts."""
        self.places: list[int] = []
        self._rows: list[pa.Table] = []
        self._labels: list[str] = []
        self._count = self._height = 0
        pattern = f"{_TOTAL.pattern}|{_OF_A_GROUP}" if of_groups else _TOTAL.pattern
        for piece in pieces:
            if (labels := _labels(piece, pattern)) is not None:
                found = pc.indices_nonzero(labels.is_valid())
                self._count += len(found)
                if len(found) and len(self.places) <= _MOST_JUDGED:
                    self.places += [self._height + place for place in found.to_pylist()]
                    self._rows.append(piece.take(found))
                    self._labels += labels.drop_null().to_pylist()
            self._height += len(piece)
        self._plain = np.array([bool(_TOTAL.fullmatch(label)) for label in self._labels], bool)

    @property
    def are_mixed(self) -> bool:
        return bool(self._plain.any() and not self._plain.all())

    @property
    def cells(self) -> dict[str, pa.Array]:
        """Of these rows, as text."""
        return {
            name: pa.concat_arrays([rows.column(i).combine_chunks().cast(pa.string()) for rows in self._rows])
            for i, name in enumerate(self._rows[0].column_names)
        }

    def judge(self, others: Iterable[pa.Table], own: pa.Table) -> Verdict:
        """`own` is these rows typed, and `others` the rest."""
        above = np.array(self.places) - np.arange(len(self.places))
        agree = _add_up(above, others, own, self._plain)
        plain = [label for label in self._labels if _TOTAL.fullmatch(label)]
        label = quoted((plain or self._labels)[0])
        kinds = zip(own.schema.types, next(iter(others)).schema.types, strict=True)
        marked = bool(plain) or any(k == pa.string() and pa.types.is_temporal(usual) for k, usual in kinds)
        # A lone Total Recall may be film number 3, below numbers 1 and 2; but no film stands among dates.
        telling = marked or self._count > 1 or self.places[0] == self._height - 1 > 2
        sure = telling and agree.all() and len(agree) == self._count
        if not (sure or marked or (telling and agree.mean() > 0.5)):
            return Verdict()
        rows = f"{counted(self._count, 'row')} labelled like {label}"
        if self.places == [self._height - 1]:
            left_out = f"Left out the last row, {label}: it sums the others."
            kept = f"The last row, {label}, is kept: it is not the sum of the others."
        else:
            left_out = f"Left out {rows}: each sums other rows."
            kept = f"Kept {rows}, as the sums do not all agree. Filter out any totals before adding up."
        if sure:
            return Verdict(self.places, (left_out,))
        return Verdict(doubts=(Doubt("total_disagrees", kept),), suspects=self.places)


def leaving_out(pieces: Iterable[pa.Table], places: list[int]) -> Iterator[pa.Table]:
    start = 0
    for piece in pieces:
        here = [place - start for place in places if start <= place < start + len(piece)]
        yield piece.filter(~np.isin(np.arange(len(piece)), here)) if here else piece
        start += len(piece)


def _labels(piece: pa.Table, pattern: str) -> pa.Array | None:
    """From a row's first columns or, as a total's label may stand beside its figure, its first cell."""
    columns = piece.columns
    texts = [column for column in columns[:_LABEL_COLUMNS] if column.type == pa.string()]
    if columns[0].null_count and (every := [column for column in columns if column.type == pa.string()]):
        texts.append(reduce(pc.coalesce, every))
    # The pattern is slow to compile, and most columns hold none of its words.
    texts = [column for column in texts if pc.any(pc.match_substring_regex(column, _HINT)).as_py()]
    labels = [pc.if_else(matching(column, pattern), column, None) for column in texts]
    return pc.coalesce(*labels).combine_chunks() if labels else None


def _add_up(above: np.ndarray, others: Iterable[pa.Table], own: pa.Table, plain: np.ndarray) -> np.ndarray:
    """Whether each row holds the sum of the rows since the total before it, of all above it, or of all."""
    blocks = {name: np.zeros(len(above) + 1) for name in numeric(own)}
    start = 0
    for piece in others:
        block = np.searchsorted(above, np.arange(start, start + len(piece)), "right")
        for name in blocks.keys() & numeric(piece):
            blocks[name] += np.bincount(block, floats(piece[name]), len(above) + 1)
        start += len(piece)
    if not blocks:
        return np.zeros(len(above), bool)
    stated = np.array([floats(own[name]) for name in blocks])
    between = np.array(list(blocks.values()))
    running = between.cumsum(axis=1)
    spans = (between[:, :-1], np.diff(above, prepend=0)), (running[:, :-1], above), (running[:, -1:], start)
    # A closing total with no figures is one whose formulas were never calculated, or one of nothing.
    agree = plain & (above == start) & np.array([own[n].is_null().to_pylist() for n in blocks]).all(axis=0)
    agree |= plain & (start == 0) & ~stated.any(axis=0)
    for sums, rows in spans:
        equal = (stated != 0) & (abs(sums - stated) <= abs(stated) * ROUNDING)
        unequal = (stated != 0) & ~equal
        hits, misses = equal.sum(axis=0), unequal.sum(axis=0)
        only_means = (~unequal | is_like_mean(stated, sums, rows)).all(axis=0)
        convincing = plain | (hits > misses) | (only_means & (equal & is_unlikely(stated)).any(axis=0))
        # Any row may share its year with the one above, so the total of one row has to repeat it whole.
        agree |= (hits > 0) & ((misses == 0) | ((rows > 1) & convincing))
    return np.asarray(agree)


def is_like_mean(stated: np.ndarray, sums: np.ndarray, rows: np.ndarray | int) -> np.ndarray:
    """A row of totals holds averages too, under prices and rates."""
    return np.asarray((abs(sums) / 2 <= abs(stated) * rows) & (abs(stated) * rows <= abs(sums) * 2))


def is_unlikely(stated: np.ndarray) -> np.ndarray:
    """Small whole numbers often add up by chance."""
    return np.asarray((abs(stated) >= 100) | (stated % 1 != 0))


def numeric(table: pa.Table) -> list[str]:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return [field.name for field in table.schema if any(test(field.type) for test in tests)]


def floats(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(np.nan_to_num(column.cast(pa.float64(), safe=False).to_numpy()))
