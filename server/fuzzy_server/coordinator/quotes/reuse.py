"""Lists the passages that a text shares with the corpus."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzy_engine.analysis.analyzers import Analyzer
from fuzzy_engine.analysis.similarity import bigram_score
from fuzzy_engine.protocol.messages import Hit
from fuzzy_engine.sources.documents import side_runs
from fuzzy_protos.asides import UNINDEXED, blanked
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.methods import Stream
from fuzzy_protos.queries import DEFAULT_REUSE_WORDS, ReuseRequest
from fuzzy_protos.results import ReuseUpdate, SharedPassage
from fuzzy_server.coordinator.fanout import Fanout
from fuzzy_server.coordinator.quotes import pieces
from fuzzy_server.coordinator.quotes.alignment import SAME
from fuzzy_server.coordinator.quotes.local_alignment import align_best_part
from fuzzy_server.coordinator.quotes.regions import Region
from fuzzy_server.coordinator.quotes.tokens import Token, join_broken_words, tokenize

_PIECE_WORDS, _STRIDE, _THRESHOLD = 8, 5, 0.6
MOST_SOURCES = 100
MOST_ANCHORS = 2_000_000  # each takes about 200 bytes until all are grouped
# A passage that this many documents hold is boilerplate; in a small corpus, most of them will do.
_MANY_DOCUMENTS, _SEVERAL_DOCUMENTS = 5, 3
# How far past its anchors a passage is followed, and how far apart its anchors may be.
_MARGIN, _DRIFT, _REACH = 30, 12, 45
# Alignment is quadratic, so a long passage is aligned in stretches of this many words.
_STRETCH = 250
_PIECES_PER_UPDATE, _STRETCHES_PER_READ, _PASSAGES_PER_UPDATE = 256, 64, 32


class _Shared(NamedTuple):
    """Half-open spans in words: of the text, and of a source."""

    source: str
    start: int
    end: int
    source_start: int
    source_end: int
    anchor: int | None = None  # a word of the source's run


def find_reuse(fanout: Fanout, analyzer: Analyzer, request: ReuseRequest) -> Stream[ReuseUpdate]:
    itself = _copies_of_itself(fanout, analyzer, request)
    if request.only_itself:
        yield ReuseUpdate(1, 1, itself=itself)
        return
    text = _Text(request, analyzer)
    fanout = replace(fanout, hidden=frozenset(itself))
    last = max(len(text.words) - _PIECE_WORDS, 0)
    offsets = [*range(0, last, _STRIDE), last]
    anchors: list[pieces.Anchor] = []
    found = pieces.find_anchors(fanout, text.words, offsets, _PIECE_WORDS, _THRESHOLD, MOST_SOURCES)
    for done, own in enumerate(found):
        anchors += own
        if len(anchors) > MOST_ANCHORS:
            raise InvalidInputError("the text repeats too much of the corpus; give it in parts")
        if done % _PIECES_PER_UPDATE == 0:
            yield ReuseUpdate(done, 2 * len(offsets))
    stretches = [
        stretch
        for _, own in groupby(anchors, lambda each: text.run_of(each.offset + _PIECE_WORDS // 2))
        for cluster in pieces.group_anchors(own, _DRIFT, _REACH)
        for stretch in _stretches(cluster, len(text.words))
    ]
    least = request.min_words or DEFAULT_REUSE_WORDS
    shared: list[_Shared] = []
    for done in range(0, len(stretches), _STRETCHES_PER_READ):
        yield ReuseUpdate(len(stretches) + done, 2 * len(stretches))
        group = stretches[done : done + _STRETCHES_PER_READ]
        for stretch, match in zip(group, fanout.read(list(map(_hit, group))), strict=True):
            stretch = stretch._replace(source_start=match.word)  # its run may start later
            shared += text.align(stretch, Region(match, analyzer), min(least, _STRETCH // 2))
    by_run = groupby(sorted(shared, key=attrgetter("start")), lambda each: text.run_of(each.start))
    joined = (each for _, own in by_run for each in _join(list(own)))
    passages = [each for each in joined if each.end - each.start >= least]
    passages.sort(key=lambda each: text.span_of(each)[0])
    yield from _report(fanout, text, passages, itself)


class _Text:
    """The body with its asides blanked, and then each of its notes."""

    def __init__(self, request: ReuseRequest, analyzer: Analyzer) -> None:
        runs = [blanked(request.text, request.asides)]
        self._origins = [0]
        for (start, end, kind, _), inner in side_runs(request.asides):
            if kind == "note":
                runs.append(blanked(request.text[start:end], inner, start))
                self._origins.append(start)
        self._run_starts = list(accumulate((len(run) + 1 for run in runs), initial=0))
        self.text = text = "\n".join(runs)
        self.spans = list(analyzer.spans(text))
        self.words = [analyzer.clean(text[start:end]) for start, end in self.spans]
        self._analyzer = analyzer
        self._tokenize = lru_cache(64)(tokenize)  # many sources resemble the same stretch
        if not self.words:
            raise InvalidInputError(f"the text has no words, by the {analyzer.name} analyzer")

    def run_of(self, word: int) -> int:
        return bisect_right(self._run_starts, self.spans[min(word, len(self.spans) - 1)][0]) - 1

    def span_of(self, shared: _Shared) -> tuple[int, int]:
        """In the request's text, and no further than the end of the run that it starts in."""
        start, end = self.spans[shared.start][0], self.spans[shared.end - 1][1]
        run = self.run_of(shared.start)
        shift = self._origins[run] - self._run_starts[run]
        return start + shift, min(end, self._run_starts[run + 1] - 1) + shift

    def align(self, stretch: _Shared, region: Region, least: int) -> Iterator[_Shared]:
        """The passages of at least `least` matching words that lie within `stretch`."""
        excerpt = self.text[self.spans[stretch.start][0] : self.spans[stretch.end - 1][1]]
        ours = join_broken_words(excerpt, self._tokenize(excerpt), region.tokens)
        theirs = join_broken_words(region.text, region.tokens, ours)
        for own, other in _local_alignments(ours, theirs, least):
            start, end = self._word_range(excerpt, own)
            source_start, source_end = self._word_range(region.indexed, other)
            if start < end and source_start < source_end:
                in_source = stretch.source_start + source_start, stretch.source_start + source_end
                yield _Shared(
                    stretch.source, stretch.start + start, stretch.start + end, *in_source
                )

    def _word_range(self, text: str, tokens: Sequence[Token]) -> tuple[int, int]:
        starts = [start for start, _ in self._analyzer.spans(text)]
        return bisect_left(starts, tokens[0].start), bisect_left(starts, tokens[-1].end)


