"""Tables with few lines or none, known by the way their cells stand in columns."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import mean, median

from tools.readers.pdf.lines import Line
from tools.readers.pdf.page import Box
from tools.readers.pdf.words import Word, unwrapped
from tools.readers.spans import EMPTY, PRICE, Cell

Column = tuple[float, float]

_WIDEST_GAP = 2.2  # between rows, in heights of a line
_SLIGHTLY = 0.15
_MOST_LONE_LINES = 6
_PROSE_BYTES = 32
_LIST_MARK = re.compile(r"\W|\(?(\d{1,2}(\.\d+)*|[a-zA-Z]|[ivx]+)[.)]|\[\d+\]")


def runs(lines: list[Line]) -> list[list[Line]]:
    """Stretches of a page in which lines have several phrases, with the lone phrases that belong there."""
    found: list[list[Line]] = []
    start = end = -1
    for at, line in enumerate(lines):
        if len(line.phrases) < 2:
            continue
        if start >= 0 and _goes_on(lines[start:end], lines[end : at + 1]):
            end = at + 1
            continue
        if start >= 0:
            found.append(_widened(lines, start, end, at, found))
        start, end = at, at + 1
    if start >= 0:
        found.append(_widened(lines, start, end, len(lines), found))
    return found


def _goes_on(run: list[Line], more: list[Line]) -> bool:
    *lone, line = more
    if len(lone) > _MOST_LONE_LINES or any(_gap(*pair) > _WIDEST_GAP for pair in pairwise([run[-1], *more])):
        return False
    body = [each for each in run[-8:] if each.has_amount]
    if len(body) > 1 and not line.has_amount and len(line.phrases) >= len(body[-1].phrases):
        usual = max(_gap(*pair) for pair in pairwise(run[-4:]))
        if max(_gap(*pair) for pair in pairwise([run[-1], *more])) > usual + 0.4:
            return False  # the header of another table
    columns = columns_of([*run[-8:], line])
    if len(body) > 1 and line.has_amount:
        astride = sum(
            len(_under(phrase, columns)) > 1 for each in (body[-1], line) for phrase in each.phrases
        )
        if astride > 1:
            return False
    if len(lone) == 1 and line.has_amount and len(line.phrases) >= len(columns) - 1 > 1:
        return True  # a label over a group of rows may be of any length
    return all(len(under := _under(each.box, columns)) < 2 or (under[0] > 0 and not body) for each in lone)


def _widened(lines: list[Line], start: int, end: int, limit: int, earlier: list[list[Line]]) -> list[Line]:
    """With the top of a tall header, and the rest of a last row that wraps."""
    columns = columns_of(lines[start:end])
    between_rows = max((_gap(*pair) for pair in pairwise(lines[start:end][-4:])), default=0)

    def wraps(line: Line, gap: float) -> bool:
        under = _under(line.box, columns)
        return len(under) == 1 and gap < between_rows + (_SLIGHTLY if under[0] else -_SLIGHTLY)

    taken = earlier[-1][-1] if earlier else None
    while start and (above := lines[start - 1]) is not taken and (gap := _gap(above, lines[start])) < 0.8:
        is_heading = above.box.height > 1.15 * lines[start].box.height
        if is_heading or not (above.box.left > columns[0][1] or wraps(above, gap)):
            break
        start -= 1
    while end < limit and wraps(lines[end], _gap(lines[end - 1], lines[end])):
        end += 1
    return lines[start:end]


def columns_of(lines: list[Line]) -> list[Column]:
    """The fullest lines set the columns. A phrase that lies over several of them spans."""
    columns: list[Column] = []
    for line in sorted(lines, key=lambda line: (not line.has_amount, -len(line.phrases))):
        for phrase in line.phrases:
            under = _under(phrase, columns)
            if not under:
                columns = sorted([*columns, (phrase.left, phrase.right)])
            elif len(under) == 1:
                left, right = columns[under[0]]
                columns[under[0]] = min(left, phrase.left), max(right, phrase.right)
    users: dict[int, set[Line]] = defaultdict(set)
    for line in lines:
        for phrase in line.phrases:
            if len(under := _under(phrase, columns)) == 1:
                users[under[0]].add(line)
    # A header may stand to the left of its figures. Columns that never share a line are one.
    merged, used = columns[:1], users[0]
    for at in range(1, len(columns)):
        if used & users[at]:
            merged.append(columns[at])
            used = users[at]
        else:
            merged[-1], used = (merged[-1][0], columns[at][1]), used | users[at]
    return merged


def rows_of(lines: list[Line], rules: dict[int, list[Box]]) -> list[tuple[int, list[Cell]]]:
    """Each with its page. Columns of prose, a list and the labels of a chart give no rows."""
    columns = columns_of(lines)
    placed = [_placed(line, columns) for line in lines]
    texts = [[row[at].text for row in placed if row[at].text] or [""] for at in range(len(columns))]
    numeric = [at for at, each in enumerate(texts) if mean(map(_is_mostly_digits, each)) >= 0.5]
    prose = [each for each in texts if median(len(text.encode()) for text in each) > _PROSE_BYTES]
    is_list = mean(bool(_LIST_MARK.fullmatch(text)) for text in texts[0]) > 0.6
    has_figures = any(at > 0 and len(texts[at]) > 1 for at in numeric)
    if len(columns) - is_list < (2 if has_figures else 3) or len(prose) > (1 if has_figures else 0):
        return []
    starts = [*_row_starts(lines, placed, numeric, rules), len(lines)]
    rows = [(lines[start].page, _joined(placed[start:end])) for start, end in pairwise(starts)]
    full = [row for _, row in rows if sum(cell is not EMPTY for cell in row) > max(1, len(columns) / 2)]
    return rows if len(full) >= max(2 if has_figures else 4, len(rows) / 3) else []


def _is_mostly_digits(text: str) -> bool:
    return bool(PRICE.match(text)) or 3 * sum(map(str.isdigit, text)) >= sum(map(str.isalnum, text)) > 0


def _placed(line: Line, columns: list[Column]) -> list[Cell]:
    row = [EMPTY] * len(columns)
    for phrase in line.phrases:
        under = _under(phrase, columns)
        cell = Cell(phrase.text)
        # Only a header stands for each column that it spans; a figure would be counted twice.
        for at in under[:1] if line.has_amount or under[:1] == [0] else under:
            row[at] = cell if row[at] is EMPTY else Cell(f"{row[at].text} {phrase.text}")
    return row


def _row_starts(
    lines: list[Line], placed: list[list[Cell]], numeric: list[int], rules: dict[int, list[Box]]
) -> list[int]:
    """The first line of each row. A line with figures has a row; one without may be a cell that wraps."""
    keys = [at for at in numeric if at] or [0]
    first = next((at for at, line in enumerate(lines) if line.has_amount), 0)
    anchors = [
        at
        for at, row in enumerate(placed)
        if at == 0
        or lines[at].has_amount
        or (at > first and 2 * sum(row[key] is not EMPTY for key in keys) >= len(keys))
    ]
    # gaps[at] is the one above line `at`.
    gaps = [0, *(_parting(above, below, rules) for above, below in pairwise(lines))]
    cuts = [_cut(lines, gaps, start, end) for start, end in pairwise(anchors)]
    usual = median(gaps[at] for at in cuts) if cuts else 0

    def runs_on(at: int) -> bool:
        if gaps[at] < usual - _SLIGHTLY:
            return True
        wraps = EMPTY in (placed[at - 1][0], placed[at][0]) or lines[at].box.text[:1].islower()
        return gaps[at] < usual + _SLIGHTLY and at >= first and wraps

    return sorted({0, *cuts, *(at for at in range(1, len(lines)) if not runs_on(at))})


def _cut(lines: list[Line], gaps: list[float], start: int, end: int) -> int:
    """Where one row ends, between its figures and the next row's: at the widest gap.

    Between like gaps, the file's own order tells, as it mostly holds a table row by row.
    """
    widest = max(gaps[start + 1 : end + 1])
    places = [at for at in range(start + 1, end + 1) if gaps[at] > widest - _SLIGHTLY]
    opening = min(word.order for word in lines[end].words)
    if opening > max(word.order for word in lines[start].words):
        places = [at for at in places if lines[at].words[0].order >= opening][:1] or places
    return next((at for at in reversed(places) if not lines[at].box.text[:1].islower()), places[-1])


def _joined(lines: list[list[Cell]]) -> list[Cell]:
    if len(lines) == 1:
        return lines[0]
    texts = (unwrapped(cell.text for cell in column) for column in zip(*lines, strict=True))
    return [Cell(text) if text else EMPTY for text in texts]


def _parting(above: Line, below: Line, rules: dict[int, list[Box]]) -> float:
    """The gap between two lines, where a rule or a new page counts as a wide one."""
    if above.page != below.page:
        return _WIDEST_GAP
    one, other = above.box, below.box
    return _gap(above, below) + any(
        one.middle < top <= bottom < other.middle and left < other.right and right > other.left
        for left, top, right, bottom in rules[above.page]
    )


def _under(phrase: Word, columns: list[Column]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if phrase.left <= right and phrase.right >= left]


def _gap(above: Line, below: Line) -> float:
    return (below.box.top - above.box.bottom) / min(above.box.height, below.box.height)
