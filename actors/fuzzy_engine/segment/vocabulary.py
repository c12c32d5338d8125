"""Looks words up in a segment's vocabulary: as they are, by stem, by prefix or by nearness."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fuzzy_engine.analysis import english
from fuzzy_engine.arrays import Bytes, Ids, Integers
from fuzzy_engine.protocol.keyword_messages import Lookup


class Vocabulary:
    """Each table is made on first use. None holds strings, which take ten times the room."""

    def __init__(self, spellings: Bytes, spelling_starts: Integers) -> None:
        self._spellings, self._starts = spellings.data, spelling_starts

    def __len__(self) -> int:
        return len(self._starts) - 1

    def words(self) -> list[str]:
        """By id."""
        return str(self._spellings, "utf-8").split(" ")[1:]

    def spell(self, ids: Ids) -> list[str]:
        spans = zip((self._starts[ids] + 1).tolist(), self._starts[ids + 1].tolist(), strict=True)
        return [str(self._spellings[start:end], "utf-8") for start, end in spans]

    def find(self, terms: Sequence[str], lookup: Lookup) -> tuple[Integers, Integers]:
        """The ids of each term's words, one term after another, and where each term's start."""
        if lookup == "prefix":
            ids = self._alphabetical
            lows = np.array([self._rank(term.encode()) for term in terms], np.int64)
            highs = np.array([self._rank(term.encode() + b"\xff") for term in terms], np.int64)
        else:
            hashes, ids = self._by_stem if lookup == "stem" else self._by_word
            wanted = _hashes(terms)
            lows, highs = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
        starts = np.concatenate(([0], (highs - lows).cumsum()))
        places = np.arange(starts[-1]) + (lows - starts[:-1]).repeat(highs - lows)
        return ids[places].astype(np.int64), starts

    @cached_property
    def _by_word(self) -> tuple[Integers, Ids]:
        return _table(self.words())

    @cached_property
    def _by_stem(self) -> tuple[Integers, Ids]:
        return _table(english.stems(self.words()))

    @cached_property
    def _alphabetical(self) -> Ids:
        return np.array(sorted(range(len(self)), key=self.words().__getitem__), np.uint32)

    def _rank(self, spelling: bytes) -> int:
        """UTF-8 sorts as its code points do."""
        starts, spellings = self._starts.data, self._spellings
        return bisect_left(
            self._alphabetical.data,
            spelling,
            key=lambda word: bytes(spellings[starts[word] + 1 : starts[word + 1]]),
        )


def _hashes(words: Sequence[str]) -> Integers:
    """Python's own: 64 bits, keyed afresh in each process, so no text can aim at a collision."""
    return np.fromiter(map(hash, words), np.int64, len(words))


def _table(keys: Sequence[str]) -> tuple[Integers, Ids]:
    hashes = _hashes(keys)
    order = hashes.argsort()
    return hashes[order], order.astype(np.uint32)
