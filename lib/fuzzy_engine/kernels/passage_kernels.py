"""Chooses passages from overlapping windows: a window is kept if no better one overlaps it."""

import numpy as np

from fuzzy_core.arrays import Floats, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel


@inlined
def _beats(
    starts: Integers, ends: Integers, scores: Floats, length: int, one: int, other: int
) -> bool:
    """Whether the window at index `one` overlaps the one at `other`, and is the better match."""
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
    """Give the indexes of the windows that start in [start, end) and that no better one overlaps.

    The windows are in order of start, and positions are in words. `length` is the phrase's, and
    windows that overlap start within `reach` words of each other.
    """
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
