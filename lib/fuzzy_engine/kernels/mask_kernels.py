"""The second stage of a search, which tests each window of a block by its words' masks.

The bounds are those of `filter_kernels`. A block's *flags* have a bit for each window that could
match. Four windows are judged at once, each in 16 bits of one integer.
"""

from typing import Any

import numpy as np

from fuzzy_core.arrays import Integers
from fuzzy_engine.kernels.filter_kernels import Test
from fuzzy_engine.kernels.intrinsics import (
    LANES,
    count_bits,
    count_halves,
    inlined,
    join_halves,
    largest_of_eight,
    load_bits,
    load_half,
    prefetch,
    spread,
    without,
)
from fuzzy_engine.kernels.signature_kernels import BLOCK, NARROW_LANES
from fuzzy_engine.kernels.word_ids import COMMON, WordIds

# Past these lengths, a window takes in nearly every row of a narrow mask, and of a whole one.
LONGEST_NARROW, LONGEST_MASKED = 22, 70
EVERY_WINDOW = -1
# How many blocks ahead word ids are prefetched, and how many their masks are.
_IDS_AHEAD, _MASKS_AHEAD = 24, 6
_SLOTS = 8
RING = _SLOTS * (BLOCK + LONGEST_MASKED)
_ONES = 0x0001_0001_0001_0001
_EVEN_BYTES = 0xFF * _ONES
_SCALE = 127  # so that 256 rows' worth stays within 15 bits


@inlined
def is_flagged(flags: int, window: int) -> bool:
    """Whether a block's `flags` say that its window number `window` (0 to 7) could match."""
    return bool(flags >> 16 * (window & 3) + (window >> 2) & 1)


@inlined
def _mask(masks: Integers, ids: Any, at: int, narrow: bool) -> Any:
    """Load the mask of the word at position `at`.

    With `narrow`, the result holds two masks: that word's, and that of the word four places on.
    """
    word = np.int64(ids[np.uint64(at)])
    if narrow:
        later = load_half(masks, np.int64(ids[np.uint64(at + 4)]) * NARROW_LANES)
        return join_halves(load_half(masks, word * NARROW_LANES), later)
    return load_bits(masks, word * LANES)


@inlined
def _count_four(
    masks: Integers, ids: Any, at: int, length: int, narrow: bool, phrase: Any
) -> tuple[int, int]:
    """Count the rows that each of four consecutive windows misses, and its foreign rows.

    A foreign row is one that the phrase lacks. Each result has eight bytes: one for each half of
    each window's mask.
    """
    a, b = _mask(masks, ids, at, narrow), _mask(masks, ids, at + 1, narrow)
    c, d = _mask(masks, ids, at + 2, narrow), spread(0)
    end = at + length
    x, y = _mask(masks, ids, end, narrow), _mask(masks, ids, end + 1, narrow)
    z = _mask(masks, ids, end + 2, narrow)
    if length > 2:
        at += 3
        while at < end:
            d |= _mask(masks, ids, at, narrow)
            at += 1
        c |= d
        b |= c
        y |= x
        a, b, c, d = a | b, b | x, c | y, d | y | z
    elif length == 2:
        a, b, c, d = a | b, b | x, c | y, y | z
    else:
        d = z
    missed = without(phrase, a), without(phrase, b), without(phrase, c), without(phrase, d)
    foreign = without(a, phrase), without(b, phrase), without(c, phrase), without(d, phrase)
    return count_halves(missed[0], missed[1], missed[2], missed[3]), count_halves(
        foreign[0], foreign[1], foreign[2], foreign[3]
    )


@inlined
def _terms(test: Test) -> tuple[int, int]:
    """Turn a phrase's threshold into the two integers that `_judge` uses.

    They are the cost of a foreign row, and the cost that a window can afford, which is repeated in
    each 16 bits.
    """
    size, absent, threshold = test
    # The padding at a window's two ends is in its mask, and may count as foreign.
    spare = min(int(_SCALE * (size - absent - threshold * (size - 2))) + 1, 0x7FFF)
    return int(_SCALE * threshold), int(np.int64(np.uint64(0x8000 + spare) * np.uint64(_ONES)))


@inlined
def _judge(missed: int, foreign: int, terms: tuple[int, int]) -> int:
    """Decide which of four windows could match, from their counts of missed and foreign rows.

    Each window has 16 bits of each integer. The lowest is set in the result if it could match.
    """
    return terms[1] - _SCALE * missed - terms[0] * foreign >> 15 & _ONES


@inlined
def _could_hold(
    masks: Integers, ids: Integers, at: int, length: int, phrase: Any, terms: tuple[int, int]
) -> bool:
    """Whether any of a block's long windows could match, by one quick test for them all.

    It uses the words that all the windows have, and the words that any of them has.
    """
    held = reached = spread(0)
    for word in range(at + BLOCK - 1, at + length):
        held |= _mask(masks, ids, word, False)
    for word in range(at, at + BLOCK - 1):
        reached |= _mask(masks, ids, word, False) | _mask(masks, ids, word + length, False)
    missed, foreign = without(phrase, held | reached), without(held, phrase)
    return bool(_judge(count_bits(missed), count_bits(foreign), terms) & 1)


