"""Collects from the shards the passages that a text shares, and counts the documents with each.

A shard returns pieces, which are joined here into passages. A passage's holders are the documents
that have most of it.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from math import expm1, log
from operator import attrgetter, itemgetter

import numpy as np

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis.english import stop_words
from fuzzy_core.queries import FEWEST_REUSE_WORDS, MOST_LISTED
from fuzzy_engine.protocol.reuse_messages import Contender, FindShared, Shared

# The text is searched in steps of this many words, to bound a shard's work. Steps overlap a little.
_STEP, _OVERLAP = 8_192, 256
# The copies that are kept of a passage that runs into the next step, once too many are listed.
_FEW_COPIES = 100
# A passage that this many documents hold is boilerplate; in a small corpus, most of them will do.
_MANY_DOCUMENTS, _SEVERAL_DOCUMENTS = 5, 3
# A document holds a passage if it has this share of it.
_MOST_OF_IT = 0.8
# The most words of the text between two pieces of one passage: in all, for each word of the shorter
# piece, and between two close copies, where more than a few words are the writer's own.
_GAP, _GAP_A_WORD, _GAP_IN_A_COPY = 60, 4, 12
# The same limits in the source, of which a summary omits much, and a copy perhaps a running head.
_CUT, _CUT_A_WORD, _CUT_IN_A_COPY = 400, 16, 30
# The assumed frequency of a word of each length, to which its frequency in the text is added; and
# the number of source words among which it is looked for.
_USUAL_RATES, _AMONG = (0, 1e-2, 1e-2, 3e-3, 8e-4, 5e-4, 3e-4, 2e-4), 50
_KEPT_IN_REWORDING = 0.65


class Gathering:
    """One search for the passages that `words` share with the corpus.

    `edges` are the word indexes at which the text's runs start and end. No passage crosses one.
    """

    def __init__(
        self, fanout: Fanout, words: Sequence[str], edges: Sequence[int], *, every_holder: bool
    ) -> None:
        self._fanout, self._words, self._edges = fanout, words, edges
        self._listed = MOST_LISTED if every_holder else 1
        self._holders = np.zeros(len(words), np.int32)  # by word
        self._common = bytearray(len(words))
        self._found: list[Shared] = []

    def gather(self, least: int, *, rows: bool) -> Iterator[int]:
        """Search the text step by step, and yield the number of words done after each step.

        A passage must be worth `least` words. With `rows`, a shorter row counts if it is found
        whole.
        """

        def enough(passage: Shared) -> bool:
            return passage.worth >= least or (rows and passage.worth >= self._run_size(passage))

        fanout, edges, total = self._fanout, self._edges, len(self._words)
        for start in range(0, total, _STEP):
            words = self._words[start : start + _STEP + _OVERLAP]
            end = start + len(words)
            inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            request = FindShared(
                words,
                [0, *(edge - start for edge in inner), len(words)],
                # A row's weights would depend on the rows beside it, so rows are aligned in order.
                () if rows else _weights(words),
                start,
                min(least, _OVERLAP // 4),  # the rest may lie in another step
                sum(view.place.size for own in fanout.generation.views.values() for view in own),
            )
            pieces = list(chain.from_iterable(fanout.ask(request)))
            if rows and (short := _for_short_rows(request)):
                pieces += (
                    each
                    for each in chain.from_iterable(fanout.ask(short))
                    if each.worth >= self._run_size(each)
                )
            found = self._join(_without_losers(pieces, start, end))
            inside = range(
                start + _OVERLAP if start else 0, (end - _OVERLAP if end < total else end) + 1
            )
            whole, cut = list[Shared](), list[Shared]()
            for each in found:
                if each.start not in inside or each.end not in inside:
                    cut.append(each)
                elif enough(each):
                    whole.append(each)
            self._count_holders(sorted(whole + cut), start, end)
            if len(self._found) < MOST_LISTED:
                self._found += self._thin(whole, self._listed) + cut
            else:
                self._found += self._thin(whole, 1) + self._thin(cut, _FEW_COPIES)
            fanout = replace(fanout, heavy=True)
            yield min(start + _STEP, total)
        joined = list(filter(enough, self._join(self._found)))
        self._found = self._thin(joined, self._listed)

    def passages(self) -> list[Shared]:
        return self._found

    def run_of(self, passage: Shared) -> int:
        """Return the index of the run of the text in which `passage` starts."""
        return bisect_right(self._edges, passage.start) - 1

    def is_boilerplate(self, passage: Shared) -> bool:
        """Whether most of the passage's words are held by many documents."""
        start, end = passage.start, passage.end
        return self._common.count(1, start, end) > _MOST_OF_IT * (end - start)

    def holders(self, passage: Shared) -> int:
        """Return how many documents hold most of `passage`."""
        counts = np.sort(self._holders[passage.start : passage.end])
        return max(counts.item(len(counts) - 1 - int(_MOST_OF_IT * len(counts))), 1)

    def _run_size(self, passage: Shared) -> int:
        run = self.run_of(passage)
        return self._edges[run + 1] - self._edges[run]

    def _count_holders(self, passages: list[Shared], start: int, end: int) -> None:
        """Record how many documents hold each word from `start` to `end`.

        `passages` must be sorted by source.
        """
        changes = [0] * (end - start + 1)
        for first, last in chain.from_iterable(
            covered(own) for _, own in groupby(passages, lambda each: each.source)
        ):
            changes[first - start] += 1
            changes[last - start] -= 1
        counts = self._holders[start:end]
        np.maximum(counts, np.cumsum(changes[:-1]), out=counts)
        if counts.max() >= _SEVERAL_DOCUMENTS:
            self._common[start:end] = (counts >= self._many).tobytes()

    @cached_property
    def _many(self) -> int:
        """How many documents must hold a passage for it to be boilerplate."""
        documents, _ = self._fanout.count()
        return min(_MANY_DOCUMENTS, max(_SEVERAL_DOCUMENTS, documents * 2 // 3 + 1))

    def _thin(self, passages: list[Shared], most: int) -> list[Shared]:
        """Drop all but the `most` closest copies of each boilerplate passage."""
        if len(passages) <= most:
            return passages
        kept, listed = [], np.zeros(len(self._words), np.int32)
        for each in sorted(sorted(passages), key=attrgetter("closeness"), reverse=True):
            if self.is_boilerplate(each):
                own = listed[each.start : each.end]
                if np.count_nonzero(room := own < most) < (1 - _MOST_OF_IT) * len(own):
                    continue
                own += room
            kept.append(each)
        return kept

    def _join(self, pieces: Iterable[Shared]) -> list[Shared]:
        """Join into passages the pieces that are close together in the text and in a source."""
        joined: list[Shared] = []
        for _, own in groupby(sorted(pieces), lambda each: (each[:2], self.run_of(each))):
            chains: list[Shared] = []
            for piece in _without_echoes(list(own)):
                # The one before the last too, since a stray piece may come between two halves.
                for at in range(len(chains) - 1, max(len(chains) - 4, -1), -1):
                    if whole := _as_one(chains[at], piece):
                        chains[at] = whole
                        break
                else:
                    chains.append(piece)
            joined += _outermost(chains)
        return joined


def covered(passages: Iterable[Shared]) -> Iterator[tuple[int, int]]:
    """Yield the spans of the text that `passages` cover, in order and without overlaps."""
    reach = 0
    for start, end in sorted((each.start, each.end) for each in passages):
        if end > reach:
            yield max(start, reach), end
            reach = end


def _for_short_rows(request: FindShared) -> FindShared | None:
    """Make a request for just the rows of under `request.least` words, or None if there are none.

    The other rows' words are blanked, so that positions stay the same.
    """
    words = [""] * len(request.words)
    for start, end in pairwise(request.edges):
        if FEWEST_REUSE_WORDS <= end - start < request.least:
            words[start:end] = request.words[start:end]
    return replace(request, words=words, least=FEWEST_REUSE_WORDS) if any(words) else None


def _without_losers(pieces: list[Shared], start: int, end: int) -> list[Shared]:
    """Drop each `Contender` whose words are mostly covered by closer copies.

    An exact copy is dropped only in favour of a longer exact copy.
    """
    contenders = {_claim(each) for each in pieces if isinstance(each, Contender)}
    if not contenders:
        return pieces
    best = np.zeros((2, end - start))  # by word: the greatest worth of any piece, and of exact ones
    for first, last, worth in sorted(set(map(_claim, pieces)), key=itemgetter(2)):
        best[: 1 + (worth == last - first), first - start : last - start] = worth
    losers = set()
    for first, last, worth in contenders:
        rivals = best[int(worth == last - first), first - start : last - start]
        if np.count_nonzero(rivals > worth) > _MOST_OF_IT * (last - first):
            losers.add((first, last, worth))
    return [each for each in pieces if not (isinstance(each, Contender) and _claim(each) in losers)]


def _claim(piece: Shared) -> tuple[int, int, float]:
    return piece.start, piece.end, piece.worth


def _without_echoes(pieces: list[Shared]) -> list[Shared]:
    """Drop each piece whose words of the text are covered by a closer copy in the same run.

    Where a source repeats itself, joining the two would widen the copy's span there.
    """
    if len(pieces) == 1:
        return pieces
    kept: list[Shared] = []
    copies: list[Shared] = []  # in order
    for each in sorted(pieces, key=attrgetter("closeness"), reverse=True):
        at = bisect_left(copies, each)
        beside = copies[max(at - 1, 0) : at + 1]
        if not any(_within(each, copy) and not _carries_on(each, copy) for copy in beside):
            kept.append(each)
            if not each.reworded:
                copies.insert(at, each)
    return sorted(kept)


def _carries_on(piece: Shared, copy: Shared) -> bool:
    """Whether `piece` takes `copy` further in both texts, as one from the next step does."""
    before = copy.start - piece.start, copy.source_start - piece.source_start
    after = piece.end - copy.end, piece.source_end - copy.source_end
    return any(ours > 0 and abs(ours - theirs) <= ours // 4 for ours, theirs in (before, after))


def _as_one(earlier: Shared, later: Shared) -> Shared | None:
    """Join two pieces into one, or return None if they are far apart or one repeats the other."""
    gap = later.start - earlier.end
    source_gap = max(
        later.source_start - earlier.source_end, earlier.source_start - later.source_end
    )
    size = later.end - later.start
    shorter = min(earlier.end - earlier.start, size)
    most, source_most = min(_GAP, _GAP_A_WORD * shorter), min(_CUT, _CUT_A_WORD * shorter)
    if not (earlier.reworded or later.reworded):
        most, source_most = _GAP_IN_A_COPY, _CUT_IN_A_COPY
        if gap > -_GAP_IN_A_COPY and later.source_start < earlier.source_start:
            return None
    if gap > most or source_gap > source_most or min(gap, 0) - source_gap > shorter / 2:
        return None
    return earlier._replace(
        end=max(earlier.end, later.end),
        source_start=min(earlier.source_start, later.source_start),
        source_end=max(earlier.source_end, later.source_end),
        worth=max(earlier.worth + later.worth * max(size + min(gap, 0), 0) / size, later.worth),
    )


def _outermost(chains: list[Shared]) -> list[Shared]:
    """Keep only the closer copy wherever one source matches the same words of the text twice."""
    kept: list[Shared] = []
    for each in chains:
        while kept and _within(kept[-1], each) and kept[-1].closeness < each.closeness:
            kept.pop()
        if not (kept and _within(each, kept[-1])):
            kept.append(each)
    return kept


def _within(one: Shared, other: Shared) -> bool:
    """Whether most of the words of the text that `one` covers are covered by `other` too."""
    overlap = min(one.end, other.end) - max(one.start, other.start)
    return overlap > _MOST_OF_IT * (one.end - one.start)


def _weights(words: Sequence[str]) -> list[float]:
    """Return, for each word, how much finding it in a source suggests a rewording.

    A weight is the log of how much likelier the word is in a rewording than in other text on the
    same subject. Stop words weigh nothing.
    """
    weights, stop = {}, stop_words()
    for word, count in Counter(words).items():
        rate = _USUAL_RATES[min(len(word), len(_USUAL_RATES) - 1)] + (count - 1) / (
            len(words) + 200
        )
        chance = -expm1(-_AMONG * rate) or 1
        weights[word] = 0.0 if word in stop else max(log(_KEPT_IN_REWORDING / chance), 0.0)
    return list(map(weights.__getitem__, words))
