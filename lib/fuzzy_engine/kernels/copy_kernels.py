"""Finds the longest word-for-word copies of parts of a text in a segment.

A copy has every seed (three words in a row) of its part, so only the places of the rarest seed need
to be looked at.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import kernel
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS, run_of
from fuzzy_engine.kernels.word_ids import WordIds

_COPY_WORDS = 8
# After comparing this many words, `find_copies` looks only at seeds that have few places.
_MOST_COMPARED, _FEW_PLACES = 1 << 27, 256


@kernel
def find_copies(
    ours: Integers,
    ranges: Integers,
    edges: Integers,
    theirs: WordIds,
    places: Ids,
    run_starts: Integers,
    run_flags: Bytes,
    room: int,
) -> Integers:
    """Find exact copies, of eight words or more, of parts of a text in a segment.

    `ours` and `theirs` are the word ids of the text and the segment, and `ranges` is from
    `seed_ranges`. Returns an array of shape (copies, 3), in no order: the start in the text, the
    start in the segment, and the length, all in words.

    A copy is left out if one that overlaps it is longer and reaches as far. Of equal copies, each
    run gives its first; after `room` rows, only one run does.
    """
    copies, compared = [(0, 0, 0)], 0
    for own in range(len(edges) - 1):
        low, high = edges[own], edges[own + 1]
        reach, barren = low + _COPY_WORDS - 1, -1  # a new copy must end after `reach`
        while reach < high:
            at = reach + 1 - _COPY_WORDS
            for seed in range(at + 1, reach + 2 - SEED_WORDS):
                if ranges[seed, 1] - ranges[seed, 0] < ranges[at, 1] - ranges[at, 0]:
                    at = seed
            first, last = ranges[at, 0], ranges[at, 1]
            if at == barren or (compared > _MOST_COMPARED and last - first > _FEW_PLACES):
                last = first
            kept, longest, farthest, last_run = len(copies), _COPY_WORDS, reach, -1
            for index in range(first, last):
                other = int(np.int64(places[index]))
                compared += 1
                if theirs[other] != ours[at]:
                    continue
                run = run_of(run_starts, other)
                if not run_flags[run]:
                    continue
                on, most = 1, min(high - at, run_starts[run + 1] - other)
                while on < most and ours[at + on] == theirs[other + on]:
                    on += 1
                back, most = 0, min(at - low, other - run_starts[run]) * (at + on > reach)
                while back < most and ours[at - back - 1] == theirs[other - back - 1]:
                    back += 1
                compared += back + on
                if at + on <= reach or back + on < longest:
                    continue
                if back + on > longest:
                    while len(copies) > kept:
                        copies.pop()
                elif len(copies) > kept and (run == last_run or len(copies) > room):
                    continue
                farthest = max(farthest, at + on) if len(copies) > kept else at + on
                longest, last_run = back + on, run
                copies.append((at - back, other - back, longest))
            if len(copies) == kept:
                barren, farthest = at, reach + 1
            reach = farthest
    rows = np.empty((len(copies) - 1, 3), np.int64)
    for row in range(len(rows)):
        rows[row, 0], rows[row, 1], rows[row, 2] = copies[row + 1]
    return rows
