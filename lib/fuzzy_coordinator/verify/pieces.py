"""Finds where a long text may lie in the corpus, by searching for short pieces of it."""

from collections.abc import Iterator, Sequence

from fuzzy_coordinator.fanout import Fanout
from fuzzy_engine.protocol.lookup_messages import LookUpPieces
from fuzzy_engine.protocol.messages import Best
from fuzzy_quotes.checker.anchors import Anchor

_LEAST_SEEDED_WORDS, _SEEDED_PLACES = 4, 16


def find_anchors(
    fanout: Fanout,
    words: Sequence[str],
    offsets: Sequence[int],
    length: int,
    threshold: float,
    most: int,
) -> Iterator[list[Anchor]]:
    """Scan for the piece of `words` at each of `offsets`, and give its `most` best matches."""
    requests = [Best(list(words[at : at + length]), most, threshold) for at in offsets]
    for offset, hits in zip(offsets, fanout.best(requests), strict=True):
        yield [Anchor(hit.source, offset, hit.word, hit.length, hit.score) for hit in hits]


def find_seeded(fanout: Fanout, words: Sequence[str], most: int) -> list[Anchor]:
    """Find the `most` longest stretches that mostly agree with `words` and have three in a row."""
    request = LookUpPieces(list(words), _SEEDED_PLACES, _LEAST_SEEDED_WORDS)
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
