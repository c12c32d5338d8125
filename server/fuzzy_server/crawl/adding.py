"""`crawl`: fetches a site and adds its pages, as `add` would."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from queue import SimpleQueue

from fuzzy_protos.backend import Stream
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import DEFAULT_CRAWL_LIMIT, CrawlRequest, Upload
from fuzzy_protos.results import Change, CrawlUpdate
from fuzzy_server.crawl.fetcher import Rules
from fuzzy_server.crawl.loop import BreadthFirst, Visit, crawl
from fuzzy_server.crawl.pages import start_address

# Fetching goes on while pages are indexed, until this much is waiting.
_WAITING_BYTES = 64 << 20


def crawl_and_add(
    request: CrawlRequest,
    rules: Rules,
    add: Callable[[Iterable[Upload]], Iterable[Change]],
    remove: Callable[[list[str]], Iterable[Change]],
    deadline: Deadline,
) -> Stream[CrawlUpdate]:
    limit = request.limit or DEFAULT_CRAWL_LIMIT
    frontier = BreadthFirst(start_address(request.url), limit, any_origin=request.any_origin)
    done = 0
    with closing(_in_batches(crawl(frontier, rules, deadline))) as batches:
        for visits in batches:
            pages = [visit.page for visit in visits if visit.page]
            uploads = (Upload(str(p.url), p.data, False, p.media_type, p.charset) for p in pages)
            problems = [
                Change(str(url), "skipped", 0, why) for url, page, why in visits if not page
            ]
            done += len(visits)
            changes = list(add(uploads))
            kept = {change.source for change in changes if change.outcome != "skipped"}
            # Or the old copy of a page that has moved would go on matching.
            moved = [
                str(url)
                for url, page, _ in visits
                if page and page.moved and url != page.url and str(page.url) in kept
            ]
            changes += (change for change in remove(moved) if change.outcome == "removed")
            yield CrawlUpdate(done, len(frontier.queued), changes + problems)


def _in_batches(visits: Stream[Visit]) -> Stream[list[Visit]]:
    """Whatever has arrived since the last batch. Indexing many pages at once is far quicker."""
    arrived: SimpleQueue[Visit | BaseException | None] = SimpleQueue()
    taken, stop = threading.Event(), threading.Event()

    def feed() -> None:
        size = 0
        try:
            with closing(visits):
                for visit in visits:
                    taken.clear()
                    arrived.put(visit)
                    size += len(visit.page.data) if visit.page else 0
                    if size > _WAITING_BYTES and not stop.is_set():
                        size = 0
                        taken.wait()
                    if stop.is_set():
                        break
            arrived.put(None)
        except BaseException as error:
            arrived.put(error)

    threading.Thread(target=feed, name="crawl", daemon=True).start()
    try:
        while True:
            ready = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
            taken.set()
            if batch := [each for each in ready if isinstance(each, Visit)]:
                yield batch
            if isinstance(ready[-1], BaseException):
                raise ready[-1]
            if ready[-1] is None:
                return
    finally:
        stop.set()
        taken.set()
