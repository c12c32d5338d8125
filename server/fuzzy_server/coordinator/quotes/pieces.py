"""Finds where a long text may lie in the corpus, by searching for short pieces of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fuzzy_core.queries import Query
from fuzzy_engine.protocol.messages import Best
from fuzzy_engine.protocol.reuse_messages import FindShared
from fuzzy_server.coordinator.fanout import Fanout

_LEAST_SEEDED_WORDS, _SEEDED_ROOM = 4, 1_000


class Anchor(NamedTuple):
    """A piece of the text that resembles some words of a source."""

    source: str
    offset: int  # the piece's first word in the text
    word: int  # and in the source
    length: int
    score: float


@dataclass(eq=False)
class Cluster:
    """Anchors in one source that keep about the same distance apart in both texts."""

    anchors: list[Anchor]  # by offset

    @property
    def source(self) -> str:
        return self.anchors[0].source

    @property
    def strength(self) -> float:
        """Squares, so that one close match outweighs two faint ones."""
        return sum({each.offset: each.score**2 * each.length for each in self.anchors}.values())


def find_anchors(
    fanout: Fanout,
    words: Sequence[str],
    offsets: Sequence[int],
    length: int,
    threshold: float,
    most: int,
) -> Iterator[list[Anchor]]:
    """For the piece at each of `offsets`, its `most` best matches."""
    query = Query("-", threshold, top=most)
    requests = [Best(query, list(words[at : at + length])) for at in offsets]
    for offset, hits in zip(offsets, fanout.best(requests), strict=True):
        yield [Anchor(hit.source, offset, hit.word, hit.length, hit.score) for hit in hits]


def find_seeded(fanout: Fanout, words: Sequence[str], most: int) -> list[Anchor]:
    """The `most` longest stretches that hold three of the words in a row, and mostly agree."""
    request = FindShared(words, [0, len(words)], (), 0, _LEAST_SEEDED_WORDS, _SEEDED_ROOM)
    found = [each for own in fanout.ask(request) for each in own]
    found.sort(key=lambda each: (-each.worth, each.source, each.source_start))
    return [
        Anchor(source, start, word, end - start, worth / (end - start))
        for source, _, start, end, word, _, worth in found[:most]
    ]


def spread(words: int, length: int, count: int) -> list[int]:
    """Offsets of up to `count` pieces, evenly spaced from the first word to the last."""
    last = max(words - length, 0)
    return sorted({last * index // max(count - 1, 1) for index in range(count)})


def group_anchors(anchors: Iterable[Anchor], drift: int, reach: int) -> list[Cluster]:
    """An anchor joins a cluster whose last is within `reach` words, and `drift` of in step."""
    clusters = []
    open_ones: dict[tuple[str, int], list[Cluster]] = defaultdict(list)  # by source and band
    for anchor in sorted(anchors, key=lambda each: (each.offset, each.score)):
        shift = anchor.word - anchor.offset
        nearest: tuple[int, Cluster, list[Cluster]] | None = None
        for band in range(shift // drift - 1, shift // drift + 2):
            for cluster in (siblings := open_ones.get((anchor.source, band), [])):
                last = cluster.anchors[-1]
                apart = abs(last.word - last.offset - shift)
                near = apart <= drift and anchor.offset - last.offset <= reach
                if near and (nearest is None or apart < nearest[0]):
                    nearest = apart, cluster, siblings
        if nearest:
            _, cluster, siblings = nearest
            siblings.remove(cluster)
            cluster.anchors.append(anchor)
        else:
            clusters.append(cluster := Cluster([anchor]))
        open_ones[anchor.source, shift // drift].append(cluster)
    return clusters
