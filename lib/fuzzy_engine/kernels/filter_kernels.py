"""The first stage of a search, which rules whole blocks out.

With `size` bigrams in the phrase, of which a window misses `missed`, and `foreign` others in the
window, the score is `(size - missed) / (size + foreign)`. Each stage finds lower bounds on those
two counts, so it can only drop windows that do not match.
"""

from typing import Any

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_engine.kernels.intrinsics import (
    LANES,
    any_bit,
    count_bits,
    inlined,
    load_bits,
    lowest_bit,
    opaque,
    prefetch,
    spread,
    store_bits,
    without,
)
from fuzzy_engine.kernels.signature_kernels import (
    BLANK_ROW,
    BLOCK,
    COLUMN_BYTES,
    HALO,
    STRIPES,
    UNIT,
    WIDE_LANES,
    WIDEST_TILE,
)

MOST_COUNTED = 63  # the most failures that the first stage's six-bit counters can hold
ROWS_AT_ONCE = 8
TILE_BLOCKS = STRIPES * WIDEST_TILE  # the most blocks in a tile
# The first stage's scratch array holds: a list for each stripe, the columns that may still match,
# the counter that all columns start from, and each column's own. A counter has six planes of bits,
# and then a plane that says which blocks are alive (may still match).
_ALIVE, _COUNTER = 6 * LANES, 7 * LANES
_COLUMNS = TILE_BLOCKS
_START = _COLUMNS + WIDEST_TILE // COLUMN_BYTES
_COUNTERS = _START + _COUNTER
SCRATCH = _COUNTERS + WIDEST_TILE // COLUMN_BYTES * _COUNTER

# The phrase's number of bigrams, how many of them the segment lacks, and the threshold.
Test = tuple[int, int, float]
_Four = tuple[int, int, int, int]


