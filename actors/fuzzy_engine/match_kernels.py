"""The staged search, and the signatures that it reads.

Bigrams are spread over 256 rows. A word's *mask* has the rows of its bigrams, padded with spaces.
A block's *signature* is the union of its eight words' masks, stored with one bit a block in each
row. With `size` bigrams in the phrase, of which a window misses `missed`, and `foreign` others in
the window, the score is `(size - missed) / (size + foreign)`. Each stage but the last finds lower
bounds on those two counts, so it can only drop windows that do not match.
"""

from typing import Any

import numpy as np

from fuzzy_engine.arrays import Bytes, Floats, Ids, Integers, NarrowIds
from fuzzy_engine.intrinsics import (
    LANES,
    count_bits,
    inlined,
    kernel,
    lane,
    load_bits,
    lowest_bit,
    prefetch,
    spread,
    without,
)

ROWS = 64 * LANES
BLOCK = 8
# The first stage works on this many blocks before the others take its survivors.
_TILE = 32 * ROWS
# Beyond these, the first stage's six-bit counters overflow or its reach takes in every row.
_MOST_COUNTED, _LONGEST_REACH = 63, 6
_GROUP = 4
_SHARED = 1 << 32
# For windows of these lengths, each block stores a floor under their number of bigrams: half of
# it, in this many bits.
_FLOOR_LENGTHS = (3, 4, 5, 6, 7, 8, 10, 12)
_FLOOR_BITS = 5
_LONGEST_FLOOR = max(_FLOOR_LENGTHS)
_HAS_FLOOR = sum(1 << length - 1 for length in _FLOOR_LENGTHS)

