"""`find`: the passages that a phrase most likely comes from.

The engine's best windows are the candidates, and an alignment of characters orders them. Windows
cannot tell many near copies apart, so among those the seeds name the nearest.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis.analyzers import Analyzer, phrase_words
from fuzzy_core.analysis.similarity import bigram_score
from fuzzy_core.matches import Hit
from fuzzy_core.queries import DEFAULT_FOUND, FindRequest
from fuzzy_core.results import Finding, FindingList
from fuzzy_core.streams import Stream
from fuzzy_engine.protocol.messages import Align, Best

# A longer phrase is sought in pieces, since any long windows share most of their bigrams.
_WHOLE_WORDS, _PIECE_WORDS, _MOST_PIECES = 20, 12, 6
# It looks harder until the best passage is this similar, or this far above chance.
_SURE, _CLEAR = 0.85, 0.15
_NEAR_COPY = 0.8  # as a window's score
# The fewest edits of words may not be the fewest of letters, so this many copies are aligned.
_NEAREST, _EDGE_WORDS = 20, 3
_SEEDLESS_WORDS = 5  # one edit may leave so few with no three in a row
_SPACED_WORDS = 12  # more than the phrase has, where a word is s p a c e d
# Cells of the alignment's table: for all the candidates, and for one request.
_CELLS, _CELLS_AT_ONCE = 60_000_000, 4_000_000
_WORDS_A_MESSAGE = 20_000


class _Look(NamedTuple):
    threshold: float
    candidates: int
    halves: bool = False  # one end may be unreadable, or the document may have fewer words


class _Candidates(NamedTuple):
    stretches: list[Hit]  # that may hold the phrase, the likeliest first
    crowded: bool  # some piece has more near copies than were asked for
    perfect: bool  # every piece has a window with just its bigrams, as an exact copy would


_LOOKS = _Look(0.6, 20), _Look(0, 100), _Look(0, 200, halves=True)


def find(fanout: Fanout, analyzer: Analyzer, request: FindRequest) -> Stream[FindingList]:
    words, top = phrase_words(analyzer, request.phrase), request.top or DEFAULT_FOUND
    cleaned = " ".join(words)
    hits: list[Hit] = []
    for look in _LOOKS:
        candidates = _candidates(fanout, words, look, max(look.candidates, 4 * top))
        aligned, corpus_words = _align(fanout, words, candidates.stretches, top)
        hits, chance = _apart(hits + aligned, top), _chance(len(cleaned), corpus_words)
        if look is _LOOKS[0] and hits and _may_hide_nearer(candidates, words, hits[0], top):
            hits = _apart(hits + _nearest(fanout, words, aligned, top), top)
        if hits and hits[0].score >= min(_SURE, chance + _CLEAR):
            break
    if hits and hits[0].score >= chance:
        hits = [hit for hit in hits if hit.score >= chance]
    step = max(_WORDS_A_MESSAGE // (len(words) + 2 * request.context), 1)
    for start in range(0, len(hits), step):
        findings = []
        for match in fanout.read(hits[start : start + step], request.context):
            scored = match._replace(score=bigram_score(match.text, cleaned))
            findings.append(Finding(scored, match.score, match.score >= chance))
        yield FindingList(findings)


def _chance(characters: int, words: int) -> float:
    """The similarity that the nearest passage of unrelated text seldom reaches."""
    return min(0.4 + 0.9 * math.log(max(words, 2)) / characters, 0.95)


def _candidates(fanout: Fanout, words: list[str], look: _Look, count: int) -> _Candidates:
    pieces = _pieces(len(words), halves=look.halves)
    most = count // min(len(pieces), 2)
    asked = [Best(words[start:end], most, look.threshold) for start, end in pieces]
    margin = 3 + len(words) // 5
    reach = margin if look.threshold else margin + _SPACED_WORDS
    votes, stretches = defaultdict[tuple[str, int], float](float), dict[tuple[str, int], Hit]()
    found = list(fanout.best(asked))
    for (start, _), hits in zip(pieces, found, strict=True):
        for hit in hits:
            key = hit.source, (hit.word - start) // margin
            votes[key] += hit.score**2
            first, length = key[1] * margin - reach, len(words) + margin + 2 * reach
            stretches.setdefault(key, Hit(hit.source, first, length, anchor=hit.word))
    return _Candidates(
        [stretches[key] for key in sorted(votes, key=votes.__getitem__, reverse=True)],
        crowded=any(len(hits) == most and hits[-1].score >= _NEAR_COPY for hits in found),
        perfect=all(hits and hits[0].score == 1 for hits in found),
    )


def _may_hide_nearer(candidates: _Candidates, words: list[str], best: Hit, top: int) -> bool:
    """Whether a nearer copy than those aligned could be among the windows that were left out."""
    if best.score < 1 and candidates.perfect:
        return True
    if len(words) <= (_WHOLE_WORDS if best.score == 1 else _SEEDLESS_WORDS):
        return False
    return candidates.crowded or len(candidates.stretches) > _most_aligned(words, top)


def _nearest(fanout: Fanout, words: list[str], aligned: list[Hit], top: int) -> list[Hit]:
    """The copies with the fewest edits of words, but for those that are `aligned` already."""
    copies = fanout.nearest(words, min(_most_aligned(words, top), max(_NEAREST, 2 * top)))
    known = {(hit.source, hit.word, hit.length) for hit in aligned}
    stretches = [
        Hit(hit.source, hit.word - _EDGE_WORDS, hit.length + 2 * _EDGE_WORDS, anchor=hit.word)
        for hit in copies
        if hit.score < 1 and (hit.source, hit.word, hit.length) not in known
    ]
    exact = [hit for hit in copies if hit.score == 1]
    return exact + (_align(fanout, words, stretches, top)[0] if stretches else [])


def _pieces(size: int, *, halves: bool) -> list[tuple[int, int]]:
    length = size if size <= _WHOLE_WORDS else _PIECE_WORDS
    if halves:
        length = length // 2 + (length < 7)
    count = min(-(-size // length), _MOST_PIECES)
    starts = (index * (size - length) // max(count - 1, 1) for index in range(count))
    return [(start, start + length) for start in starts]


def _align(
    fanout: Fanout, words: list[str], stretches: list[Hit], top: int
) -> tuple[list[Hit], int]:
    """The best part of each that there is time for, and how many words the corpus has."""
    stretches = stretches[: _most_aligned(words, top)]
    step = max(_CELLS_AT_ONCE // _cells(words), 1)
    groups = [stretches[at : at + step] for at in range(0, len(stretches) or 1, step)]
    answers = list(fanout.ask_each([Align(words, group) for group in groups]))
    hits = [hit for own in answers for found, _ in own.values() for hit in found]
    return hits, sum(count for _, count in answers[0].values())


def _cells(words: list[str]) -> int:
    return 2 * len(" ".join(words)) ** 2


def _most_aligned(words: list[str], top: int) -> int:
    return max(_CELLS // _cells(words), 2 * top)


def _apart(hits: Sequence[Hit], top: int) -> list[Hit]:
    """The best that no better one overlaps."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda each: (each.rank(), each.length)):
        if len(kept) == top or hit.score <= 0:
            break
        if not any(_overlap(hit, each) for each in kept):
            kept.append(hit)
    return kept


def _overlap(one: Hit, other: Hit) -> bool:
    return one.source == other.source and -one.length < one.word - other.word < other.length
