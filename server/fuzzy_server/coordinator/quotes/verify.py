"""Gives one quote its source passage and a verdict."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Literal, NamedTuple

from fuzzy_engine.analysis.analyzers import Analyzer
from fuzzy_engine.protocol.messages import Hit, Search
from fuzzy_engine.sources.globs import exact_glob
from fuzzy_protos import queries
from fuzzy_protos.errors import ClosedError, InvalidInputError
from fuzzy_protos.results import Match, Verification
from fuzzy_server.coordinator.fanout import Fanout
from fuzzy_server.coordinator.quotes import pieces
from fuzzy_server.coordinator.quotes.comparison import (
    BRACKET_WORDS,
    OVERSHOOT_WORDS,
    Comparer,
    Comparison,
)
from fuzzy_server.coordinator.quotes.readings import Reading, readings
from fuzzy_server.coordinator.quotes.regions import Region
from fuzzy_server.coordinator.searching import phrase_words

# Fewer words than this turn up by chance in any large corpus.
WEAK_WORDS = 6
# So does an altered quote that agrees in fewer than this, stop words aside.
WEAK_TELLING_WORDS = 3
# Once this many places have been compared and one was verbatim, the rest are only counted.
_MOST_COMPARED = 500
# Enough to see a sign before a quote's first word, or a number that goes on after its last.
_EDGE_WORDS = 2
_MOST_JOINTS = 50


class _Round(NamedTuple):
    length: int  # of a piece, in words
    pieces: int
    threshold: float
    candidates: int  # how many places are aligned


# Each round is slower than the one before, and runs only if that left a doubt.
_ROUNDS = (_Round(8, 4, 0.7, 4), _Round(8, 7, 0.58, 4), _Round(4, 6, 0.7, 4))
# A quote with room for only a few pieces makes up for it by accepting fainter ones.
_FEW_PIECES, _LENIENCY = 4, 0.12
_HITS_PER_PIECE = 20


class _Finding(NamedTuple):
    comparison: Comparison
    occurrences: int  # 0 unless verbatim


def verify_quote(fanout: Fanout, analyzer: Analyzer, check: queries.QuoteCheck) -> Verification:
    try:
        queries.check_text("quote", check.text, queries.MOST_PHRASE_CHARACTERS)
        phrase_words(analyzer, check.text, "quote")
        quote = _Quote(analyzer, check)
        finding, attribution = _attribute(quote, fanout, check.claimed)
    except ClosedError:
        raise
    except InvalidInputError as error:
        return Verification(check.id, "error", quote=check.text, error=str(error))
    answer = Verification(check.id, "not_found", attribution=attribution, quote=check.text)
    reading = finding.comparison.reading if finding else quote.readings[-1]
    answer = answer._replace(weak=len(reading.tokens) < WEAK_WORDS)
    if not finding:
        return answer
    found = finding.comparison
    return answer._replace(
        verdict="verbatim" if found.verbatim else "altered",
        match=found.region.match(found.start, found.end, quote.words(reading)),
        changes=found.changes,
        gaps=found.gaps,
        exact=found.exact,
        weak=answer.weak or (not found.verbatim and found.telling < WEAK_TELLING_WORDS),
        occurrences=finding.occurrences,
    )


def _attribute(
    quote: "_Quote", fanout: Fanout, claimed: str
) -> tuple[_Finding | None, Literal["", "claimed", "elsewhere", "unknown_source"]]:
    if not claimed.strip():
        return quote.find(fanout), ""
    # The very name first; then the end of a source's path, or a glob; then the end of this path.
    parts = claimed.strip().split("/")[-32:]
    endings = (exact_glob("/".join(parts[first:])) for first in range(1, len(parts)) if parts[-1])
    scopes = map(fanout.within, [exact_glob(claimed.strip()), claimed.strip(), *endings])
    there = next((scope for scope in scopes if scope.count()[0]), None)
    if there is None:
        return quote.find(fanout), "unknown_source"
    local = quote.find(there)
    if local and local.occurrences:
        return local, "claimed"
    anywhere = quote.find(fanout)
    if anywhere and (anywhere.occurrences or not local):
        return anywhere, "elsewhere"
    return local, "claimed" if local else ""


class _Quote:
    def __init__(self, analyzer: Analyzer, check: queries.QuoteCheck) -> None:
        self.readings = readings(check.text)
        self._analyzer = analyzer
        self._max_gap = queries.DEFAULT_GAP_WORDS if check.max_gap is None else check.max_gap
        if len(self.readings[-1].parts) > _MOST_JOINTS:
            self.readings.pop()  # so many marks are the source's own, as in a table of contents

    def words(self, reading: Reading) -> list[str]:
        return [
            word for part in reading.parts for word in self._analyzer.words(reading.spell(part))
        ]

    def find(self, fanout: Fanout) -> _Finding | None:
        best: list[Comparison] = []
        for reading in self.readings:
            verbatim, occurrences, others = self._find_exactly(fanout, reading)
            if verbatim:
                return _Finding(verbatim, occurrences)
            best += others
        for number, plan in enumerate(_ROUNDS):
            # A later round could only find something fainter.
            if number and any(
                each.support >= 0.9 - 0.2 * number and _convinces(each) for each in best
            ):
                break
            best += self._find_roughly(fanout, plan)
        convincing = sorted(filter(_convinces, best), key=_preference)
        if not convincing:
            return None
        places = {_place(each) for each in convincing if each.verbatim}
        return _Finding(convincing[0], len(places))

    def _find_exactly(
        self, fanout: Fanout, reading: Reading
    ) -> tuple[Comparison | None, int, list[Comparison]]:
        """The best verbatim place, how many there are, and a few that differ only in their marks.

        This visits every place that has the words of the reading's longest part.
        """
        verbatim: dict[tuple[str, int], Comparison] = {}
        others: list[Comparison] = []
        compared = uncompared = 0
        for match in self._sequences(fanout, reading):
            if verbatim and compared >= _MOST_COMPARED:
                uncompared += (
                    len(reading.parts) == 1 and (match.source, match.start) not in verbatim
                )
                continue
            compared += 1
            comparer = Comparer(reading, self._around(fanout, match, reading), self._max_gap)
            found = list(comparer.word_for_word())
            verbatim |= {_place(each): each for each in found if each.verbatim}
            if not verbatim and len(others) < _ROUNDS[0].candidates:
                others += found or [comparer.aligned()]
        best = min(verbatim.values(), key=_preference, default=None)
        return best, len(verbatim) + uncompared, others

    def _sequences(self, fanout: Fanout, reading: Reading) -> Iterator[Match]:
        longest = max(map(reading.spell, reading.parts), key=len)
        if words := self._analyzer.words(longest):
            context = min(self._margin(reading, len(words)), queries.MOST_CONTEXT_WORDS)
            request = Search(queries.Query(longest, 1, context=context), words, sequence=True)
            with closing(fanout.stream(request)) as batches:
                for batch in batches:
                    yield from batch.matches()

    def _around(self, fanout: Fanout, match: Match, reading: Reading) -> Region:
        length = match.text.count(" ") + 1
        margin = self._margin(reading, length)
        if margin <= queries.MOST_CONTEXT_WORDS:
            return Region(match, self._analyzer)
        span = match.source, match.word - margin, match.word + length + margin, match.word
        return self._read(fanout, [span])[0]

    def _margin(self, reading: Reading, known: int) -> int:
        """How many words on either side of `known` of its own the whole quote could take up."""
        joints = [joint for between in reading.joints[1:-1] for joint in between]
        gaps = sum(self._max_gap if joint.ellipsis else BRACKET_WORDS for joint in joints)
        # A number can be several of the analyzer's words, or none.
        return len(self.words(reading)) - known + gaps + gaps // 4 + _EDGE_WORDS

    def _find_roughly(self, fanout: Fanout, plan: _Round) -> list[Comparison]:
        reading = self.readings[-1]
        words = self.words(reading) or self.words(self.readings[0])
        length = min(plan.length, len(words) - (plan.length < 8 and len(words) > 3))
        # Pieces that start next to each other would find the same places.
        offsets = pieces.spread(
            len(words), length, min(plan.pieces, 2 + (len(words) - length) // 3)
        )
        threshold = plan.threshold - _LENIENCY * (
            len(offsets) <= _FEW_PIECES and plan != _ROUNDS[0]
        )
        found = pieces.find_anchors(fanout, words, offsets, length, threshold, _HITS_PER_PIECE)
        gaps = self._margin(reading, len(words))
        slack = 12 + len(words) // 4
        clusters = pieces.group_anchors(
            (a for each in found for a in each), gaps + slack, len(words)
        )
        clusters.sort(key=lambda each: (-each.strength, each.source, each.anchors[0].word))
        margin = gaps + slack + OVERSHOOT_WORDS * (len(reading.parts) > 1)
        spans = []
        for cluster in clusters[: plan.candidates]:
            # A quote that keeps a long footnote matches the body only at its two ends.
            at_an_end = cluster.source == clusters[0].source and any(
                each.score == 1 and each.offset in (0, offsets[-1]) for each in cluster.anchors
            )
            if at_an_end or cluster.strength >= 0.6 * clusters[0].strength:
                surest = max(cluster.anchors, key=lambda anchor: anchor.score)
                starts = [anchor.word - anchor.offset for anchor in cluster.anchors]
                spans.append(
                    (
                        cluster.source,
                        min(starts) - margin,
                        max(starts) + len(words) + margin,
                        surest.word,
                    )
                )
        comparers = [
            Comparer(each, region, self._max_gap)
            for region in self._read(fanout, spans)
            for each in self.readings
        ]
        return [
            each
            for comparer in comparers
            for each in [*comparer.word_for_word()] or [comparer.aligned()]
        ]

    def _read(self, fanout: Fanout, spans: Sequence[tuple[str, int, int, int]]) -> list[Region]:
        hits = [Hit(source, start, end - start, anchor=at) for source, start, end, at in spans]
        return [Region(match, self._analyzer) for match in fanout.read(hits, _EDGE_WORDS)]


def _convinces(comparison: Comparison) -> bool:
    """The shorter a quote, the more of it must agree before that is more than chance."""
    return comparison.support >= min(0.4 + 2 / len(comparison.reading.tokens), 0.66)


def _preference(comparison: Comparison) -> tuple[bool, bool, float, int, str, int]:
    support = 1 if comparison.verbatim else round(comparison.support, 6)
    changes = len(comparison.changes)
    return not comparison.verbatim, not comparison.exact, -support, changes, *_place(comparison)


def _place(comparison: Comparison) -> tuple[str, int]:
    return comparison.region.source, comparison.region.start + comparison.start
