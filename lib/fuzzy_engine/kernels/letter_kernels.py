"""Rules out words that are many edits from a given word, by comparing their sets of characters.

A set has 32 bits, and a character's last byte picks its bit. One edit adds at most one bit and
removes at most one.
"""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import count_ones, kernel

_LONGEST = 255


@kernel
def describe_words(spellings: Bytes, spelling_starts: Integers) -> tuple[Ids, Bytes]:
    """Give two arrays by word id: each word's set of characters, and its length (at most 255)."""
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
    """Flag each word that may be within `edits` edits of one with these `letters` and `length`.

    `sets` and `lengths` are from `describe_words`.
    """
    near = np.empty(len(sets), np.bool_)
    for word in range(len(sets)):
        gained = count_ones(np.uint32(sets[word] & ~letters))
        lost = count_ones(np.uint32(letters & ~sets[word]))
        longer = np.uint16(lengths[word] - length + edits)  # which wraps round if it is short
        near[word] = (np.uint8(max(gained, lost)) <= np.uint8(edits)) & (
            longer <= np.uint16(2 * edits)
        )
    return near
