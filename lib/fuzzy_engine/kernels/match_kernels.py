"""Searches one segment: runs the two filtering stages, and scores the remaining windows exactly."""

import numpy as np

from fuzzy_core.arrays import Bytes, Floats, Integers, NarrowIds
from fuzzy_engine.kernels.filter_kernels import (
    MOST_COUNTED,
    ROWS_AT_ONCE,
    SCRATCH,
    TILE_BLOCKS,
    pad_tests,
    pass_signatures,
    pass_units,
)
from fuzzy_engine.kernels.intrinsics import LANES, inlined, kernel, load_bits
from fuzzy_engine.kernels.mask_kernels import (
    LONGEST_MASKED,
    LONGEST_NARROW,
    RING,
    is_flagged,
    pass_masks,
    pass_narrow,
)
from fuzzy_engine.kernels.signature_kernels import (
    BLANK_ROW,
    BLOCK,
    FLOOR_LENGTHS,
    FLOOR_LEVELS,
    NARROW_LANES,
    ROWS,
    WIDE_LANES,
)
from fuzzy_engine.kernels.word_ids import WordIds

# The later stages take this many blocks at a time: enough to overlap their cache misses, and
# few enough that little is wasted when the limit is reached.
_CHUNK = 512
# Work is counted in reads of a mask. This many blocks of a signature's row cost as much.
_BLOCKS_A_READ = 256
# Past this, a window's reach in blocks takes in nearly every row.
_LONGEST_REACH = 6
# Sliding the exact counts by a word costs as much as reading this many masks.
_SLIDE_COST = 20
_SHARED = 1 << 32


@inlined
def _tally(
    word_ids: WordIds,
    start: int,
    end: int,
    tables: tuple[NarrowIds, Integers, Integers, Integers],
    step: int,
) -> int:
    """Add `step` (1 or -1) to the count of each bigram in the words at positions [start, end).

    It changes the counts in `tables`. Returns the total weight of the bigrams whose count rose from
    zero or fell to zero.
    """
    bigram_ids, spelling_starts, counts, weights = tables
    change = 0
    for place in range(start, end):
        word = word_ids[place]
        for at in range(spelling_starts[np.uint64(word)], spelling_starts[np.uint64(word + 1)]):
            bigram = bigram_ids[np.uint64(at)]
            change += weights[bigram] * (counts[bigram] == (step < 0))
            counts[bigram] += step
    return change


@inlined
def _add_floors(
    tests: Integers,
    count: int,
    levels: Integers,
    length: int,
    size: int,
    needed: int,
    bound: float,
) -> int:
    """Append tests that rule out blocks whose windows have too many bigrams; give the new count.

    A window must share `needed` bigrams with the phrase, and more if it has many of its own. So a
    floor's row counts against a block as a missed bigram does, once for each extra one needed.
    """
    kind = -1
    for shorter in FLOOR_LENGTHS:
        kind += shorter <= length
    for level in range(FLOOR_LEVELS if kind >= 0 else 0):
        while needed <= size and needed / (size + max(levels[kind, level] - needed, 0)) < bound:
            tests[count] = BLANK_ROW + 1 + kind * FLOOR_LEVELS + level
            count, needed = count + 1, needed + 1
    return count


