"""Which characters each word of a vocabulary has, to rule out words that are many edits away.

A character is one of 32 bits, by its last byte. An edit gains one and loses one at most.
"""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import count_ones, kernel

_LONGEST = 255


@kernel
def describe_words(spellings: Bytes, spelling_starts: Integers) -> tuple[Ids, Bytes]:
    """Each word's set of characters, and its length."""
    sets = np.empty(len(spelling_starts) - 1, np.uint32)
    lengths = np.empty(len(sets), np.uint8)
    for word in range(len(sets)):
        letters, length, is_last = 0, 0, True
        for at in range(spelling_starts[word + 1] - 1, spelling_starts[word], -1):
            byte = spellings[np.uint64(at)]
            letters, length = letters | is_last << (byte & 31), length + is_last
            is_last = byte & 0xC0 != 0x80
        sets[word], lengths[word] = letters, min(length, _LONGEST)
    return sets, lengths


@kernel
def flag_near(
    sets: Ids, lengths: Bytes, letters: int, length: int, edits: int
) -> NDArray[np.bool_]:
    """The words that could be within `edits` of one with those `letters` and that `length`."""
    near = np.empty(len(sets), np.bool_)
    for word in range(len(sets)):
        gained = count_ones(np.uint32(sets[word] & ~letters))
        lost = count_ones(np.uint32(letters & ~sets[word]))
        longer = np.uint16(lengths[word] - length + edits)  # which wraps round if it is short
        near[word] = (np.uint8(max(gained, lost)) <= np.uint8(edits)) & (
            longer <= np.uint16(2 * edits)
        )
    return near
