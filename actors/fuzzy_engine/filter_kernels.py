"""The stages of a search that only rule windows out.

With `size` bigrams in the phrase, of which a window misses `missed`, and `foreign` others in the
window, the score is `(size - missed) / (size + foreign)`. Each stage finds lower bounds on those
two counts, so it can only drop windows that do not match.
"""

from typing import Any

import numpy as np

from fuzzy_engine.arrays import Ids, Integers
from fuzzy_engine.intrinsics import (
    LANES,
    count_bits,
    inlined,
    lane,
    load_bits,
    lowest_bit,
    prefetch,
    spread,
    store_bits,
    without,
)
from fuzzy_engine.signature_kernels import BLOCK, FLOOR_BITS, ROWS, mask_at, union_of

MOST_COUNTED = 63  # by the first stage's six-bit counters
GROUP = 4

# The phrase's mask, its number of bigrams, how many of them the segment lacks, and the threshold.
_Test = tuple[Any, int, int, float]


@inlined
def _absent(signatures: Integers, at: int, reach: int) -> Any:
    """Which of 256 blocks have no bit in this row, nor have the `reach` blocks after them."""
    prefetch(signatures, at + 32)
    here, ahead = load_bits(signatures, at), load_bits(signatures, at + 1)
    present = here
    for distance in range(1, reach + 1):
        present |= here >> distance | ahead << 64 - distance
    return without(spread(-1), present)


