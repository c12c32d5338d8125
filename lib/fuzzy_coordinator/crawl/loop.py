"""The crawl loop, and the breadth-first frontier."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import closing, nullcontext, suppress
from functools import partial
from typing import NamedTuple, Protocol

from yarl import URL

from fuzzy_coordinator.crawl.fetcher import Fetcher, FetchError, Rules
from fuzzy_coordinator.crawl.pages import Page
from fuzzy_core.cancellation import cancelled_by
from fuzzy_core.deadline import Deadline
from fuzzy_core.streams import Stream
from fuzzy_documents.readers import UnreadableError

# How many fetches may be under way or waiting to be read.
_AHEAD = 32


class Visit(NamedTuple):
    url: URL
    page: Page | None
    problem: str = ""


class Frontier(Protocol):
    def take(self, most: int) -> Sequence[URL]:
        """Return up to `most` URLs to fetch next, whose choice cannot depend on pending fetches."""

    def record(self, visit: Visit) -> None:
        """Take note of a finished fetch. Fetches are recorded in the order that `take` gave.

        Raising `UnreadableError` skips the page.
        """

    def objection(self, url: URL, target: URL) -> str:
        """Return the reason why `url` must not redirect to `target`, or "" if it may.

        This is called on the fetcher's thread.
        """


def crawl(frontier: Frontier, rules: Rules, deadline: Deadline) -> Stream[Visit]:
    """Fetch the pages that `frontier` chooses, and yield the outcome of each.

    Outcomes come in the frontier's order, not that of arrival, so a crawl is repeatable.
    """
    under_way: deque[tuple[URL, Future[Page]]] = deque()
    delivered: set[URL] = set()
    with closing(Fetcher(rules)) as fetcher:
        while True:
            for url in frontier.take(_AHEAD - len(under_way)):
                under_way.append((url, fetcher.fetch(url, partial(frontier.objection, url))))
            if not under_way:
                return
            url, future = under_way.popleft()
            deadline.check()
            while not wait([future], 0.1).done:
                deadline.check()
            try:
                page = future.result()
                repeated = page.url in delivered
                delivered.add(page.url)
                visit = Visit(url, None, same_page_as(page.url)) if repeated else Visit(url, page)
            except FetchError as error:
                visit = Visit(url, None, str(error))
            try:
                with cancelled_by(deadline):
                    frontier.record(visit)
            except UnreadableError as error:
                visit = Visit(url, None, error.reason)
            yield visit


def same_page_as(url: URL) -> str:
    return f"the same page as {url}"


class BreadthFirst:
    """A frontier that follows links breadth first, in the order that pages list them.

    A URL counts towards `limit` as soon as it is queued.
    """

    def __init__(self, start: URL, limit: int, *, any_origin: bool = False) -> None:
        self.queued = {start}
        self.cut_off = False  # whether the limit has left a link unfollowed
        self._start, self._limit, self._any_origin = start, limit, any_origin
        self._origin = start.origin()
        self._waiting = deque([start])
        self._redirected_to: set[URL] = set()

    def take(self, most: int) -> list[URL]:
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def record(self, visit: Visit) -> None:
        if visit.page is None:
            return
        if visit.url == self._start:  # the start page may have moved to https, or to www
            self._origin = visit.page.url.origin()
        self._redirected_to.add(visit.page.url)
        # Once the queue is full, links only decide `cut_off`, so keep a page even if its links
        # cannot be read.
        with suppress(UnreadableError) if len(self.queued) >= self._limit else nullcontext():
            outline = None if self.cut_off else visit.page.outline()
            for url, _ in outline.links if outline else ():
                self._queue(url)

    def objection(self, url: URL, target: URL) -> str:
        allowed = url == self._start or self._in_scope(target)
        return "" if allowed else "it redirects out of the crawl"

    def _queue(self, url: URL) -> None:
        if url in self.queued or url in self._redirected_to or not self._in_scope(url):
            return
        if len(self.queued) < self._limit:
            self.queued.add(url)
            self._waiting.append(url)
        else:
            self.cut_off = True

    def _in_scope(self, url: URL) -> bool:
        return self._any_origin or url.origin() == self._origin
