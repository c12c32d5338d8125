"""The stages of a search that only rule windows out.

With `size` bigrams in the phrase, of which a window misses `missed`, and `foreign` others in the
window, the score is `(size - missed) / (size + foreign)`. Each stage finds lower bounds on those
two counts, so it can only drop windows that do not match.
"""

from typing import Any

import numpy as np

from fuzzy_engine.arrays import Bytes, Integers
from fuzzy_engine.kernels.intrinsics import (
    LANES,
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
    union_of,
)
from fuzzy_engine.kernels.word_ids import WordIds

MOST_COUNTED = 63  # by the first stage's six-bit counters
ROWS_AT_ONCE = 8
TILE_BLOCKS = STRIPES * WIDEST_TILE  # at most
GROUP = 4
# The first stage's scratch: a list for each stripe, the columns still alive, and their counters,
# after the one that they all start from. A counter's six planes are followed by who is alive.
_ALIVE, _COUNTER = 6 * LANES, 7 * LANES
_COLUMNS = TILE_BLOCKS
_START = _COLUMNS + WIDEST_TILE // COLUMN_BYTES
_COUNTERS = _START + _COUNTER
SCRATCH = _COUNTERS + WIDEST_TILE // COLUMN_BYTES * _COUNTER
# How many blocks ahead the second stage asks for word ids, and for their masks.
_IDS_AHEAD, _MASKS_AHEAD = 24, 6
_SLOTS = 8
LONGEST_MASKED = 70  # past this, a window's words take in nearly every row
RING = _SLOTS * (BLOCK + LONGEST_MASKED)

# The phrase's mask, its number of bigrams, how many of them the segment lacks, and the threshold.
_Test = tuple[Any, int, int, float]


@inlined
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Sum and carry of 256 one-bit additions. Left opaque, the carry is one instruction on Arm."""
    differ = opaque(a ^ b)
    return differ ^ c, differ & c | without(a, differ)


@inlined
def _four(rows: Bytes, tests: Integers, first: int, at: int) -> tuple[Any, Any, Any, Any]:
    return (
        load_bits(rows, tests[np.uint64(first)] + at),
        load_bits(rows, tests[np.uint64(first + 1)] + at),
        load_bits(rows, tests[np.uint64(first + 2)] + at),
        load_bits(rows, tests[np.uint64(first + 3)] + at),
    )


@inlined
def pad_tests(tests: Integers, count: int) -> int:
    """Fill the last group with a row that no block fails."""
    while count % ROWS_AT_ONCE:
        tests[count] = BLANK_ROW
        count += 1
    return count


@inlined
def _count_eight(
    rows: Bytes, tests: Integers, first: int, at: int, reach: int, counters: Integers, own: int
) -> Any:
    """Add eight tests' failures to 256 blocks' counters. Gives the blocks that did not overflow."""
    a, b, c, d = _four(rows, tests, first, at)
    e, f, g, h = _four(rows, tests, first + 4, at)
    farthest = at + reach
    while at < farthest:
        at += 1
        more = _four(rows, tests, first, at)
        a, b, c, d = a & more[0], b & more[1], c & more[2], d & more[3]
        more = _four(rows, tests, first + 4, at)
        e, f, g, h = e & more[0], f & more[1], g & more[2], h & more[3]
    held = own if first else _START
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
    """Stage 1. Fill `blocks` with those from `first` on that fail at most `most_missed` tests.

    Returns their number, and where it stopped: at `last` or the end of a tile. A test is the
    offset of a row. A block fails one of the first `reaching` only if the next `reach` blocks do
    too. Failures are counted for a column of 256 blocks at once, one bit of every count to a
    register, from a start that overflows just past `most_missed`.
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
        for place in range(left):
            column = scratch[np.uint64(_COLUMNS + place)]
            at = origin + column * COLUMN_BYTES
            own = _COUNTERS + column * _COUNTER
            alive = _count_eight(rows, tests, index, at, own_reach, scratch, own)
            goes_on = count_bits(alive) > 0
            scratch[np.uint64(_COLUMNS + kept)] = column
            kept += goes_on
            # A column asks for its next rows or, once it is done with, for the next tile's first.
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
def _could_match(reached: Any, held: Any, test: _Test) -> bool:
    """Whether a window with all the rows of `held` and only rows of `reached` could match."""
    phrase, size, absent, threshold = test
    missed = absent + count_bits(without(phrase, reached))
    # The padding at the window's two ends is in the masks but not in the window.
    foreign = max(count_bits(without(held, phrase)) - 2, 0)
    return bool((size - missed) / (size + foreign) >= threshold)


