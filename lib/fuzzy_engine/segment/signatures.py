"""Lays out a segment's signatures for the first stage of a search.

A row has a bit for each block, and is cut into *tiles*. A tile's blocks are in eight *stripes*,
one to each bit of its bytes, so that the next block is one byte on and needs no shift to reach.
The last `HALO` bytes of a tile repeat the blocks that follow each stripe.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_engine.kernels.signature_kernels import (
    BLANK_ROW,
    BLOCK,
    COLUMN_BYTES,
    FLOOR_LENGTHS,
    FLOOR_LEVELS,
    HALO,
    MASK_BYTES,
    ROWS,
    STRIPES,
    WIDEST_TILE,
    describe_blocks,
)
from fuzzy_engine.kernels.word_ids import WordIds

# The shares of blocks whose floors are under each level.
_QUANTILES = (0.02, 0.1, 0.28, 0.5, 0.72, 0.9)
_SAMPLED_BLOCKS, _TILES_AT_ONCE = 4_096, 2


def build_signatures(word_ids: WordIds, masks: Integers) -> tuple[Bytes, Integers]:
    """Build the bit table with which a search rules out blocks of words.

    Returns its bytes, by row, tile and column; and the levels for each of `FLOOR_LENGTHS`. A set
    bit counts against a block. It means that the block lacks that row's bigrams or, in the rows
    after `BLANK_ROW`, that all its windows of some length have at least that level's number of
    bigrams.
    """
    blocks = max(-(-len(word_ids) // BLOCK), 1)
    width = min(-(-(-(-blocks // STRIPES) + HALO) // COLUMN_BYTES) * COLUMN_BYTES, WIDEST_TILE)
    stripe = width - HALO
    tiles = -(-blocks // (STRIPES * stripe))
    if tiles % 32 == 0:  # every row would start in the same few sets of the processor's cache
        tiles += 1
    step = -(-blocks // _SAMPLED_BLOCKS)
    sample = describe_blocks(word_ids, masks, 0, -(-blocks // step), step)[MASK_BYTES:]
    levels = np.sort(sample)[:, [int(share * sample.shape[1]) for share in _QUANTILES]]
    reached = np.packbits(np.arange(256)[:, None] >= levels[:, None], 2, "little")[..., 0]
    signatures = np.zeros((BLANK_ROW + 1 + len(FLOOR_LENGTHS) * FLOOR_LEVELS, tiles, width), "u1")
    for first in range(0, tiles, _TILES_AT_ONCE):
        count = min(_TILES_AT_ONCE, tiles - first)
        start, size = first * STRIPES * stripe, count * STRIPES * stripe + HALO
        planes = describe_blocks(word_ids, masks, start, size, 1)
        for floors, table in zip(planes[MASK_BYTES:], reached, strict=True):
            floors[:] = table.take(floors)
        shape, strides = (STRIPES, len(planes), count, width), (stripe, size, STRIPES * stripe, 1)
        rows = _transposed(as_strided(planes, shape, strides).copy()).swapaxes(0, 1)
        own = signatures[:, first : first + count]
        own[:ROWS] = ~rows[:MASK_BYTES].reshape(ROWS, count, width)
        own[BLANK_ROW + 1 :] = rows[MASK_BYTES:, :FLOOR_LEVELS].reshape(-1, count, width)
    return signatures, levels.astype(np.int64, order="C")


def _transposed(eight: Bytes) -> Bytes:
    """Transpose bits in place: bit j of each byte of `eight[i]` becomes bit i in `eight[j]`."""
    words = eight.reshape(8, -1).view(np.uint64)
    for shift, pattern in ((4, 0x0F), (2, 0x33), (1, 0x55)):
        for low in (each for each in range(8) if not each & shift):
            swapped = (words[low] >> shift ^ words[low + shift]) & pattern * 0x0101010101010101
            words[low + shift] ^= swapped
            words[low] ^= swapped << shift
    return eight