# The phrase's mask, its number of bigrams, how many of them the segment lacks, and the threshold.
_Test = tuple[Any, int, int, float]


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
def build_masks(bigram_ids: NarrowIds, spelling_starts: Integers, bigram_rows: Bytes) -> Integers:
    """`LANES` integers for each word of the vocabulary."""
    masks = np.zeros((len(spelling_starts) - 1) * LANES, np.int64)
    for word in range(len(spelling_starts) - 1):
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            if bigram_ids[at]:
                row = np.int64(bigram_rows[bigram_ids[at]])
                masks[word * LANES + row // 64] |= 1 << row % 64
    return masks


@inlined
def _mask(word_ids: Ids, masks: Integers, word: int) -> Any:
    return load_bits(masks, np.int64(word_ids[np.uint64(word)]) * LANES)


@inlined
def _union(word_ids: Ids, masks: Integers, start: int, end: int) -> Any:
    union = spread(0)
    for word in range(start, end):
        union |= _mask(word_ids, masks, word)
    return union


@kernel
def build_signatures(word_ids: Ids, masks: Integers) -> Integers:
    """Rows with one bit a block, and room for the first stage to read past the last.

    After the `ROWS` rows of bigrams come the bits of the floors, lowest first.
    """
    blocks = -(-len(word_ids) // BLOCK)
    height = ROWS + len(_FLOOR_LENGTHS) * _FLOOR_BITS
    signatures = np.zeros((height, (-(-blocks // ROWS) + 1) * LANES), np.int64)
    column = np.zeros(height, np.int64)
    sizes = np.empty(_LONGEST_FLOOR, np.int64)
    for block in range(blocks):
        start, end = block * BLOCK, min((block + 1) * BLOCK, len(word_ids))
        union = _union(word_ids, masks, start, end)
        for part in range(LANES):
            rows = lane(union, part)
            while rows:
                column[np.uint64(part * 64 + lowest_bit(rows))] |= 1 << block % 64
                rows &= rows - 1
        if end + _LONGEST_FLOOR <= len(word_ids):
            _find_floors(word_ids, masks, start, sizes)
            for index, length in enumerate(_FLOOR_LENGTHS):
                # Less the padding at the two ends.
                floor = min(max(sizes[length - 1] - 2, 0) >> 1, (1 << _FLOOR_BITS) - 1)
                for bit in range(_FLOOR_BITS):
                    row = ROWS + index * _FLOOR_BITS + bit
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
            union |= _mask(word_ids, masks, window + offset)
            if _HAS_FLOOR >> offset & 1:
                sizes[offset] = min(sizes[offset], count_bits(union))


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
    for bit in range(_FLOOR_BITS):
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
def _pass_signatures(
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
    bias = _MOST_COUNTED - most_missed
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
def _pass_groups(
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
        for half in range(BLOCK // _GROUP):
            first = blocks[index] * BLOCK + half * _GROUP
            groups[np.uint64(count)] = first
            if first + _GROUP + length > len(word_ids):
                count += 1
                continue
            held = reached = _union(word_ids, masks, first + _GROUP - 1, first + length)
            for offset in range(_GROUP - 1):
                reached |= _mask(word_ids, masks, first + offset)
                reached |= _mask(word_ids, masks, first + length + offset)
            count += _could_match(reached, held, test)
    return count


@inlined
def _pass_windows(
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
        for window in range(max(first, start), min(first + _GROUP, end)):
            own = _union(word_ids, masks, window, window + length)
            windows[np.uint64(count)] = window
            count += _could_match(own, own, test)
    return count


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
    bigram_rows: Bytes,
    document_starts: Integers,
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
    `searched` has a flag for each document. `phrase_ids` has the phrase's distinct bigrams, with
    0 for each that the segment lacks. A phrase of one character has none, and passes its padded
    ones with `single_character` set.
    """
    size = len(phrase_ids)
    weights = np.ones(len(bigram_rows), np.int64)  # one for the union, `_SHARED` if shared
    weights[0] = 0
    counts = np.zeros(len(bigram_rows), np.int64)
    phrase_mask = np.zeros(LANES, np.int64)
    tests = np.empty(2 * size + 1, np.int64)
    per_row = np.zeros(ROWS, np.int64)
    for bigram in phrase_ids:
        if bigram:
            weights[bigram] += _SHARED
            per_row[bigram_rows[bigram]] += 1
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
    floor_row, tested, needed = ROWS - _FLOOR_BITS, known, known - most_missed
    for shorter in _FLOOR_LENGTHS:
        floor_row += _FLOOR_BITS * (shorter <= length)
    for floor in range(1, min(4 * length, 1 << _FLOOR_BITS) if floor_row >= ROWS else 0):
        while needed <= known and needed / (size + max(2 * floor - needed, 0)) < bound:
            tests[tested] = -floor
            tested, needed = tested + 1, needed + 1
    reach = (length + BLOCK - 2) // BLOCK
    use_signatures = most_missed < min(known, _MOST_COUNTED + 1) and reach <= _LONGEST_REACH
    use_masks = bound > 0 and length <= 40

    starts, scores = np.empty(limit, np.int64), np.empty(limit, np.float64)
    blocks, windows = np.empty(_TILE + 1, np.int64), np.empty(_TILE * BLOCK + 1, np.int64)
    groups = np.empty(_TILE * BLOCK // _GROUP + 1, np.int64)
    test = phrase, size, absent, bound
    found = document = held_start = held_end = total = 0
    stop = min(end, len(word_ids) - length + 1) if most_missed >= 0 else start
    tile = ROWS // 2
    while start < stop:
        first = start // BLOCK
        # Tiles start small, since the limit may be reached long before a large one ends.
        tile = min(2 * tile, _TILE)
        tile_end = min((first // ROWS * ROWS + tile) * BLOCK, stop)
        last = -(-tile_end // BLOCK)
        count = last - first
        if use_signatures:
            count = _pass_signatures(
                signatures, tests[:tested], reach, floor_row, most_missed, first, last, blocks
            )
        else:
            for index in range(count):
                blocks[index] = first + index
        if use_masks:
            count = _pass_groups(word_ids, masks, test, length, blocks[:count], groups)
            count = _pass_windows(
                word_ids, masks, test, length, groups[:count], start, tile_end, windows
            )
        else:
            survivors, count = count, 0
            for block in blocks[:survivors]:
                for window in range(max(block * BLOCK, start), min((block + 1) * BLOCK, tile_end)):
                    windows[count] = window
                    count += 1
        # Stage 3: exact counts, which slide from one window to the next where they overlap.
        for window in windows[:count]:
            while document_starts[document + 1] <= window:
                document += 1
            if window + length > document_starts[document + 1] or not searched[document]:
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