@inlined
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Add three sets of 256 bits, bit by bit, and return the sums and the carries.

    With `opaque`, the carry compiles to one instruction on Arm.
    """
    differ = opaque(a ^ b)
    return differ ^ c, differ & c | without(a, differ)


@inlined
def _four_tests(tests: Integers, first: int) -> _Four:
    """Read four tests, from index `first` on, into a tuple."""
    one, two = tests[np.uint64(first)], tests[np.uint64(first + 1)]
    return one, two, tests[np.uint64(first + 2)], tests[np.uint64(first + 3)]


@inlined
def _four(rows: Bytes, tests: _Four, at: int) -> tuple[Any, Any, Any, Any]:
    """Load 256 bits at offset `at` from each of the four signature rows that `tests` name."""
    one, two = load_bits(rows, tests[0] + at), load_bits(rows, tests[1] + at)
    return one, two, load_bits(rows, tests[2] + at), load_bits(rows, tests[3] + at)


@inlined
def pad_tests(tests: Integers, count: int) -> int:
    """Pad the first `count` tests to a multiple of eight, in place, and return the new count.

    The padding is a row that no block fails.
    """
    while count % ROWS_AT_ONCE:
        tests[count] = BLANK_ROW
        count += 1
    return count


@inlined
def _count_eight(
    rows: Bytes,
    tests: tuple[_Four, _Four],
    at: int,
    reach: int,
    counters: Integers,
    held: int,
    own: int,
    most_missed: int,
) -> Any:
    """Add the failures of eight tests to the counters of 256 blocks.

    It reads `counters` at offset `held` and writes them at `own`. Returns a bit for each block
    whose count has not overflowed, and which could therefore still match.
    """
    a, b, c, d = _four(rows, tests[0], at)
    e, f, g, h = _four(rows, tests[1], at)
    farthest = at + reach
    while at < farthest:
        at += 1
        more = _four(rows, tests[0], at)
        a, b, c, d = a & more[0], b & more[1], c & more[2], d & more[3]
        more = _four(rows, tests[1], at)
        e, f, g, h = e & more[0], f & more[1], g & more[2], h & more[3]
    ones, a = _add(a, b, load_bits(counters, held))
    ones, c = _add(c, d, ones)
    ones, e = _add(e, f, ones)
    ones, g = _add(g, h, ones)
    twos, a = _add(a, c, load_bits(counters, held + LANES))
    twos, e = _add(e, g, twos)
    fours, carry = _add(a, e, load_bits(counters, held + 2 * LANES))
    store_bits(counters, own, ones)
    store_bits(counters, own + LANES, twos)
    store_bits(counters, own + 2 * LANES, fours)
    for plane in range(3 * LANES, _ALIVE, LANES):
        if plane > 3 * LANES and most_missed < 16:
            break  # the rest start full, so a carry goes straight through
        bits = load_bits(counters, held + plane)
        store_bits(counters, own + plane, bits ^ carry)
        carry = bits & carry
    alive = without(load_bits(counters, held + _ALIVE), carry)
    store_bits(counters, own + _ALIVE, alive)
    return alive


@inlined
def pass_signatures(
    rows: Bytes,
    tests: Integers,
    reaching: int,
    reach: int,
    most_missed: int,
    first: int,
    last: int,
    scratch: Integers,
    blocks: Integers,
) -> tuple[int, int]:
    """Stage 1: fill `blocks` with the blocks from `first` on that fail at most `most_missed` tests.

    Returns their number, and the block where it stopped: `last` or the end of a tile. It overwrites
    `scratch`. A test is the byte offset of a signature row. A block fails one of the first
    `reaching` tests only if the next `reach` blocks do too.

    Failures are counted for a column of 256 blocks at once. Each register holds one bit of every
    count, and the counts start at a value that overflows just past `most_missed`.
    """
    width = rows.shape[2]
    tile = first // (STRIPES * (width - HALO))
    origin, left = tile * width, width // COLUMN_BYTES
    for plane in range(_ALIVE // LANES + 1):
        start = (MOST_COUNTED - most_missed | MOST_COUNTED + 1) >> plane & 1
        store_bits(scratch, _START + plane * LANES, spread(-start))
    for column in range(left):
        scratch[_COLUMNS + column] = column
    for index in range(0, len(tests), ROWS_AT_ONCE):
        kept, own_reach = 0, reach * (index < reaching)
        following = min(index + ROWS_AT_ONCE, len(tests) - ROWS_AT_ONCE)
        eight = _four_tests(tests, index), _four_tests(tests, index + 4)
        if index < min(following, most_missed * (2 + reach) // 2 - 1):
            # Few columns can be ruled out this early, so none is checked. Two columns share a
            # cache line, so each prefetches half of the next rows.
            for column in range(left):
                at, own = origin + column * COLUMN_BYTES, _COUNTERS + column * _COUNTER
                for offset in range(4):
                    prefetch(rows, tests[np.uint64(following + offset + 4 * (column & 1))] + at)
                held = own if index else _START
                _count_eight(rows, eight, at, own_reach, scratch, held, own, most_missed)
            continue
        for place in range(left):
            column = scratch[np.uint64(_COLUMNS + place)]
            at, own = origin + column * COLUMN_BYTES, _COUNTERS + column * _COUNTER
            held = own if index else _START
            alive = _count_eight(rows, eight, at, own_reach, scratch, held, own, most_missed)
            goes_on = any_bit(alive)
            scratch[np.uint64(_COLUMNS + kept)] = column
            kept += goes_on
            # Prefetch the column's next rows or, if it is ruled out, the next tile's first rows.
            wanted, beyond = following * goes_on, at + width * (not goes_on)
            for offset in range(ROWS_AT_ONCE):
                prefetch(rows, tests[np.uint64(wanted + offset)] + beyond)
        left = kept
    for stripe in range(STRIPES):
        scratch[stripe * WIDEST_TILE] = 0  # a list of places follows its length
    for column in scratch[_COLUMNS : _COLUMNS + left]:
        for offset in range(ROWS_AT_ONCE * (len(tests) > 0)):
            prefetch(rows, tests[offset] + origin + width + column * COLUMN_BYTES)
        own = _COUNTERS + column * _COUNTER if len(tests) else _START
        for part in range(LANES):
            bits = scratch[own + _ALIVE + part]
            while bits:
                place = column * COLUMN_BYTES + part * 8 + (lowest_bit(bits) >> 3)
                head = np.uint64((lowest_bit(bits) & 7) * WIDEST_TILE)
                scratch[head + np.uint64(scratch[head] + 1)] = place
                scratch[head] += place < width - HALO
                bits &= bits - 1
    count = 0
    for stripe in range(STRIPES):
        opening = stripe * WIDEST_TILE + 1
        for index in range(opening, opening + scratch[opening - 1]):
            block = (tile * STRIPES + stripe) * (width - HALO) + scratch[np.uint64(index)]
            blocks[np.uint64(count)] = block
            count += (first <= block) & (block < last)
    return count, min((tile + 1) * STRIPES * (width - HALO), last)


@inlined
def _could_start(
    unions: Integers, phrase: Integers, test: Test, length: int, start: int, end: int
) -> bool:
    """Whether a window that starts in [start, end) could match, by the units' wide masks."""
    size, absent, threshold = test
    units = len(unions) // WIDE_LANES
    first, last = start // UNIT, min((end + length - 2) // UNIT + 1, units)
    # Every one of the windows covers the units in [held_first, held_last) completely.
    held_last = min((start + length) // UNIT, last)
    held_first = min((end + UNIT - 2) // UNIT, held_last)
    missed, foreign = absent, -2  # the padding at its two ends is not in a window
    for half in range(0, WIDE_LANES, LANES):
        reached = held = _union_of_units(unions, half, held_first, held_last)
        reached |= _union_of_units(unions, half, first, held_first)
        reached |= _union_of_units(unions, half, held_last, last)
        missed += count_bits(without(load_bits(phrase, half), reached))
        foreign += count_bits(without(held, load_bits(phrase, half)))
    return bool((size - missed) / (size + max(foreign, 0)) >= threshold)


@inlined
def _union_of_units(unions: Integers, half: int, first: int, last: int) -> Any:
    """The union of the wide masks of the units in [first, last), in the 256 bits at lane `half`."""
    union = spread(0)
    for unit in range(first, last):
        union |= load_bits(unions, unit * WIDE_LANES + half)
    return union


@inlined
def pass_units(
    unions: Integers,
    phrase: Integers,
    test: Test,
    length: int,
    first: int,
    last: int,
    blocks: Integers,
) -> int:
    """Stage 1 for long phrases: fill `blocks` with those in [first, last) that may start a match.

    Returns their number. Stretches of up to half a window are tested first, and then the blocks of
    the stretches that pass.
    """
    stretch = UNIT * max(length // (2 * UNIT), 1)
    count = 0
    for start in range(first * BLOCK // stretch * stretch, last * BLOCK, stretch):
        prefetch(unions, (start + length + 16 * stretch) // UNIT * WIDE_LANES)
        if _could_start(unions, phrase, test, length, start, start + stretch):
            for block in range(max(start // BLOCK, first), min((start + stretch) // BLOCK, last)):
                blocks[count] = block
                word = block * BLOCK
                count += _could_start(unions, phrase, test, length, word, word + BLOCK)
    return count
