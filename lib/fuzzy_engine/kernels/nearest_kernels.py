"""Finds the stretches of a segment that are the fewest edits of words from a phrase.

Every place of a seed is tried, rarest seed first. A stretch that has none of k seeds which do not
overlap is at least k edits away, so the search ends once k passes the worst stretch that it keeps.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_engine.kernels.chain_kernels import (
    _CHANGED,
    _GAP,
    DROP,
    ROW_CELLS,
    SAME,
    Alignment,
    align_from,
)
from fuzzy_engine.kernels.chunk_kernels import read_words
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.seed_kernels import (
    SEED_WORDS,
    bucket_span,
    places_of_seed,
    run_of,
    seed_of,
)

# A distance has its edits above these bits. In them are the pairs of letters that differ, which
# tell a misspelt name from another name.
EDIT_BITS = 20
# Places tried and words aligned. A kernel cannot be interrupted, so it gives up after these.
_MOST_WORK = 1 << 23
_PAIRS, _DIAGONALS = 1 << 10, 1 << 14


@kernel
def bucket_sizes(handle: Integers, hashes: Integers) -> Integers:
    """How many entries the bucket of each run of three words has, from the words' hashes."""
    sizes = np.empty(len(hashes) - SEED_WORDS + 1, np.int64)
    for at in range(len(sizes)):
        low, high = bucket_span(handle, seed_of(hashes[at], hashes[at + 1], hashes[at + 2]))
        sizes[at] = high - low
    return sizes


@inlined
def _count_pairs(counts: Integers, letters: Bytes, start: int, end: int) -> None:
    for at in range(start, end - 1):
        counts[(np.int64(letters[at]) * 37 + np.int64(letters[at + 1])) & (_PAIRS - 1)] += 1


@inlined
def _edits(aligned: Alignment) -> int:
    """How many words an alignment changes, adds or drops, which its score and spans settle."""
    start, end, other_start, other_end, score, same = aligned
    unpaired = end - start + other_end - other_start - 2 * same
    changed = (score - SAME * same + _GAP * unpaired) // (2 * _GAP - _CHANGED)
    return unpaired - changed


@inlined
def _keep(best: Integers, distance: int, start: int, end: int) -> None:
    """Puts a stretch in its place in `best`, unless a nearer one overlaps it."""
    at = len(best) - 1
    for index in range(len(best)):
        if best[index, 1] < end and start < best[index, 2]:
            at = index
            break
    if (distance, start) < (best[at, 0], best[at, 1]):
        while at and (distance, start) < (best[at - 1, 0], best[at - 1, 1]):
            for column in range(3):
                best[at, column] = best[at - 1, column]
            at -= 1
        best[at, 0], best[at, 1], best[at, 2] = distance, start, end


@kernel
def find_nearest(
    ours: Integers,
    our_letters: Bytes,
    our_letter_starts: Integers,
    hashes: Integers,
    order: Integers,
    handle: Integers,
    spellings: Bytes,
    spelling_starts: Integers,
    run_starts: Integers,
    run_flags: Bytes,
    best: Integers,
) -> None:
    """Fills `best`, nearest first, with rows of a distance and a half-open span of words.

    Its rows start as empty spans at the least distance that is too far. `ours` has the segment's
    ids, or -1. `hashes` are its words', and `order` is the order to try its seeds in.
    """
    size, row, work, disjoint = len(ours), np.empty(ROW_CELLS, np.int64), 0, 0
    wanted, counts = np.zeros(_PAIRS, np.int64), np.zeros(_PAIRS, np.int64)
    for word in range(size):
        _count_pairs(wanted, our_letters, our_letter_starts[word], our_letter_starts[word + 1])
    # Forgetting a diagonal only costs a second alignment.
    tried, covered = np.zeros(_DIAGONALS, np.int64), np.zeros(size, np.uint8)
    for at in order:
        seed = ours[at], ours[at + 1], ours[at + 2]
        seed_hash = seed_of(hashes[at], hashes[at + 1], hashes[at + 2])
        for place in places_of_seed(handle, seed_hash, 0, _MOST_WORK * (min(seed) >= 0))[0]:
            other, work = int(np.int64(place)), work + 1
            if work > _MOST_WORK:
                return
            run = run_of(run_starts, other)
            low, high, diagonal = run_starts[run], run_starts[run + 1], other - at + size
            key, slot = run << 33 | diagonal, (diagonal + (diagonal >> 14)) & (_DIAGONALS - 1)
            if not run_flags[run] or other + SEED_WORDS > high or tried[slot] == key:
                continue
            # A copy that is near enough has edits for at most half of the words.
            low, high = max(other - at - size // 2, low), min(diagonal + size // 2, high)
            theirs, other = read_words(handle, low, high), other - low
            if (theirs[other], theirs[other + 1], theirs[other + 2]) != seed:
                continue
            tried[slot] = key
            aligned = align_from(ours, theirs, at, other, (0, size, 0, len(theirs)), DROP, row)
            first, last, start, end, _, _ = aligned
            work += last - first
            distance = (_edits(aligned) + first + size - last) << EDIT_BITS
            if distance > best[len(best) - 1, 0]:
                continue
            start, end = max(start - first, 0), min(end + size - last, len(theirs))
            for word in range(start, end):
                own = theirs[word]
                _count_pairs(counts, spellings, spelling_starts[own], spelling_starts[own + 1])
            unlike = 0
            for pair in range(_PAIRS):
                unlike += abs(counts[pair] - wanted[pair])
                counts[pair] = 0
            _keep(best, distance + min(unlike, (1 << EDIT_BITS) - 1), low + start, low + end)
        if not (covered[at] or covered[at + SEED_WORDS - 1]):
            covered[at] = covered[at + 1] = covered[at + 2] = 1
            disjoint += 1
            if disjoint << EDIT_BITS > best[len(best) - 1, 0]:
                return
