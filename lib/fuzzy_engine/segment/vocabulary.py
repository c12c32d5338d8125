"""Looks words up in a segment's vocabulary: as they are, by stem or by prefix.

The segment saves its word ids sorted by the words' first eight bytes. A look-up reads only a few
*shelves*, of 16 words each, in that order, so no call waits for a table of the whole vocabulary.
"""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.analysis import english
from fuzzy_core.arrays import Bytes, Ids, Integers, view_bytes
from fuzzy_engine.kernels.vocabulary_kernels import (
    gather_words,
    pick_by_hash,
    pick_by_spelling,
    places_to_fill,
)
from fuzzy_engine.protocol.keyword_messages import Lookup

_KEY_BYTES, _KEY = 8, np.dtype(">u8")
_SHELF = 16  # words
# A pass over the vocabulary costs as much as this many comparisons for each of its words.
_PASS_COST = 16


def order_words(spellings: Bytes, spelling_starts: Integers) -> Ids:
    """Sort a vocabulary's word ids by the first eight bytes of their spellings."""
    return _keys(spellings, spelling_starts[:-1]).argsort().astype(np.uint32)


class Vocabulary:
    """A segment's distinct words, which can be looked up by spelling or by id.

    They are kept as UTF-8 in one array, since Python strings take ten times the room.
    """

    def __init__(self, spellings: Bytes, spelling_starts: Integers, order: Ids) -> None:
        self._spellings, self._starts, self._order = spellings, spelling_starts, order
        self._latest: tuple[_Sought | None, tuple[Integers, Integers]]
        self._latest = None, (spelling_starts, spelling_starts)

    def __len__(self) -> int:
        return len(self._order)

    def words(self) -> list[str]:
        """List every word's spelling, in order of id."""
        return str(self._spellings.data, "utf-8").split(" ")[1:]

    def spell(self, ids: Ids) -> list[str]:
        """List the spellings of these word ids."""
        return str(gather_words(self._spellings, self._starts, ids).data, "utf-8").split(" ")[1:]

    def find(self, terms: Sequence[str], lookup: Lookup) -> tuple[Integers, Integers]:
        """Find the words that match each term: exactly, by stem or by prefix, as `lookup` says.

        Returns their ids, one term after another, and the offset at which each term's ids start.
        """
        with _seeking:
            sought, latest = _sought(tuple(terms), lookup), self._latest
        if latest[0] is not sought:  # each step of a call asks for the same
            latest = self._latest = sought, self._pick(sought, lookup)
        return latest[1]

    def _pick(self, sought: "_Sought", lookup: Lookup) -> tuple[Integers, Integers]:
        """Do the look-up for `find`, on the shelves where each term's words must lie."""
        firsts = np.maximum(self._shelf_keys.searchsorted(sought.least) - 1, 0)
        ends = self._shelf_keys.searchsorted(sought.greatest, "right")
        candidates = self._order, firsts * _SHELF, np.minimum(ends * _SHELF, len(self))
        if lookup == "stem":
            return pick_by_hash(*candidates, self._stem_shelves(firsts, ends), sought.hashes)
        if lookup == "word" and (ends - firsts).sum() * _SHELF > _PASS_COST * len(self):
            return self._pick_in_one_pass(sought.terms)
        return pick_by_spelling(
            *candidates, self._spellings, self._starts, *sought.spelled, lookup == "word"
        )

    def _pick_in_one_pass(self, terms: Sequence[str]) -> tuple[Integers, Integers]:
        """Look up whole words by reading the entire vocabulary once.

        This is quicker for many terms among many words that begin alike, as serial numbers do.
        """
        wanted = set(terms)
        held = {word: at for at, word in enumerate(self.words()) if word in wanted}
        ids = np.array([held[term] for term in terms if term in held], np.int64)
        return ids, np.cumsum([0, *(term in held for term in terms)])

    @cached_property
    def _shelf_keys(self) -> NDArray[np.uint64]:
        """The sort key of the first word on each shelf."""
        return _keys(self._spellings, self._starts[self._order[::_SHELF]])

    @cached_property
    def _stems(self) -> tuple[Integers, NDArray[np.bool_]]:
        """The hash of each word's stem, in sorted order, and flags for the shelves done so far."""
        return np.zeros(len(self), np.int64), np.zeros(len(self._shelf_keys), np.bool_)

    def _stem_shelves(self, firsts: Integers, ends: Integers) -> Integers:
        """Stem the words on the shelves [firsts[i], ends[i]), and return all the stem hashes."""
        hashes, done = self._stems
        if len(places := places_to_fill(firsts, ends, done, _SHELF, len(self))):
            hashes[places] = _hashes(english.stems(self.spell(self._order[places])))
            done[places // _SHELF] = True
        return hashes


class _Sought:
    """Terms to look up, each with the least and greatest sort key that its words can have."""

    def __init__(self, terms: Sequence[str], lookup: Lookup) -> None:
        self.terms = terms
        beginnings = map(english.beginning_of, terms) if lookup == "stem" else terms
        ending = b" " if lookup == "word" else b""
        least = np.array([each.encode() + ending for each in beginnings], f"S{_KEY_BYTES}")
        padded = least.view(np.uint8)
        self.least = least.view(_KEY).astype(np.uint64)
        self.greatest = np.where(padded, padded, np.uint8(0xFF)).view(_KEY).astype(np.uint64)

    @cached_property
    def hashes(self) -> Integers:
        return _hashes(self.terms)

    @cached_property
    def spelled(self) -> tuple[Bytes, Integers]:
        each = [f" {term}".encode() for term in self.terms]
        return view_bytes(b"".join(each)), np.cumsum([0, *map(len, each)])


# A call asks every segment for the same terms, from several threads at once.
_sought, _seeking = lru_cache(4)(_Sought), threading.Lock()


def _keys(spellings: Bytes, starts: Integers) -> NDArray[np.uint64]:
    """Give each word's sort key: the eight bytes after its leading space, as an integer.

    The key of a short word runs on into the next word.
    """
    padded = spellings.tobytes() + b" " * _KEY_BYTES
    every = np.ndarray((len(spellings) + 1,), _KEY, padded, strides=(1,))
    return every[starts + 1].astype(np.uint64)


def _hashes(words: Sequence[str]) -> Integers:
    """Hash words with Python's own 64-bit hash.

    It is keyed afresh in each process, so no text can be written to cause a collision.
    """
    return np.fromiter(map(hash, words), np.int64, len(words))