@kernel
def find_windows(
    word_ids: WordIds,
    masks: Integers,
    narrow_masks: Integers,
    signatures: Bytes,
    floor_levels: Integers,
    bigram_ids: NarrowIds,
    spelling_starts: Integers,
    bigram_rows: Integers,
    narrow_rows: Integers,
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
    least_end: int,
    budget: int,
) -> tuple[Integers, Floats, int]:
    """Find the first `limit` matching windows of `length` words that start in [start, end).

    Returns their starts (in words), their scores, and the start up to which the answer is complete.
    From `least_end` on, it stops once its work equals that of reading `budget` masks. It changes no
    argument.

    `unit_masks`, unless it is empty, takes the place of `signatures`. `searched` has a flag for
    each run. `phrase_ids` has the phrase's distinct bigrams, with 0 for each that the segment
    lacks. A phrase of one character has no bigram, so it is padded with spaces, and
    `single_character` is set.
    """
    size = len(phrase_ids)
    weights = np.ones(len(bigram_rows), np.int64)  # one for the union, `_SHARED` if shared
    weights[0] = 0
    counts = np.zeros(len(bigram_rows), np.int64)
    phrase_masks = np.zeros(2 * LANES, np.int64)  # the whole one, then the narrow one twice
    tests = np.empty(2 * (size + ROWS_AT_ONCE), np.int64)
    wide_phrase = np.zeros(WIDE_LANES, np.int64)
    per_row = np.zeros(ROWS, np.int64)
    for bigram in phrase_ids:
        if bigram:
            weights[bigram] += _SHARED
            per_row[bigram_rows[bigram]] += 1
            for twin in (LANES, LANES + NARROW_LANES):
                phrase_masks[twin + narrow_rows[bigram] // 64] |= 1 << narrow_rows[bigram] % 64
            wide_phrase[wide_rows[bigram] // 64] |= 1 << wide_rows[bigram] % 64
    known = 0
    for row in range(ROWS - 1, -1, -1):  # rarest first, so that blocks fail early
        for _ in range(per_row[row]):
            phrase_masks[row // 64] |= 1 << row % 64
            tests[known] = row
            known += 1
    absent = size - known
    bound = 1.0 if single_character and threshold > 0 else threshold
    most_missed = -1
    while most_missed < known and (known - most_missed - 1) / size >= bound:
        most_missed += 1
    reaching = pad_tests(tests, known)
    tested = _add_floors(tests, reaching, floor_levels, length, size, known - most_missed, bound)
    tests = tests[: pad_tests(tests, tested)]
    for index in range(len(tests)):
        tests[index] *= signatures.shape[1] * signatures.shape[2]
    reach = (length + BLOCK - 2) // BLOCK
    use_signatures = most_missed < min(known, MOST_COUNTED + 1) and reach <= _LONGEST_REACH
    use_masks = bound > 0 and length <= LONGEST_MASKED
    phrase, narrow_phrase = load_bits(phrase_masks, 0), load_bits(phrase_masks, LANES)

    starts, scores = np.empty(limit, np.int64), np.empty(limit, np.float64)
    scratch, blocks = np.empty(SCRATCH, np.int64), np.empty(TILE_BLOCKS + _CHUNK, np.int64)
    flags, ring = np.empty(_CHUNK, np.int64), np.empty(RING, np.int64)
    test = size, absent, bound
    found = run = held_start = held_end = total = work = listed = taken = 0
    stop = min(end, len(word_ids) - length + 1) if most_missed >= 0 else start
    first, last = start // BLOCK, -(-stop // BLOCK) * (start < stop)
    done = first  # each block before this is dealt with; those before `first` are listed
    while done < last:
        if work > budget and done * BLOCK >= least_end:
            return starts[:found], scores[:found], done * BLOCK
        if taken == listed:
            taken = listed = 0
            while first < last and listed < _CHUNK // 2:
                following, room = min(first + TILE_BLOCKS, last), blocks[listed:]
                if len(unit_masks):
                    count = pass_units(
                        unit_masks, wide_phrase, test, length, first, following, room
                    )
                    work += following - first
                elif use_signatures:
                    count, following = pass_signatures(
                        signatures, tests, reaching, reach, most_missed, first, last, scratch, room
                    )
                    work += len(tests) * (following - first) // _BLOCKS_A_READ
                else:
                    count = following - first
                    for index in range(count):
                        room[index] = first + index
                listed += count
                first = following
        chunk = blocks[taken : min(taken + _CHUNK, listed)]
        taken += len(chunk)
        done, count = blocks[taken] if taken < listed else first, len(chunk)
        if bound > 0 and length <= LONGEST_NARROW:
            work += count * (length + 3)
            count = pass_narrow(word_ids, narrow_masks, narrow_phrase, test, length, chunk, flags)
        if use_masks:
            work += count * 2 * (length + 3)
            count = pass_masks(word_ids, masks, phrase, test, length, chunk[:count], ring, flags)
        # Stage 3: exact counts, which slide from one window to the next where they overlap.
        for index in range(count * BLOCK):
            window = chunk[index // BLOCK] * BLOCK + index % BLOCK
            flagged = not use_masks or is_flagged(flags[index // BLOCK], index % BLOCK)
            if not (flagged and start <= window < stop):
                continue
            while run_starts[run + 1] <= window:
                run += 1
            if window + length > run_starts[run + 1] or not searched[run]:
                continue
            left, entered = min(held_end, window), max(held_end, window)
            tables = bigram_ids, spelling_starts, counts, weights
            total -= _tally(word_ids, held_start, left, tables, -1)
            total += _tally(word_ids, entered, window + length, tables, 1)
            work += (window + length - entered) * _SLIDE_COST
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
    return starts[:found], scores[:found], end
