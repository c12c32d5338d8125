"""Picks, of overlapping windows, those that no better one touches."""

import numpy as np

from fuzzy_core.arrays import Floats, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel


@inlined
def _beats(
    starts: Integers, ends: Integers, scores: Floats, length: int, one: int, other: int
) -> bool:
    """Whether `one` shares a word with `other` and is better."""
    if starts[one] >= ends[other] or starts[other] >= ends[one]:
        return False
    if scores[one] != scores[other]:
        return bool(scores[one] > scores[other])
    if starts[one] != starts[other]:
        return bool(starts[one] < starts[other])
    farther = abs(ends[one] - starts[one] - length) - abs(ends[other] - starts[other] - length)
    return bool(farther < 0 or (farther == 0 and ends[one] < ends[other]))


@kernel
def unbeaten(
    starts: Integers, ends: Integers, scores: Floats, length: int, reach: int, start: int, end: int
) -> Integers:
    """Indexes of the passages that start in [start, end), among windows in order of start."""
    kept = np.empty(len(starts), np.int64)
    count = 0
    for index in range(len(starts)):
        # Nearest first: most windows lose to a neighbour at once.
        alive, near, distance = start <= starts[index] < end, True, 0
        while alive and near:
            near = False
            distance += 1
            for other in (index - distance, index + distance):
                if 0 <= other < len(starts) and abs(starts[other] - starts[index]) <= reach:
                    near = True
                    alive &= not _beats(starts, ends, scores, length, other, index)
        kept[count] = index
        count += alive
    return kept[:count]
