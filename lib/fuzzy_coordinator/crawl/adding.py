"""`crawl`: fetches a site and adds its pages, as `add` would."""

from collections.abc import Callable, Iterable
from contextlib import closing

from fuzzy_coordinator.crawl.fetcher import Rules
from fuzzy_coordinator.crawl.loop import BreadthFirst, Visit, crawl
from fuzzy_coordinator.crawl.pages import start_address
from fuzzy_core.deadline import Deadline
from fuzzy_core.queries import DEFAULT_CRAWL_LIMIT, CrawlRequest, Upload
from fuzzy_core.read_ahead import as_they_arrive
from fuzzy_core.results import Change, CrawlUpdate
from fuzzy_core.streams import Stream

# Fetching continues while pages are indexed, until this many bytes wait to be indexed.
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
    # Indexing many pages at once is far quicker than one at a time.
    with closing(
        as_they_arrive(crawl(frontier, rules, deadline), _size, _WAITING_BYTES)
    ) as batches:
        for visits in batches:
            pages = [visit.page for visit in visits if visit.page]
            uploads = (Upload(str(p.url), p.data, False, p.media_type, p.charset) for p in pages)
            problems = [
                Change(str(url), "skipped", 0, why) for url, page, why in visits if not page
            ]
            done += len(visits)
            changes = list(add(uploads))
            kept = {change.source for change in changes if change.outcome != "skipped"}
            # Remove the old copy of a page that has moved, or it would still be found.
            moved = [
                str(url)
                for url, page, _ in visits
                if page and page.moved and url != page.url and str(page.url) in kept
            ]
            changes += (change for change in remove(moved) if change.outcome == "removed")
            yield CrawlUpdate(done, len(frontier.queued), changes + problems, frontier.cut_off)


def _size(visit: Visit) -> int:
    return len(visit.page.data) if visit.page else 0