@inlined
def _three(masks: Integers, offsets: Integers, first: int) -> Any:
    one, two = offsets[np.uint64(first)], offsets[np.uint64(first + 1)]
    three = offsets[np.uint64(first + 2)]
    return load_bits(masks, one) | load_bits(masks, two) | load_bits(masks, three)


@inlined
def pass_groups(
    word_ids: WordIds,
    masks: Integers,
    test: _Test,
    length: int,
    blocks: Integers,
    ring: Integers,
    groups: Integers,
) -> int:
    """Stage 2, first half. Fill `groups` with the runs of four windows that could hold a match.

    Hardly a branch depends on the text, so the processor can overlap the cache misses of many
    blocks. `ring` has, for each of the next few, the offsets of its words' masks.
    """
    count, span = 0, BLOCK + length - 1
    for index in range(-_IDS_AHEAD, len(blocks)):
        if index + _IDS_AHEAD < len(blocks):
            ahead = blocks[np.uint64(index + _IDS_AHEAD)] * BLOCK
            prefetch(word_ids.codes, ahead)
            prefetch(word_ids.codes, ahead + span - 1)
        if 0 <= index + _MASKS_AHEAD < len(blocks):
            word = blocks[np.uint64(index + _MASKS_AHEAD)] * BLOCK
            slot = (index + _MASKS_AHEAD & _SLOTS - 1) * span
            for offset in range(span if word + span <= len(word_ids) else 0):
                ring[np.uint64(slot + offset)] = at = word_ids[word + offset] * LANES
                prefetch(masks, at)
        if index < 0:
            continue
        first, slot = blocks[np.uint64(index)] * BLOCK, (index & _SLOTS - 1) * span
        early = late = True
        if first + span <= len(word_ids):
            held = late_held = spread(0)
            at = slot + GROUP - 1
            while at < slot + length:
                held |= load_bits(masks, ring[np.uint64(at)])
                late_held |= load_bits(masks, ring[np.uint64(at + GROUP)])
                at += 1
            reached = held | _three(masks, ring, slot) | _three(masks, ring, slot + length)
            early = _could_match(reached, held, test)
            slot += GROUP
            reached = late_held | _three(masks, ring, slot) | _three(masks, ring, slot + length)
            late = _could_match(reached, late_held, test)
        groups[np.uint64(count)], groups[np.uint64(count + early)] = first, first + GROUP
        count += early + late
    return count


@inlined
def pass_windows(
    word_ids: WordIds,
    masks: Integers,
    test: _Test,
    length: int,
    groups: Integers,
    start: int,
    end: int,
    sift: bool,
    windows: Integers,
) -> int:
    """Stage 2, second half. Fill `windows` with the groups' own in [start, end): all of them or,
    with `sift`, those that could match."""
    count = 0
    for first in groups:
        for window in range(max(first, start), min(first + GROUP, end)):
            windows[np.uint64(count)] = window
            if sift:
                own = union_of(word_ids, masks, window, window + length)
                count += _could_match(own, own, test)
            else:
                count += 1
    return count


@inlined
def _could_start(
    unions: Integers, phrase: Integers, test: _Test, length: int, start: int, end: int
) -> bool:
    """Whether a window that starts in [start, end) could match, by the units' wide masks."""
    _, size, absent, threshold = test
    units = len(unions) // WIDE_LANES
    first, last = start // UNIT, min((end + length - 2) // UNIT + 1, units)
    # Every one of the windows has the whole of these.
    held_last = min((start + length) // UNIT, last)
    held_first = min((end + UNIT - 2) // UNIT, held_last)
    missed, foreign = absent, -2  # as in `_could_match`
    for half in range(0, WIDE_LANES, LANES):
        reached = held = _union_of_units(unions, half, held_first, held_last)
        reached |= _union_of_units(unions, half, first, held_first)
        reached |= _union_of_units(unions, half, held_last, last)
        missed += count_bits(without(load_bits(phrase, half), reached))
        foreign += count_bits(without(held, load_bits(phrase, half)))
    return bool((size - missed) / (size + max(foreign, 0)) >= threshold)


@inlined
def _union_of_units(unions: Integers, half: int, first: int, last: int) -> Any:
    union = spread(0)
    for unit in range(first, last):
        union |= load_bits(unions, unit * WIDE_LANES + half)
    return union


@inlined
def pass_units(
    unions: Integers,
    phrase: Integers,
    test: _Test,
    length: int,
    first: int,
    last: int,
    blocks: Integers,
) -> int:
    """Stage 1 for long phrases. Fill `blocks` with those in [first, last) that could start a match.

    Stretches of up to half a window are tested first, and then the blocks of those that pass.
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
