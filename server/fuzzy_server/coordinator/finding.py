"""`find`: the passages that a phrase most likely comes from.

The engine's best windows are the candidates, and an alignment of characters orders them.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzy_engine.analysis.analyzers import Analyzer
from fuzzy_engine.analysis.similarity import bigram_score
from fuzzy_engine.protocol.messages import Align, Best, Hit
from fuzzy_protos.methods import Stream
from fuzzy_protos.queries import DEFAULT_FOUND, FindRequest, Query
from fuzzy_protos.results import Finding, FindingList
from fuzzy_server.coordinator.fanout import Fanout
from fuzzy_server.coordinator.searching import phrase_words

# A longer phrase is sought in pieces, since any long windows share most of their bigrams.
_WHOLE_WORDS, _PIECE_WORDS, _MOST_PIECES = 20, 12, 6
# It looks harder until the best passage is this similar, or this far above chance.
_SURE, _CLEAR = 0.85, 0.15
_SPACED_WORDS = 12  # more than the phrase has, where a word is s p a c e d
# Cells of the alignment's table: for all the candidates, and for one request.
_CELLS, _CELLS_AT_ONCE = 60_000_000, 4_000_000
_WORDS_A_MESSAGE = 20_000


class _Look(NamedTuple):
    threshold: float
    candidates: int
    halves: bool = False  # one end may be unreadable, or the document may have fewer words


_LOOKS = _Look(0.6, 20), _Look(0, 100), _Look(0, 200, halves=True)


def find(fanout: Fanout, analyzer: Analyzer, request: FindRequest) -> Stream[FindingList]:
    words, top = phrase_words(analyzer, request.phrase), request.top or DEFAULT_FOUND
    cleaned = " ".join(words)
    hits: list[Hit] = []
    for look in _LOOKS:
        stretches = _candidates(fanout, words, look, max(look.candidates, 4 * top))
        aligned, corpus_words = _align(fanout, words, stretches, top)
        hits, chance = _apart(hits + aligned, top), _chance(len(cleaned), corpus_words)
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


def _candidates(fanout: Fanout, words: list[str], look: _Look, count: int) -> list[Hit]:
    """Stretches that may hold the phrase, the likeliest first."""
    pieces = _pieces(len(words), halves=look.halves)
    query = Query("-", look.threshold, top=count // min(len(pieces), 2))
    asked = [Best(query, words[start:end]) for start, end in pieces]
    margin = 3 + len(words) // 5
    reach = margin if look.threshold else margin + _SPACED_WORDS
    votes, stretches = defaultdict[tuple[str, int], float](float), dict[tuple[str, int], Hit]()
    for (start, _), hits in zip(pieces, fanout.best(asked), strict=True):
        for hit in hits:
            key = hit.source, (hit.word - start) // margin
            votes[key] += hit.score**2
            first, length = key[1] * margin - reach, len(words) + margin + 2 * reach
            stretches.setdefault(key, Hit(hit.source, first, length, anchor=hit.word))
    return [stretches[key] for key in sorted(votes, key=votes.__getitem__, reverse=True)]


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
    cells = 2 * len(" ".join(words)) ** 2
    stretches = stretches[: max(_CELLS // cells, 2 * top)]
    step = max(_CELLS_AT_ONCE // cells, 1)
    groups = [stretches[at : at + step] for at in range(0, len(stretches) or 1, step)]
    answers = list(fanout.ask_each([Align(words, group) for group in groups]))
    hits = [hit for own in answers for found, _ in own.values() for hit in found]
    return hits, sum(count for _, count in answers[0].values())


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