@inlined
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Sum and carry of 256 one-bit additions."""
    return a ^ b ^ c, a & b | (a ^ b) & c


@inlined
def _reaches(signatures: Integers, at: int, floor: int) -> Any:
    """Which of 256 blocks store at least `floor` in the rows that start here."""
    result = spread(-1)
    for bit in range(FLOOR_BITS):
        prefetch(signatures, at + 32)
        _, result = _add(load_bits(signatures, at), result, spread((floor >> bit & 1) - 1))
        at += signatures.shape[1]
    return result


@inlined
def _strike(
    signatures: Integers, tests: Integers, index: int, column: int, reach: int, floor_row: int
) -> Any:
    """Which of 256 blocks fail a test: a row to have or, if negative, a floor to stay under."""
    if index >= len(tests):
        return spread(0)
    if tests[index] < 0:
        return _reaches(signatures, floor_row * signatures.shape[1] + column, -tests[index])
    return _absent(signatures, tests[index] * signatures.shape[1] + column, reach)


@inlined
def pass_signatures(
    signatures: Integers,
    tests: Integers,
    reach: int,
    floor_row: int,
    most_missed: int,
    first: int,
    last: int,
    blocks: Integers,
) -> int:
    """Stage 1. Fill `blocks` with those in [first, last) that fail at most `most_missed` tests.

    Failures are counted for 256 blocks at once, one bit of every count to a register. The counts
    start so that they overflow just past `most_missed`.
    """
    bias = MOST_COUNTED - most_missed
    count = 0
    for column in range(first // ROWS * LANES, -(-last // 64), LANES):
        ones, twos, fours = spread(-(bias & 1)), spread(-(bias >> 1 & 1)), spread(-(bias >> 2 & 1))
        eights, sixteens = spread(-(bias >> 3 & 1)), spread(-(bias >> 4 & 1))
        thirty_twos, alive = spread(-(bias >> 5)), spread(-1)
        for index in range(0, len(tests), 4):
            a = _strike(signatures, tests, index, column, reach, floor_row)
            b = _strike(signatures, tests, index + 1, column, reach, floor_row)
            c = _strike(signatures, tests, index + 2, column, reach, floor_row)
            d = _strike(signatures, tests, index + 3, column, reach, floor_row)
            ones, a = _add(ones, a, b)
            ones, c = _add(ones, c, d)
            twos, carry = _add(twos, a, c)
            fours, carry = fours ^ carry, fours & carry
            eights, carry = eights ^ carry, eights & carry
            sixteens, carry = sixteens ^ carry, sixteens & carry
            thirty_twos, carry = thirty_twos ^ carry, thirty_twos & carry
            alive = without(alive, carry)
            if index >= 2 * most_missed and not count_bits(alive):
                break
        for part in range(LANES):
            bits = lane(alive, part)
            while bits:
                block = (column + part) * 64 + lowest_bit(bits)
                blocks[count] = block
                count += first <= block < last
                bits &= bits - 1
    return count


@inlined
def _could_match(reached: Any, held: Any, test: _Test) -> bool:
    """Whether a window with all the rows of `held` and only rows of `reached` could match."""
    phrase, size, absent, threshold = test
    missed = absent + count_bits(without(phrase, reached))
    # The padding at the window's two ends is in the masks but not in the window.
    foreign = max(count_bits(without(held, phrase)) - 2, 0)
    return bool((size - missed) / (size + foreign) >= threshold)


@inlined
def pass_groups(
    word_ids: Ids, masks: Integers, test: _Test, length: int, blocks: Integers, groups: Integers
) -> int:
    """Stage 2, first half. Fill `groups` with the runs of four windows that could hold a match.

    No branch depends on the text, so the processor can overlap the cache misses of many blocks.
    """
    count = 0
    for index in range(len(blocks)):
        ahead = blocks[min(index + 12, len(blocks) - 1)] * BLOCK
        prefetch(word_ids, ahead)
        prefetch(word_ids, ahead + BLOCK + length - 2)
        for half in range(BLOCK // GROUP):
            first = blocks[index] * BLOCK + half * GROUP
            groups[np.uint64(count)] = first
            if first + GROUP + length > len(word_ids):
                count += 1
                continue
            held = reached = union_of(word_ids, masks, first + GROUP - 1, first + length)
            for offset in range(GROUP - 1):
                reached |= mask_at(word_ids, masks, first + offset)
                reached |= mask_at(word_ids, masks, first + length + offset)
            count += _could_match(reached, held, test)
    return count


@inlined
def pass_windows(
    word_ids: Ids,
    masks: Integers,
    test: _Test,
    length: int,
    groups: Integers,
    start: int,
    end: int,
    windows: Integers,
) -> int:
    """Stage 2, second half. Fill `windows` with those in [start, end) that could match."""
    count = 0
    for first in groups:
        for window in range(max(first, start), min(first + GROUP, end)):
            own = union_of(word_ids, masks, window, window + length)
            windows[np.uint64(count)] = window
            count += _could_match(own, own, test)
    return count


@inlined
def pass_wide_masks(
    word_ids: Ids,
    wide_masks: Integers,
    wide_phrase: Integers,
    test: _Test,
    length: int,
    first: int,
    last: int,
    unions: Integers,
    blocks: Integers,
) -> int:
    """Stage 1 for long phrases. Fill `blocks` with those in [first, last) that could start a match.

    Words are taken in units of about a sixth of a window. `unions` is room for each unit's mask.
    """
    _, size, absent, threshold = test
    unit = BLOCK * max(length // (5 * BLOCK if threshold >= 0.7 else 8 * BLOCK), 1)
    units, reach = -(-(last - first) * BLOCK // unit), (length + unit - 2) // unit
    for index in range(units + reach):
        common = rare = spread(0)
        start = first * BLOCK + index * unit
        for word in range(start, min(start + unit, len(word_ids))):
            ahead = word_ids[np.uint64(min(word + 48, len(word_ids) - 1))]
            prefetch(wide_masks, np.int64(ahead) * 2 * LANES)
            at = int(np.int64(word_ids[np.uint64(word)])) * 2 * LANES
            common |= load_bits(wide_masks, at)
            rare |= load_bits(wide_masks, at + LANES)
        store_bits(unions, 2 * LANES * index, common)
        store_bits(unions, 2 * LANES * index + LANES, rare)
    count = 0
    for index in range(units):
        missed, foreign = absent, -2  # as in `_could_match`
        for half in range(0, 2 * LANES, LANES):
            at, held = 2 * LANES * index + half, spread(0)
            for inner in range(1, length // unit):
                held |= load_bits(unions, at + 2 * LANES * inner)
            reached = held | load_bits(unions, at)
            for outer in range(length // unit, reach + 1):
                reached |= load_bits(unions, at + 2 * LANES * outer)
            missed += count_bits(without(load_bits(wide_phrase, half), reached))
            foreign += count_bits(without(held, load_bits(wide_phrase, half)))
        if (size - missed) / (size + max(foreign, 0)) >= threshold:
            start = first + index * unit // BLOCK
            for block in range(start, min(start + unit // BLOCK, last)):
                blocks[count] = block
                count += 1
    return count
