"""Which characters each word of a vocabulary has, to rule out words that are many edits away."""

import numpy as np

from fuzzy_engine.arrays import Bytes, Ids, Integers

_LONGEST = 255


class LetterSets:
    """A character is one of 32 bits, by its last byte. An edit gains one and loses one at most."""

    def __init__(self, spellings: Bytes, spelling_starts: Integers) -> None:
        last = np.append(spellings[1:] & 0xC0 != 0x80, True)[: len(spellings)]
        bits = last.astype(np.uint32) << (spellings & 31)
        bits[spelling_starts[:-1]] = 0  # the spaces
        self._sets: Ids = np.bitwise_or.reduceat(bits, spelling_starts[:-1])
        lengths = np.add.reduceat(last, spelling_starts[:-1], dtype=np.int64)
        self._lengths = lengths.clip(max=_LONGEST).astype(np.int16)

    def near(self, one: "LetterSets", edits: int) -> Integers:
        """The words that could be within `edits` of the only word of `one`."""
        (letters,), (length,) = one._sets, one._lengths
        ids = np.flatnonzero(np.bitwise_count(self._sets ^ letters) <= 2 * edits)
        sets = self._sets[ids]
        apart = np.maximum(np.bitwise_count(sets & ~letters), np.bitwise_count(letters & ~sets))
        return ids.compress(np.maximum(apart, abs(self._lengths[ids] - length)) <= edits)
