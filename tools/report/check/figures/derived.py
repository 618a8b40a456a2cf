"""The differences, growths, shares and sums that a clause may be giving."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from tools.report.check.data.grid import Cell
from tools.report.check.data.values import Value, added, bases_of, changes, share, share_of_sum, times
from tools.report.check.figures.scope import Scope
from tools.report.check.language.names import HINTED

_MOST_CELLS = 40  # past this many, the clause has not said what it is about
_FEW = 4
_MOST_OTHERS = 8
_A_SHARE = re.compile(
    r"\b(?:of|share|account\w*|ma[dk]es? up|making up|represent\w*|margin|rate)\b|[(（占比率]|份额", re.I
)
_TIMES = re.compile(r" ?(?:x\b|×|times|-?fold|倍)")


def derivations(scope: Scope, bound: Sequence[Cell], is_a_cell: bool = False) -> Iterator[Value]:
    """Only of cells that the sentence names, or whose figures it gives, so that few could match by chance.

    Where the figure `is_a_cell` that its clause does not describe, the clause must ask for a derivation.
    """
    figure, sentence, numeral = scope.figure, scope.sentence, scope.figure.numeral
    if is_a_cell and figure.role in ("to", "from"):
        return
    bound = [cell for cell in bound if cell.grid is scope.grid]
    levels = [cell for cell in scope.grid.cells(_rows(scope)) if not cell.column.is_change] or bound
    named = [cell for cell in levels if cell.at in (scope.places or ())] or levels
    subjects = [cell for cell in named if scope.is_in_period(cell)]
    is_change = figure.role == "change"
    is_telling = numeral.is_distinctive or (len(named) <= _FEW and numeral.digits >= 10)
    may_be_change = is_change or numeral.sign or (is_telling and not is_a_cell)
    if may_be_change:
        lines = dict.fromkeys(
            tuple(cell.grid.over_time(cell)) for cell in [c for c in named if c.period] or levels
        )
        for line in list(lines)[:_MOST_CELLS]:
            yield from (each for pair in _steps(scope, line) for each in changes(*pair, over_time=True))
    if len(subjects) > _MOST_CELLS:
        return
    is_over_time = (
        is_change
        and figure.cue
        and figure.cue.kind == "move"
        and figure.cue.sign
        and any(c.time for c in named)
    )
    is_gap = is_change or (not numeral.percent and (may_be_change or sentence.cued(figure.wide, "compare")))
    is_share = numeral.percent and _A_SHARE.search(sentence.text, figure.wide.start, figure.own.stop)
    for base, other in [] if is_over_time else _pairs(scope, subjects, bound):
        if _TIMES.match(numeral.after):
            yield from times(other, base)
        elif is_gap:
            yield from changes(base, other, over_time=False)
        elif is_share and abs(other.number) <= abs(base.number) and not _is_a_rate(other):
            yield from share(other, [base])
    if not is_change:
        yield from _shares(scope, subjects) if is_share else ()
        for total in _sums(scope):
            yield total
            if is_share and scope.grid.is_whole and not _is_a_rate(first := total.cells[0]):
                yield from share_of_sum(total, scope.grid.peers(first))


def _rows(scope: Scope) -> list[int]:
    grid = scope.grid
    if grid.has_one_subject:
        return list(range(len(grid.rows)))
    rows = scope.rows or list(grid.totals)[:1]
    if "total" not in scope.sentence.said(scope.figure.wide):
        rows = [row for row in rows if not grid.is_total(row)] or rows
    # "Revenue rose" may go on about a row, and not mean the total.
    return rows + scope.rows_in_context if all(map(grid.is_total, rows)) else rows


def _steps(scope: Scope, line: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
    """The pairs of periods that a change may be between."""
    named = [cell for cell in line if cell.is_in(scope.sentence.dated(scope.sentence.whole))][:_MOST_CELLS]
    ends = line[-_MOST_CELLS:] if named or scope.figure.numeral.is_distinctive else line[-1:]
    pairs = [(base, cell) for cell in [*named, *ends] for base in bases_of(cell)]
    pairs += [(line[0], line[-1]), *combinations(named, 2)]
    yield from (pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1] and scope.spans(*pair))


def _pairs(scope: Scope, subjects: Sequence[Cell], bound: Sequence[Cell]) -> list[tuple[Cell, Cell]]:
    """Cells in one row or column, of which the sentence names or gives both."""
    grid, said = scope.grid, scope.sentence.said(scope.sentence.whole)
    rows = [row for facet in grid.facets for label in facet.names.best(said) for row in facet.rows[label]]
    places = grid.heads.best(said, HINTED)
    pairs = [*combinations(bound[:_MOST_OTHERS], 2), *product(bound[:_MOST_OTHERS], subjects)]
    for cell in subjects:
        others = [*grid.cells(rows, [cell.at]), *grid.cells([cell.row], places)]
        pairs += [(cell, each) for each in others if each.time == cell.time][:_MOST_OTHERS]
    return [
        pair
        for a, b in dict.fromkeys(pairs)
        if a != b and (a.at == b.at or (a.row == b.row and not (a.is_change or b.is_change)))
        for pair in ((a, b), (b, a))
    ]


def _shares(scope: Scope, subjects: Sequence[Cell]) -> Iterator[Value]:
    grid = scope.grid
    for cell in subjects:
        if _is_a_rate(cell):
            continue
        totals = [each for each in grid.cells(list(grid.totals), [cell.at]) if each.time == cell.time]
        row = [each for each in grid.cells([cell.row]) if each.time == cell.time and not each.is_change]
        # A total is the largest in its row, whatever it is called.
        for whole in [
            *totals[:4],
            *(
                [max(row, key=lambda each: each.number)]
                if row[2:] and scope.figure.numeral.is_distinctive
                else []
            ),
        ]:
            yield from share(cell, [whole]) if whole != cell else ()
        column = grid.peers(cell) if grid.facets else grid.over_time(cell)
        if grid.is_whole and not totals and column[1:]:
            yield from share(cell, column, f"sum({cell.column.name})")


def _sums(scope: Scope) -> Iterator[Value]:
    """Of the rows that it names, or of all."""
    grid, sentence = scope.grid, scope.sentence
    if not scope.figure.numeral.is_distinctive and not sentence.cued(sentence.whole, "total"):
        return
    if scope.rows is None and not grid.is_whole:
        return
    groups: dict[object, list[Cell]] = {}
    for cell in scope.cells():
        groups.setdefault(cell.at, []).append(cell)
    for cells in groups.values():
        column = cells[0].column
        is_additive = not column.unit.ratio or "share" in column.measure
        if len(cells) > 1 and is_additive and not any(grid.is_total(cell.row) for cell in cells):
            yield added(cells, f"sum({column.name}) of {len(cells)} rows" if cells[3:] else "")


def _is_a_rate(cell: Cell) -> bool:
    return cell.column.unit.percent or cell.column.unit.ratio
