"""Merges the shards' pages of matches into one order."""

import heapq
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from fuzzy_core.results import SourceMatches
from fuzzy_engine.protocol.messages import Cursor, MatchPage

_SOURCE = attrgetter("source")


def merge_pages(
    shards: Iterable[int], fetch: Callable[[int], MatchPage]
) -> Iterator[list[SourceMatches]]:
    """Merge the shards' matches in order of source. `fetch` gives a shard's next page.

    No two shards share a source. Only the shard that is furthest behind is fetched, so few matches
    wait in memory.
    """
    waiting = sorted((Cursor(), shard) for shard in shards)
    held: list[SourceMatches] = []
    while waiting:
        _, shard = heapq.heappop(waiting)
        page = fetch(shard)
        if page.resume:
            heapq.heappush(waiting, (page.resume, shard))
        held += page.batch.by_source()
        held.sort(key=_SOURCE)
        settled = bisect_right(held, waiting[0][0].source, key=_SOURCE) if waiting else len(held)
        if settled:
            yield held[:settled]
        del held[:settled]
