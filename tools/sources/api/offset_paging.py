"""Pages by number or by offset, whose addresses are known ahead, so several are fetched at once."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from math import ceil

from tools.core.problem import Problem
from tools.net.response import HttpResponse
from tools.sources.api.ask import Ask
from tools.sources.api.errors import StatedError
from tools.sources.api.fetcher import Fetcher
from tools.sources.api.page import Page
from tools.sources.api.paging_guesses import paged
from tools.sources.api.paging_hints import PagingHints
from tools.sources.api.settings import Paging

_MOST_EMPTY = 3  # in a row; an API that filters after paging sends some
_NO_SUCH_PAGE = re.compile(
    r" answered (404|416)|out.of.range|invalid.page|no (such|more) |page (not found|does not exist)"
    r"|(past|beyond) the (end|last)|没有更多|超出范围",
    re.I,
)


class OffsetPages:
    def __init__(self, fetcher: Fetcher, ask: Ask, paging: Paging, at_once: int, most: int | None) -> None:
        self._fetcher, self._ask, self._paging = fetcher, ask, paging
        self._at_once, self._most = at_once, most
        self._ahead: deque[tuple[int, Future[HttpResponse]]] = deque()
        self._by_page = paging.style == "page"
        self._rows = self._pages = self._size = 0
        given = str(ask.param(paging.name))
        first = int(self._by_page) if paging.start is None else paging.start
        self.late_start = int(given) if given.isdecimal() and int(given) > first else None
        """The position at which the call asks to begin, where that skips rows."""
        self.unsure_of_start = False
        self.short_zero: Page | None = None
        """A page 0 that is either the first page, or the last under another number."""

    def __iter__(self) -> Iterator[Page]:
        start = self.late_start or self._paging.start
        position = int(self._by_page) if start is None else start
        opening = self._opening() if start is None and self._by_page else [self._get(position)]
        yield from opening
        page = opening[-1]
        empty = int(not len(page))
        while not self._is_last(page, empty):
            position += 1 if self._by_page else len(page) or self._size
            self._look_ahead(position, self._wanted(page))
            try:
                onward = self._fetcher.finish(self._ahead.popleft()[1])
            except Problem as problem:
                if not self._is_past_end(page, position, problem):
                    raise
                if _is_rejection(problem):
                    yield Page(page.url, 0, [], PagingHints())
                return
            if not (start == 0 and self._by_page and position == 1 and _is_copy(onward, page)):
                yield self._tallied(onward)
            page, empty = onward, 0 if len(onward) else empty + 1

    def _get(self, position: int) -> Page:
        return self._tallied(self._fetcher.get(self._at(position)))

    def _tallied(self, page: Page) -> Page:
        self._rows, self._pages = self._rows + len(page), self._pages + 1
        self._size = max(self._size, len(page))
        return page

    def _opening(self) -> list[Page]:
        """Page 1, with page 0 before it where the API counts from 0."""
        try:
            one = self._get(1)
        except Problem as problem:
            if not _is_rejection(problem):
                raise
            only = self._get(0)
            return [only, Page(only.url, 0, [], PagingHints())]
        if one.single or one.hints.is_first:
            return [one]
        probe = self._fetcher.start(self._at(0), probing=True)
        if len(one) and one.hints.more is not False and self._most != 1:
            self._look_ahead(2, min(self._wanted(one), self._at_once - 1))
        zero = self._page_zero(probe)
        if zero is None or not _differs(zero, one):
            return [one]
        if len(zero) < len(one):
            self.short_zero = zero
            return [one]
        return [self._tallied(zero), one]

    def _page_zero(self, probe: Future[HttpResponse]) -> Page | None:
        try:
            return self._fetcher.finish(probe)
        except Problem as problem:
            if not problem.is_outage:
                return None
        try:  # Page 0 makes some servers fail. With no page named, either kind gives its first.
            return self._fetcher.finish(self._fetcher.start(self._ask, probing=True))
        except Problem:
            self.unsure_of_start = True
            return None

    def _left(self, hints: PagingHints) -> int | None:
        """How many pages remain by the API's own figures."""
        if self._rows < (hints.expected or 0):
            return ceil(((hints.expected or 0) - self._rows) / (self._size or 1))
        if hints.pages is not None and hints.pages >= self._pages:
            return hints.pages - self._pages
        return 0 if self._rows == hints.expected else None

    def _is_last(self, page: Page, empty: int) -> bool:
        """A total may count pages, or this page's rows, or stop at a cap, so it ends only a short page."""
        hints = page.hints
        if page.single or hints.more is False:
            return True
        if empty:
            return empty == _MOST_EMPTY or not (hints.more or self._left(hints))
        return len(page) < self._size and self._left(hints) == 0 and not hints.leads_on

    def _is_past_end(self, page: Page, position: int, failure: Problem) -> bool:
        """Whether a failure after `page` means "no such page", rather than a fault or a limit on depth."""
        if page.hints.more or page.hints.link or page.hints.next_url:
            return False
        if self._left(page.hints) == 0:
            return True
        if not _is_rejection(failure) or not (
            len(page) < self._size or _NO_SUCH_PAGE.search(failure.message)
        ):
            return False
        # A page that is missing from the middle has others after it.
        self._look_ahead(position + (1 if self._by_page else self._size), 1)
        try:
            return not len(self._fetcher.finish(self._ahead.popleft()[1]))
        except Problem as problem:
            return _is_rejection(problem)

    def _wanted(self, page: Page) -> int:
        """How many pages to have on their way: those that seem to be left, and one to see the end."""
        left = self._left(page.hints)
        count = 1 if len(page) < self._size else self._at_once if left is None else left + 1
        return max(1, min(count, self._at_once, self._most - self._pages if self._most else count))

    def _look_ahead(self, position: int, count: int) -> None:
        if self._ahead and self._ahead[0][0] != position:  # a short page has shifted the offsets
            self._fetcher.abandon()
            self._ahead.clear()
        while len(self._ahead) < count:
            ahead = position + len(self._ahead) * (1 if self._by_page else self._size)
            self._ahead.append((ahead, self._fetcher.start(self._at(ahead))))

    def _at(self, position: int) -> Ask:
        return paged(self._ask, self._paging, position)


def _is_rejection(problem: Problem) -> bool:
    """Whether the API turned down that page, rather than failed."""
    says_so = isinstance(problem, StatedError) and _NO_SUCH_PAGE.search(problem.message)
    return problem.kind == "bad_request" or bool(says_so)


def _is_copy(one: Page, zero: Page) -> bool:
    return one.fingerprint == zero.fingerprint and not one.has_twins


def _differs(zero: Page, one: Page) -> bool:
    """APIs that count from 1 answer page 0 with their first page, their last, nothing or everything."""
    if not len(zero) or (zero.hints.page or 0) > (one.hints.page or 0):
        return False
    if not len(one):
        return True
    return zero.fingerprint != one.fingerprint and not one.shares_most_of(zero)
