"""Builds the masks and signatures that a search reads.

Bigrams are spread over 256 rows. A word's *mask* has the rows of its bigrams, padded with spaces.
A block's *signature* is the union of its eight words' masks, stored with one bit a block in each
row. A long window fills most of those rows, so *wide masks* have 512, and keep the rare bigrams
apart from the common ones. There is one of those for each *unit* of 24 words.
"""

from typing import Any

import numpy as np

from fuzzy_engine.arrays import Ids, Integers, NarrowIds
from fuzzy_engine.kernels.intrinsics import (
    LANES,
    count_bits,
    inlined,
    kernel,
    lane,
    load_bits,
    lowest_bit,
    spread,
    store_bits,
)

ROWS = 64 * LANES
BLOCK = 8
WIDE_LANES, UNIT = 2 * LANES, 3 * BLOCK
# For windows of these lengths, each block stores a floor under their number of bigrams: half of
# it, in this many bits.
FLOOR_LENGTHS = (3, 4, 5, 6, 7, 8, 10, 12)
FLOOR_BITS = 5
_LONGEST_FLOOR = max(FLOOR_LENGTHS)
_HAS_FLOOR = sum(1 << length - 1 for length in FLOOR_LENGTHS)


@kernel
def count_bigrams(
    word_ids: Ids, bigram_ids: NarrowIds, spelling_starts: Integers, bigrams: int
) -> Integers:
    """How often each bigram occurs."""
    word_counts = np.zeros(len(spelling_starts) - 1, np.int64)
    for word in word_ids:
        word_counts[word] += 1
    counts = np.zeros(bigrams, np.int64)
    for word in range(len(word_counts)):
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            counts[bigram_ids[at]] += word_counts[word]
    return counts


@kernel
def build_masks(
    bigram_ids: NarrowIds, spelling_starts: Integers, bigram_rows: Integers, lanes: int
) -> Integers:
    """`lanes` integers for each word of the vocabulary."""
    masks = np.zeros((len(spelling_starts) - 1) * lanes, np.int64)
    for word in range(len(spelling_starts) - 1):
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            if bigram_ids[at]:
                row = bigram_rows[bigram_ids[at]]
                masks[word * lanes + row // 64] |= 1 << row % 64
    return masks


@inlined
def mask_at(word_ids: Ids, masks: Integers, word: int) -> Any:
    return load_bits(masks, np.int64(word_ids[np.uint64(word)]) * LANES)


@inlined
def union_of(word_ids: Ids, masks: Integers, start: int, end: int) -> Any:
    union = spread(0)
    for word in range(start, end):
        union |= mask_at(word_ids, masks, word)
    return union


@kernel
def build_units(word_ids: Ids, wide_masks: Integers) -> Integers:
    """The union of each unit's `wide_masks`, which are by word id."""
    unions = np.empty(-(-len(word_ids) // UNIT) * WIDE_LANES, np.int64)
    for unit in range(len(unions) // WIDE_LANES):
        common = rare = spread(0)
        for word in word_ids[unit * UNIT : (unit + 1) * UNIT]:
            common |= load_bits(wide_masks, np.int64(word) * WIDE_LANES)
            rare |= load_bits(wide_masks, np.int64(word) * WIDE_LANES + LANES)
        store_bits(unions, unit * WIDE_LANES, common)
        store_bits(unions, unit * WIDE_LANES + LANES, rare)
    return unions


@kernel
def build_signatures(word_ids: Ids, masks: Integers) -> Integers:
    """Rows with one bit a block, and room for the first stage to read past the last.

    After the `ROWS` rows of bigrams come the bits of the floors, lowest first.
    """
    blocks = -(-len(word_ids) // BLOCK)
    height = ROWS + len(FLOOR_LENGTHS) * FLOOR_BITS
    signatures = np.zeros((height, (-(-blocks // ROWS) + 1) * LANES), np.int64)
    column = np.zeros(height, np.int64)
    sizes = np.empty(_LONGEST_FLOOR, np.int64)
    for block in range(blocks):
        start, end = block * BLOCK, min((block + 1) * BLOCK, len(word_ids))
        union = union_of(word_ids, masks, start, end)
        for part in range(LANES):
            rows = lane(union, part)
            while rows:
                column[np.uint64(part * 64 + lowest_bit(rows))] |= 1 << block % 64
                rows &= rows - 1
        if end + _LONGEST_FLOOR <= len(word_ids):
            _find_floors(word_ids, masks, start, sizes)
            for index, length in enumerate(FLOOR_LENGTHS):
                # Less the padding at the two ends.
                floor = min(max(sizes[length - 1] - 2, 0) >> 1, (1 << FLOOR_BITS) - 1)
                for bit in range(FLOOR_BITS):
                    row = ROWS + index * FLOOR_BITS + bit
                    column[np.uint64(row)] |= (floor >> bit & 1) << block % 64
        if block % 64 == 63 or block == blocks - 1:
            for row in range(height):
                signatures[row, block // 64] = column[row]
                column[row] = 0
    return signatures


@inlined
def _find_floors(word_ids: Ids, masks: Integers, start: int, sizes: Integers) -> None:
    """Set `sizes[n - 1]` to the fewest rows in any of the block's windows of n words."""
    for offset in range(_LONGEST_FLOOR):
        sizes[offset] = ROWS
    for window in range(start, start + BLOCK):
        union = spread(0)
        for offset in range(_LONGEST_FLOOR):
            union |= mask_at(word_ids, masks, window + offset)
            if _HAS_FLOOR >> offset & 1:
                sizes[offset] = min(sizes[offset], count_bits(union))
