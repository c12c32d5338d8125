"""Merges ordered matches, from the segments of a shard or the shards of a corpus alike."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from fuzzy_engine.protocol.messages import Cursor, MatchPage
from fuzzy_protos.results import Run

_SOURCE = attrgetter("source")


def merge_pages(
    cursors: Sequence[Cursor | None], fetch: Callable[[int, Cursor], MatchPage]
) -> Iterator[tuple[list[Run], Cursor | None]]:
    """Yield runs in order, each time with the cursor before which nothing more will come.

    Stream i has no match before `cursors[i]`, and `fetch(i, cursor)` gives its page from there.
    No two streams share a source. Only the stream that is furthest behind is fetched, so at
    most one page of each is held.
    """
    waiting = sorted((cursor, stream) for stream, cursor in enumerate(cursors) if cursor)
    held: list[Run] = []
    while waiting:
        cursor, stream = heapq.heappop(waiting)
        page = fetch(stream, cursor)
        if page.resume:
            heapq.heappush(waiting, (page.resume, stream))
        held += page.batch.runs()
        held.sort(key=_SOURCE)
        resume = waiting[0][0] if waiting else None
        settled = bisect_right(held, resume.source, key=_SOURCE) if resume else len(held)
        yield held[:settled], resume
        del held[:settled]
