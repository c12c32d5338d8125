"""Builds the masks and signatures that a search reads.

Bigrams are spread over 256 rows. A word's *mask* has the rows of its bigrams, padded with spaces.
A block's *signature* is the union of its eight words' masks, stored with one bit a block in each
row; see `segment.signatures`. A long window fills most of those rows, so *wide masks* have 512, and
keep rare bigrams apart from common ones. There is one of those for each *unit* of 24 words.
A short window needs only *narrow masks*, of 128 rows, which halve the work.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Integers, NarrowIds
from fuzzy_engine.kernels.intrinsics import (
    LANES,
    count_bits,
    kernel,
    lane,
    load_bits,
    spread,
    store_bits,
)
from fuzzy_engine.kernels.word_ids import WordIds

ROWS = 64 * LANES
BLOCK = 8
NARROW_LANES, WIDE_LANES, UNIT = LANES // 2, 2 * LANES, 3 * BLOCK
MASK_BYTES = COLUMN_BYTES = 8 * LANES
STRIPES, WIDEST_TILE, HALO = 8, 66 * COLUMN_BYTES, 8
BLANK_ROW = ROWS
# For windows of these lengths, each block stores a floor under their number of bigrams.
FLOOR_LENGTHS = (3, 4, 5, 6, 7, 8, 10, 12)
FLOOR_LEVELS = 6
_LONGEST_FLOOR = max(FLOOR_LENGTHS)
_HAS_FLOOR = sum(1 << length - 1 for length in FLOOR_LENGTHS)


@kernel
def build_masks(
    bigram_ids: NarrowIds, spelling_starts: Integers, bigram_rows: Integers, lanes: int
) -> Integers:
    """Build each vocabulary word's mask, which has a bit for the row of each of its bigrams.

    Returns a flat array, with `lanes` 64-bit integers for each word id.
    """
    masks = np.zeros((len(spelling_starts) - 1) * lanes, np.int64)
    for word in range(len(spelling_starts) - 1):
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            if bigram_ids[at]:
                row = bigram_rows[bigram_ids[at]]
                masks[word * lanes + row // 64] |= 1 << row % 64
    return masks


@kernel
def build_units(word_ids: WordIds, wide_masks: Integers) -> Integers:
    """Build a mask for each unit of 24 words: the union of its words' `wide_masks`.

    Both arrays are flat, with `WIDE_LANES` integers for each word id or unit.
    """
    unions = np.empty(-(-len(word_ids) // UNIT) * WIDE_LANES, np.int64)
    for unit in range(len(unions) // WIDE_LANES):
        common = rare = spread(0)
        for word in range(unit * UNIT, min((unit + 1) * UNIT, len(word_ids))):
            common |= load_bits(wide_masks, word_ids[word] * WIDE_LANES)
            rare |= load_bits(wide_masks, word_ids[word] * WIDE_LANES + LANES)
        store_bits(unions, unit * WIDE_LANES, common)
        store_bits(unions, unit * WIDE_LANES + LANES, rare)
    return unions


@kernel
def describe_blocks(word_ids: WordIds, masks: Integers, first: int, count: int, step: int) -> Bytes:
    """Work out the signature and floors of `count` blocks: block `first`, and every `step`th after.

    Returns an array with a column for each block. It has the signature's `MASK_BYTES` bytes and
    then, for each of `FLOOR_LENGTHS`, the fewest bigrams that a window of that length can have.
    """
    planes = np.empty((MASK_BYTES + len(FLOOR_LENGTHS), count), np.uint8)
    near = np.empty((BLOCK + _LONGEST_FLOOR) * LANES, np.int64)
    for column in range(count):
        start, union = (first + column * step) * BLOCK, spread(0)
        for offset in range(BLOCK + _LONGEST_FLOOR):
            mask = spread(0)
            if start + offset < len(word_ids):
                mask = load_bits(masks, word_ids[start + offset] * LANES)
            store_bits(near, offset * LANES, mask)
        for window in range(BLOCK):
            union |= load_bits(near, window * LANES)
        for byte in range(MASK_BYTES):
            planes[byte, np.uint64(column)] = lane(union, byte >> 3) >> 8 * (byte & 7)
        for window in range(0, BLOCK, 4):  # as many as fit in registers
            a = b = c = d = spread(0)
            plane = MASK_BYTES
            for offset in range(_LONGEST_FLOOR):
                at = (window + offset) * LANES
                a, b = a | load_bits(near, at), b | load_bits(near, at + LANES)
                c, d = c | load_bits(near, at + 2 * LANES), d | load_bits(near, at + 3 * LANES)
                if _HAS_FLOOR >> offset & 1:
                    fewest = min(count_bits(a), count_bits(b), count_bits(c), count_bits(d))
                    fewest = max(fewest - 2, 0)  # less the padding at the two ends
                    if window:
                        fewest = min(fewest, int(planes[plane, np.uint64(column)]))
                    planes[plane, np.uint64(column)] = fewest
                    plane += 1
    return planes
