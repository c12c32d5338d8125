"""Decides which packs to build, and which shard holds each segment."""

import heapq
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from fuzzy_engine.protocol.messages import SegmentPlace

T = TypeVar("T")

# Larger packs repeat less vocabulary; smaller ones spread better and are quicker to rewrite.
USUAL_PACK_BYTES, LARGEST_PACK_BYTES = 20 << 20, 80 << 20
# Each segment costs every call some time, so packs grow once a worker would have more than this.
_USUAL_ROUNDS = 4
SMALLEST_PACK_BYTES = 256 << 10


def pack_size(total: int, parallelism: int) -> int:
    """Choose a pack size that divides `total` bytes evenly among `parallelism` workers."""
    usual, fewest = (
        -(-total // (size * parallelism)) for size in (USUAL_PACK_BYTES, LARGEST_PACK_BYTES)
    )
    rounds = max(min(usual, _USUAL_ROUNDS), fewest, 1)
    return max(-(-total // (rounds * parallelism)), SMALLEST_PACK_BYTES)


def split(items: Sequence[T], size: Callable[[T], int], target: int) -> list[list[T]]:
    """Cut `items`, in order, into groups of about `target` size.

    A larger item gets its own group.
    """
    groups: dict[tuple[int, bool], list[T]] = {}
    before = 0
    for item in items:
        middle = before + size(item) // 2
        groups.setdefault((middle // target, size(item) > target), []).append(item)
        before += size(item)
    return list(groups.values())


def of_like_size(items: Iterable[T], size: Callable[[T], int]) -> list[T]:
    """Drop the items that are larger than all the smaller ones together, and return the rest.

    Otherwise a large pack would be rewritten after every few small additions.
    """
    kept = sorted(items, key=size)
    while kept and size(kept[-1]) > max(sum(map(size, kept[:-1])), SMALLEST_PACK_BYTES // 16):
        kept.pop()
    return kept


def assign(
    places: Collection[SegmentPlace], previous: Mapping[SegmentPlace, int], shards: int
) -> dict[SegmentPlace, int]:
    """Choose a shard for each segment, keeping the `previous` choices.

    New segments go, largest first, to the shard that holds the least.
    """
    assignment = {place: previous[place] for place in places if place in previous}
    loads = [
        (_total(p for p, s in assignment.items() if s == each), each) for each in range(shards)
    ]
    heapq.heapify(loads)
    for place in sorted(set(places) - set(assignment), key=lambda place: (-place.size, place)):
        load, shard = loads[0]
        assignment[place] = shard
        heapq.heapreplace(loads, (load + place.size, shard))
    return assignment


def _total(places: Iterable[SegmentPlace]) -> int:
    return sum(place.size for place in places)
