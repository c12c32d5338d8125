"""Scans for a phrase that the index could not place, as when OCR has damaged most of its words."""

from collections import defaultdict
from typing import NamedTuple

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.matches import Hit
from fuzzy_engine.protocol.messages import Best

# A longer phrase is sought in pieces, since any long windows share most of their bigrams.
_WHOLE_WORDS, _PIECE_WORDS, _MOST_PIECES = 20, 12, 6
_SPACED_WORDS = 12  # more than the phrase has, where a word is s p a c e d


class ScanPlan(NamedTuple):
    threshold: float
    candidates: int
    in_passing: bool = False  # see `Best`
    halves: bool = False  # one end may be unreadable, or the document may have fewer words


# Each is slower than the one before, and finds fainter copies.
SCANS = ScanPlan(0.6, 20), ScanPlan(0, 100), ScanPlan(0, 200, halves=True)
# A short phrase has too few words for a look-up to be sure of it. So in a corpus that is too large
# for those scans it gets this one, unless even that would take too long.
LAST_SCAN = ScanPlan(0, 100, in_passing=True)
LAST_SCAN_PHRASE_WORDS, LAST_SCAN_CORPUS_WORDS = 12, 500_000_000


def scan_for(fanout: Fanout, words: list[str], scan: ScanPlan, top: int) -> list[Hit]:
    """Stretches that may hold the phrase, the likeliest first, for a caller who wants `top`."""
    pieces = _pieces(len(words), halves=scan.halves)
    most = max(scan.candidates, 4 * top) // min(len(pieces), 2)
    asked = [
        Best(words[start:end], most, scan.threshold, in_passing=scan.in_passing)
        for start, end in pieces
    ]
    margin = 3 + len(words) // 5
    reach = margin if scan.threshold else margin + _SPACED_WORDS
    votes, stretches = defaultdict[tuple[str, int], float](float), dict[tuple[str, int], Hit]()
    for (start, _), hits in zip(pieces, fanout.best(asked), strict=True):
        for hit in hits:
            key = hit.source, (hit.word - start) // margin
            votes[key] += hit.score**2
            first, length = key[1] * margin - reach, len(words) + margin + 2 * reach
            stretches.setdefault(key, Hit(hit.source, first, length, anchor=hit.word))
    return [stretches[key] for key in sorted(votes, key=votes.__getitem__, reverse=True)]


def _pieces(size: int, *, halves: bool) -> list[tuple[int, int]]:
    """The spans of a phrase of `size` words that are scanned for, evenly spread over it."""
    length = size if size <= _WHOLE_WORDS else _PIECE_WORDS
    if halves:
        length = length // 2 + (length < 7)
    count = min(-(-size // length), _MOST_PIECES)
    starts = (index * (size - length) // max(count - 1, 1) for index in range(count))
    return [(start, start + length) for start in starts]
