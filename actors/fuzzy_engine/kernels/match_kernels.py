"""Runs the stages of a search over one segment, and gives what is left its exact score."""

import numpy as np

from fuzzy_engine.arrays import Bytes, Floats, Ids, Integers, NarrowIds
from fuzzy_engine.kernels.filter_kernels import (
    GROUP,
    MOST_COUNTED,
    pass_groups,
    pass_signatures,
    pass_units,
    pass_windows,
)
from fuzzy_engine.kernels.intrinsics import LANES, inlined, kernel, load_bits
from fuzzy_engine.kernels.signature_kernels import (
    BLOCK,
    FLOOR_BITS,
    FLOOR_LENGTHS,
    ROWS,
    WIDE_LANES,
)

# The first stage works on this many blocks before the others take its survivors.
_TILE = 32 * ROWS
# Past these, a window's reach in blocks or its words take in nearly every row.
_LONGEST_REACH, _LONGEST_MASKED = 6, 70
# Sliding the exact counts by a word costs as much as reading this many masks.
_SLIDE_COST = 20
_SHARED = 1 << 32


@inlined
def _tally(
    words: Ids,
    bigram_ids: NarrowIds,
    spelling_starts: Integers,
    counts: Integers,
    weights: Integers,
    step: int,
) -> int:
    """Add `step`, 1 or -1, to the count of each bigram; sum the weights of those new or gone."""
    change = 0
    for word in words:
        for at in range(spelling_starts[word], spelling_starts[np.uint64(word + 1)]):
            bigram = bigram_ids[np.uint64(at)]
            change += weights[bigram] * (counts[bigram] == (step < 0))
            counts[bigram] += step
    return change


@kernel
def find_windows(
    word_ids: Ids,
    masks: Integers,
    signatures: Integers,
    bigram_ids: NarrowIds,
    spelling_starts: Integers,
    bigram_rows: Integers,
    unit_masks: Integers,
    wide_rows: Integers,
    run_starts: Integers,
    searched: Bytes,
    phrase_ids: Integers,
    single_character: bool,
    threshold: float,
    length: int,
    start: int,
    end: int,
    limit: int,
) -> tuple[Integers, Floats, int]:
    """The first `limit` matching windows of `length` words that start in [start, end).

    Returns their starts, their scores, and the start up to which the answer is complete.
    `unit_masks` may be empty, and otherwise take the place of `signatures`. `searched` has a flag
    for each run. `phrase_ids` has the phrase's distinct bigrams, with 0 for each that the
    segment lacks. A phrase of one character has none, and passes its padded ones with
    `single_character` set.
    """
    size = len(phrase_ids)
    weights = np.ones(len(bigram_rows), np.int64)  # one for the union, `_SHARED` if shared
    weights[0] = 0
    counts = np.zeros(len(bigram_rows), np.int64)
    phrase_mask = np.zeros(LANES, np.int64)
    tests = np.empty(2 * size + 1, np.int64)
    wide_phrase = np.zeros(WIDE_LANES, np.int64)
    per_row = np.zeros(ROWS, np.int64)
    for bigram in phrase_ids:
        if bigram:
            weights[bigram] += _SHARED
            per_row[bigram_rows[bigram]] += 1
            wide_phrase[wide_rows[bigram] // 64] |= 1 << wide_rows[bigram] % 64
    known = 0
    for row in range(ROWS - 1, -1, -1):  # rarest first, so that blocks fail early
        for _ in range(per_row[row]):
            phrase_mask[row // 64] |= 1 << row % 64
            tests[known] = row
            known += 1
    phrase = load_bits(phrase_mask, 0)
    absent = size - known
    bound = 1.0 if single_character and threshold > 0 else threshold
    most_missed = -1
    while most_missed < known and (known - most_missed - 1) / size >= bound:
        most_missed += 1
    # A window with more bigrams of its own can afford fewer misses. So each floor at which one
    # more shared bigram is needed counts against a block as a miss does.
    floor_row, tested, needed = ROWS - FLOOR_BITS, known, known - most_missed
    for shorter in FLOOR_LENGTHS:
        floor_row += FLOOR_BITS * (shorter <= length)
    for floor in range(1, min(4 * length, 1 << FLOOR_BITS) if floor_row >= ROWS else 0):
        while needed <= known and needed / (size + max(2 * floor - needed, 0)) < bound:
            tests[tested] = -floor
            tested, needed = tested + 1, needed + 1
    reach = (length + BLOCK - 2) // BLOCK
    use_signatures = most_missed < min(known, MOST_COUNTED + 1) and reach <= _LONGEST_REACH
    use_masks = bound > 0 and length <= _LONGEST_MASKED

    starts, scores = np.empty(limit, np.int64), np.empty(limit, np.float64)
    blocks, windows = np.empty(_TILE + 1, np.int64), np.empty(_TILE * BLOCK + 1, np.int64)
    groups = np.empty(_TILE * BLOCK // GROUP + 1, np.int64)
    test = phrase, size, absent, bound
    found = run = held_start = held_end = total = 0
    stop = min(end, len(word_ids) - length + 1) if most_missed >= 0 else start
    tile = ROWS // 2
    while start < stop:
        first = start // BLOCK
        # Tiles start small, since the limit may be reached long before a large one ends.
        tile = min(2 * tile, _TILE)
        tile_end = min((first // ROWS * ROWS + tile) * BLOCK, stop)
        last = -(-tile_end // BLOCK)
        count = last - first
        if len(unit_masks):
            count = pass_units(unit_masks, wide_phrase, test, length, first, last, blocks)
        elif use_signatures:
            count = pass_signatures(
                signatures, tests[:tested], reach, floor_row, most_missed, first, last, blocks
            )
        else:
            for index in range(count):
                blocks[index] = first + index
        if use_masks:
            count = pass_groups(word_ids, masks, test, length, blocks[:count], groups)
        else:
            count *= BLOCK // GROUP
            for index in range(count):
                groups[index] = blocks[index // 2] * BLOCK + index % 2 * GROUP
        sift = use_masks and count * GROUP * length <= _SLIDE_COST * (last - first) * BLOCK
        count = pass_windows(
            word_ids, masks, test, length, groups[:count], start, tile_end, sift, windows
        )
        # Stage 3: exact counts, which slide from one window to the next where they overlap.
        for window in windows[:count]:
            while run_starts[run + 1] <= window:
                run += 1
            if window + length > run_starts[run + 1] or not searched[run]:
                continue
            leaving = word_ids[held_start : min(held_end, window)]
            entering = word_ids[max(held_end, window) : window + length]
            total -= _tally(leaving, bigram_ids, spelling_starts, counts, weights, -1)
            total += _tally(entering, bigram_ids, spelling_starts, counts, weights, 1)
            held_start, held_end = window, window + length
            opening = bigram_ids[spelling_starts[word_ids[held_start]]]
            closing = bigram_ids[spelling_starts[word_ids[held_end - 1] + 1] - 1]
            inner = total - weights[opening] * (counts[opening] == 1)
            inner -= weights[closing] * (counts[closing] == 1)
            shared, own = inner // _SHARED, inner % _SHARED
            if single_character:
                score = 1.0 if own == 0 and weights[opening] > _SHARED else 0.0
            else:
                score = shared / (size + own - shared)
            if score >= threshold:
                starts[found], scores[found] = window, score
                found += 1
                if found == limit:
                    return starts, scores, window + 1
        start = tile_end
    return starts[:found], scores[:found], end
