"""Finds where some similarly spelled words occur, using the signatures to skip most blocks."""

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_engine.kernels.filter_kernels import (
    MOST_COUNTED,
    ROWS_AT_ONCE,
    SCRATCH,
    TILE_BLOCKS,
    pad_tests,
    pass_signatures,
)
from fuzzy_engine.kernels.intrinsics import LANES, kernel, prefetch
from fuzzy_engine.kernels.signature_kernels import BLOCK, ROWS
from fuzzy_engine.kernels.word_ids import WordIds

_BLOCKS_AHEAD = 16


@kernel
def find_words(
    word_ids: WordIds,
    masks: Integers,
    signatures: Bytes,
    run_starts: Integers,
    searched: Bytes,
    wanted: Integers,
    start: int,
    end: int,
    limit: int,
) -> tuple[Integers, Integers, int]:
    """Find the first `limit` positions in [start, end) that hold any of the word ids `wanted`.

    `wanted` is in ascending order, and `searched` has a flag for each run. Returns the positions,
    the index in `wanted` of each one's word, and the position up to which the answer is complete.
    """
    marks = np.zeros(len(masks) // LANES, np.uint8)
    held = np.zeros(len(wanted), np.int64)  # how many of the tested rows each word has
    tests, count = np.empty(ROWS + ROWS_AT_ONCE, np.int64), 0
    for row in range(ROWS):
        holders = 0
        for word in wanted:
            marks[word] = 1
            holders += masks[word * LANES + row // 64] >> row % 64 & 1
        if 2 * holders >= len(wanted) and count < MOST_COUNTED:
            for index in range(len(wanted)):
                held[index] += masks[wanted[index] * LANES + row // 64] >> row % 64 & 1
            tests[count] = row
            count += 1
    most_missed = 0
    for each in held:
        most_missed = max(most_missed, count - int(each))
    tests = tests[: pad_tests(tests, count)]
    for index in range(len(tests)):
        tests[index] *= signatures.shape[1] * signatures.shape[2]

    places, which = np.empty(limit, np.int64), np.empty(limit, np.int64)
    scratch, blocks = np.empty(SCRATCH, np.int64), np.empty(TILE_BLOCKS, np.int64)
    first, last = start // BLOCK, -(-end // BLOCK) * (len(wanted) > 0)
    found = run = 0
    while first < last:
        count, first = pass_signatures(
            signatures, tests, 0, 0, most_missed, first, last, scratch, blocks
        )
        for index in range(-_BLOCKS_AHEAD, count):
            if index + _BLOCKS_AHEAD < count:
                prefetch(word_ids.codes, blocks[index + _BLOCKS_AHEAD] * BLOCK)
            opening = blocks[index] * BLOCK if index >= 0 else end
            for place in range(max(opening, start), min(opening + BLOCK, end)):
                if not marks[np.uint64(word_ids[place])]:
                    continue
                while run_starts[run + 1] <= place:
                    run += 1
                places[found], which[found] = place, 0
                while wanted[which[found]] != word_ids[place]:
                    which[found] += 1
                found += searched[run] != 0
                if found == limit:
                    return places, which, place + 1
    return places[:found], which[:found], end