@inlined
def _half(counts: int, half: int) -> int:
    """Pick the even (`half` is 0) or odd (1) bytes of `counts`, as four 16-bit numbers."""
    return counts >> 8 * half & _EVEN_BYTES


@inlined
def _ask_for_ids(word_ids: WordIds, blocks: Integers, index: int, span: int) -> None:
    """Prefetch the `span` word ids that start at block `blocks[index]`, if that exists."""
    if index < len(blocks):
        prefetch(word_ids.codes, blocks[np.uint64(index)] * BLOCK)
        prefetch(word_ids.codes, blocks[np.uint64(index)] * BLOCK + span - 1)


@inlined
def _keep_flagged(blocks: Integers, flags: Integers) -> int:
    """Move the blocks that have any flag set to the front of both arrays, and count them."""
    count = 0
    for index in range(len(blocks)):
        own = flags[index]
        blocks[np.uint64(count)], flags[np.uint64(count)] = blocks[index], own
        count += own != 0
    return count


@inlined
def pass_narrow(
    word_ids: WordIds,
    masks: Integers,
    phrase: Any,
    test: Test,
    length: int,
    blocks: Integers,
    flags: Integers,
) -> int:
    """Move the blocks that could hold a match to the front of `blocks`, judging by narrow masks.

    Returns their number, and overwrites `flags`. A block with a rare word always passes, so no rare
    id has to be decoded. Of any eight words, only the least common has its mask prefetched, as the
    others' are likely to be in the processor's cache.
    """
    terms, span, codes = _terms(test), BLOCK + length - 1, word_ids.codes
    for index in range(-_IDS_AHEAD, len(blocks)):
        _ask_for_ids(word_ids, blocks, index + _IDS_AHEAD, span)
        if 0 <= index + _MASKS_AHEAD < len(blocks):
            word, largest = blocks[np.uint64(index + _MASKS_AHEAD)] * BLOCK, COMMON
            if word + span <= len(codes):
                at = word + span - 8
                largest = largest_of_eight(codes, word)
                prefetch(masks, largest * NARROW_LANES)
                while at > word:
                    code = largest_of_eight(codes, at)
                    prefetch(masks, code * NARROW_LANES)
                    largest, at = max(largest, code), at - 8
            flags[np.uint64(index + _MASKS_AHEAD)] = largest >= COMMON
        if index >= 0 and not flags[np.uint64(index)]:
            word = blocks[np.uint64(index)] * BLOCK
            missed, foreign = _count_four(masks, codes, word, length, True, phrase)
            early = _judge(_half(missed, 0), _half(foreign, 0), terms)
            flags[np.uint64(index)] = early | _judge(_half(missed, 1), _half(foreign, 1), terms)
    return _keep_flagged(blocks, flags)


@inlined
def pass_masks(
    word_ids: WordIds,
    masks: Integers,
    phrase: Any,
    test: Test,
    length: int,
    blocks: Integers,
    ring: Integers,
    flags: Integers,
) -> int:
    """Move the blocks that could hold a match to the front of `blocks`, judging by whole masks.

    Returns their number, and writes their `flags`. `ring` is scratch space for the word ids of the
    next few blocks. Hardly a branch depends on the text, so the processor can overlap the cache
    misses of many blocks.
    """
    terms, span = _terms(test), BLOCK + length - 1
    for index in range(-_IDS_AHEAD, len(blocks)):
        _ask_for_ids(word_ids, blocks, index + _IDS_AHEAD, span)
        if 0 <= index + _MASKS_AHEAD < len(blocks):
            word = blocks[np.uint64(index + _MASKS_AHEAD)] * BLOCK
            slot, whole = (index + _MASKS_AHEAD & _SLOTS - 1) * span, word + span <= len(word_ids)
            for offset in range(span * whole):
                ring[np.uint64(slot + offset)] = own = word_ids[word + offset]
                prefetch(masks, own * LANES)
            flags[np.uint64(index + _MASKS_AHEAD)] = 0 if whole else EVERY_WINDOW
        if index >= 0 and not flags[np.uint64(index)]:
            at = (index & _SLOTS - 1) * span
            if length > LONGEST_NARROW and not _could_hold(masks, ring, at, length, phrase, terms):
                continue
            for half in range(2):
                missed, foreign = _count_four(masks, ring, at + 4 * half, length, False, phrase)
                missed = _half(missed, 0) + _half(missed, 1)
                foreign = _half(foreign, 0) + _half(foreign, 1)
                flags[np.uint64(index)] |= _judge(missed, foreign, terms) << half
    return _keep_flagged(blocks, flags)