def _local_alignments(
    ours: list[Token], theirs: list[Token], least: int
) -> Iterator[tuple[list[Token], list[Token]]]:
    if min(len(ours), len(theirs)) < least:
        return
    if pairs := align_best_part(ours, theirs, SAME * least):
        (start, source_start), (last, source_last) = pairs[0], pairs[-1]
        yield ours[start : last + 1], theirs[source_start : source_last + 1]
        yield from _local_alignments(ours[:start], theirs, least)
        yield from _local_alignments(ours[last + 1 :], theirs, least)


def _copies_of_itself(fanout: Fanout, analyzer: Analyzer, request: ReuseRequest) -> list[str]:
    """Sources that end the text's own path and have its words. Any other copy is a finding."""
    parts = PurePosixPath(request.name).parts[-64:]
    names = [str(PurePosixPath(*parts[index:])) for index in range(len(parts))]
    named = fanout.read([Hit(each, 0, 1) for each in names])
    words = analyzer.words(blanked(request.text, request.asides, 0, UNINDEXED)) if named else []
    found = fanout.read([Hit(each.source, 0, len(words) + 1) for each in named])
    return [match.source for match in found if match.text == " ".join(words)]


def _stretches(cluster: pieces.Cluster, words: int) -> Iterator[_Shared]:
    first = cluster.anchors[0].offset
    for _, group in groupby(cluster.anchors, lambda each: (each.offset - first) // _STRETCH):
        anchors = list(group)
        yield _Shared(
            cluster.source,
            max(anchors[0].offset - _MARGIN, 0),
            min(anchors[-1].offset + _PIECE_WORDS + _MARGIN, words),
            max(min(anchor.word for anchor in anchors) - _MARGIN, 0),
            max(anchor.word for anchor in anchors) + _PIECE_WORDS + _MARGIN,
            max(anchors, key=lambda anchor: anchor.score).word,
        )


def _hit(shared: _Shared) -> Hit:
    length = shared.source_end - shared.source_start
    return Hit(shared.source, shared.source_start, length, anchor=shared.anchor)


def _join(passages: list[_Shared]) -> list[_Shared]:
    """Passages that touch in both texts are one. Returns them in the order of the text."""
    joined: list[_Shared] = []
    for _, same_source in groupby(sorted(passages), lambda each: each.source):
        growing: list[_Shared] = []
        for passage in same_source:
            joined += [each for each in growing if each.end < passage.start]
            growing = [each for each in growing if each.end >= passage.start]
            for index, each in enumerate(growing):
                if _continues(each, passage):
                    growing[index] = each._replace(
                        end=max(each.end, passage.end),
                        source_start=min(each.source_start, passage.source_start),
                        source_end=max(each.source_end, passage.source_end),
                    )
                    break
            else:
                growing.append(passage)
        joined += growing
    return sorted(joined, key=lambda each: (each.start, each))


def _continues(earlier: _Shared, later: _Shared) -> bool:
    """Whether they touch in the source too, and have not been repeated or swapped."""
    touch = earlier.source_start <= later.source_end and later.source_start <= earlier.source_end
    return touch and (
        later.start < earlier.end - _DRIFT or later.source_start > earlier.source_start
    )


def _report(
    fanout: Fanout, text: _Text, passages: list[_Shared], itself: list[str]
) -> Iterator[ReuseUpdate]:
    many = min(_MANY_DOCUMENTS, max(_SEVERAL_DOCUMENTS, fanout.count()[0] * 2 // 3 + 1))
    holders = np.zeros(len(text.words), np.int32)
    for _, mask in _masks(passages, len(text.words)):
        holders += mask
    common = holders >= many
    boilerplate = {each for each in passages if common[each.start : each.end].mean() > 0.8}
    own = [each for each in passages if each not in boilerplate]
    coverage = {source: float(mask.mean()) for source, mask in _masks(own, len(text.words))}
    yield ReuseUpdate(1, 1, itself=itself)
    for done in range(0, len(passages), _PASSAGES_PER_UPDATE):
        group = passages[done : done + _PASSAGES_PER_UPDATE]
        described = []
        for each, match in zip(group, fanout.read(list(map(_hit, group))), strict=True):
            score = bigram_score(match.text, " ".join(text.words[each.start : each.end]))
            span = text.span_of(each)
            share = coverage.get(each.source, 0.0)
            described.append(
                SharedPassage(*span, match._replace(score=score), share, each in boilerplate)
            )
        yield ReuseUpdate(1, 1, described)


def _masks(passages: list[_Shared], words: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """For each source, which words of the text it covers."""
    for source, own in groupby(sorted(passages), lambda each: each.source):
        mask = np.zeros(words, np.bool_)
        for each in own:
            mask[each.start : each.end] = True
        yield source, mask
