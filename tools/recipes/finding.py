"""Finds saved reports by their words or their period."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date

from tools.core.period import Period, read_period
from tools.core.problem import Problem
from tools.publish.lines import block_lines
from tools.publish.saved import SavedReport
from tools.text.terms import find_terms

_MOST_TERMS = 24
_SAY_NOTHING = frozenset(
    ["a", "an", "the", "of", "on", "in", "for", "and", "or", "to", "about", "our", "we", "report", "reports"]
)
_SAYS_NOTHING = re.compile("报告|报表|关于|的")


class Search:
    """English words count in any of their forms, and Chinese ones wherever they are written."""

    def __init__(self, words: str, today: date) -> None:
        text = _SAYS_NOTHING.sub(" ", _folded(words[:500])).strip() or _folded(words[:500])
        terms = [*find_terms(text, _SAY_NOTHING)] or [*find_terms(text)]
        starts = (_start_of_forms(text[start:end], stem) for start, end, stem in terms)
        self._terms = {start: _pattern(start) for start in list(dict.fromkeys(starts))[:_MOST_TERMS]}
        self._period: Period | None = None
        with suppress(Problem):
            self._period = read_period(words, today)

    def hits(self, text: str) -> int:
        folded = _folded(text)
        return sum(start in folded and bool(pattern.search(folded)) for start, pattern in self._terms.items())

    def among(self, reports: Sequence[SavedReport], most: int) -> tuple[list[SavedReport], bool]:
        """The first with all its words or, failing that, with the most of them; and whether they have all."""
        # The Markdown file is quick to read, but has the queries too, so it only rules reports out.
        at_most: dict[str, int] = {}

        def having(count: int) -> Iterator[SavedReport]:
            for saved in reports:
                if saved.id not in at_most:
                    at_most[saved.id] = self._hits_in(
                        lambda each: each.path("md").read_text("utf-8"), saved, count
                    )
                if self._is_of_the_period(saved) or (
                    at_most[saved.id] >= count and self._hits_in(_text_of, saved, 0) >= count
                ):
                    yield saved

        wanted = len(self._terms)
        for count in range(wanted, wanted - 1 if self._period else max(wanted // 2, 1) - 1, -1):
            if count and (found := [saved for _, saved in zip(range(most), having(count), strict=False)]):
                return found, count == wanted
        return [], True

    def _hits_in(self, text_of: Callable[[SavedReport], str], saved: SavedReport, if_unread: int) -> int:
        try:
            return self.hits(f"{saved.title} {' '.join(saved.manifest.params.values())} {text_of(saved)}")
        except (Problem, OSError, ValueError):
            return if_unread

    def _is_of_the_period(self, saved: SavedReport) -> bool:
        """It is about those days, or was written in them."""
        if not self._period:
            return False
        day = saved.created.date()
        spans = [
            Period(day, day),
            *([read_period(saved.manifest.period, day)] if saved.manifest.period else []),
        ]
        return any(self._period.start <= span.start and span.end <= self._period.end for span in spans)


def _text_of(saved: SavedReport) -> str:
    report = saved.report
    return "\n".join(line for block in report.blocks for line in block_lines(report, block))


def _folded(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower()


def _start_of_forms(word: str, stem: str) -> str:
    """`deliver`, for delivery and deliveries."""
    start = stem.removesuffix("i")
    while not word.startswith(start):
        start = start[:-1]
    return start if len(start) > 2 and word.isascii() else word


def _pattern(start: str) -> re.Pattern[str]:
    if not start.isascii():
        return re.compile(re.escape(start))
    ending = r"(?!\d)" if start.isdigit() else "[a-z]{0,6}(?![a-z])" if len(start) > 3 else "s?(?![a-z])"
    return re.compile(rf"(?<![{'0-9' if start.isdigit() else 'a-z'}]){re.escape(start)}{ending}")
