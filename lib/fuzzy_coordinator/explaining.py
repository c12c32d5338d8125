"""`locate --explain`: how much a columnar file's statistics could skip for a word.

The layout is built for each call, one file at a time, and nothing is stored.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from rbloom import Bloom
from xxhash import xxh3_128_intdigest

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis.analyzers import Analyzer, phrase_words
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import LocateRequest
from fuzzy_core.results import Explanation
from fuzzy_engine.protocol.messages import Search

GROUP_WORDS = 10_000
STRIPE_WORDS = 10 * GROUP_WORDS
FILE_WORDS = 10 * STRIPE_WORDS
FALSE_POSITIVE_RATE = 0.001
_PART_WORDS = {FILE_WORDS: STRIPE_WORDS, STRIPE_WORDS: GROUP_WORDS}


@dataclass(frozen=True)
class Block:
    """A block of words in the layout, with the statistics that let a search skip it.

    A file or a stripe has `parts`. A group, the smallest block, has `words`.
    """

    least: str
    greatest: str
    bloom: Bloom
    parts: Sequence["Block"]
    words: Sequence[str]

    def walk(self) -> Iterator["Block"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def groups_to_read(self, word: str, use_bloom: bool) -> Iterator["Block"]:
        if self.least <= word <= self.greatest and (not use_bloom or word in self.bloom):
            if self.words:
                yield self
            for part in self.parts:
                yield from part.groups_to_read(word, use_bloom)


@dataclass
class _Scan:
    """A search for a word, with or without Bloom filters, that counts its groups and time."""

    use_bloom: bool
    groups: int = 0
    occurrences: int = 0
    seconds: float = 0.0

    def search(self, file: Block, word: str) -> None:
        start = time.perf_counter()
        for group in file.groups_to_read(word, self.use_bloom):
            self.groups += 1
            self.occurrences += group.words.count(word)
        self.seconds += time.perf_counter() - start


def explain(fanout: Fanout, analyzer: Analyzer, request: LocateRequest) -> Explanation:
    request.check_explainable()
    word, *others = phrase_words(analyzer, request.word, "word")
    if others:
        raise InvalidInputError(
            f"--explain takes one word; the {analyzer.name} analyzer finds {len(others) + 1:,} here"
        )
    # At threshold 0, every word matches a phrase of one word.
    with closing(fanout.stream(Search(["x"], 0, text_only=True))) as batches:
        return measure(chain.from_iterable(batch.text for batch in batches), word)


def measure(corpus: Iterable[str], word: str) -> Explanation:
    minmax, bloom = _Scan(use_bloom=False), _Scan(use_bloom=True)
    words = groups = holding = occurrences = filter_bytes = word_bytes = 0
    for file in files(corpus):
        # This full scan also leaves the caches equally warm for the two that are timed.
        for block in file.walk():
            filter_bytes += block.bloom.size_in_bits // 8
            if block.words:
                count = block.words.count(word)
                words += len(block.words)
                word_bytes += len("".join(block.words).encode())
                groups += 1
                holding += bool(count)
                occurrences += count
        minmax.search(file, word)
        bloom.search(file, word)
    assert minmax.occurrences == bloom.occurrences == occurrences, "a skipped group held the word"
    return Explanation(
        words=words,
        occurrences=occurrences,
        groups=groups,
        groups_holding=holding,
        groups_minmax=minmax.groups,
        groups_bloom=bloom.groups,
        seconds_minmax=minmax.seconds,
        seconds_bloom=bloom.seconds,
        filter_bytes=filter_bytes,
        word_bytes=word_bytes,
    )


def files(corpus: Iterable[str]) -> Iterator[Block]:
    rest = iter(corpus)
    while words := _take_file(rest):
        yield _lay_out(words, FILE_WORDS)


def _take_file(words: Iterator[str]) -> list[str]:
    shared: dict[str, str] = {}  # one string for each distinct word takes a fraction of the memory
    return [shared.setdefault(word, word) for word in islice(words, FILE_WORDS)]


def _lay_out(words: Sequence[str], level: int) -> Block:
    distinct = set(words)
    bloom = Bloom(len(distinct), FALSE_POSITIVE_RATE, _hash)
    bloom.update(distinct)
    parts = []
    if step := _PART_WORDS.get(level):
        parts = [_lay_out(words[at : at + step], step) for at in range(0, len(words), step)]
    return Block(min(distinct), max(distinct), bloom, parts, () if parts else words)


def _hash(word: str) -> int:
    """Hash a word to a signed 128-bit number for the Bloom filter.

    Python's own hash differs between processes, so the counts would too.
    """
    return xxh3_128_intdigest(word.encode()) - (1 << 127)
