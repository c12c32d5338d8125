"""Groups pairs of passages into families of copies."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fuzzy_engine.arrays import Floats, Integers
from fuzzy_engine.cancellation import stop_if_cancelled

Copies = tuple[Integers, Floats]  # spans of places, in order, and their scores


def group_families(spans: Integers, scores: Floats) -> tuple[Iterator[Copies], Integers]:
    """Each family's copies with their best scores, and how many. `spans` has each pair's two."""
    order = np.lexsort((-spans[:, 1], spans[:, 0]))
    copies = np.empty(len(spans), np.int64)
    copies[order] = np.fromiter(_number_copies(spans[order]), np.int64, len(spans))
    _, firsts = np.unique(copies[order], return_index=True)
    whole, best = spans[order[firsts]], np.zeros(len(firsts))
    np.maximum.at(whole[:, 1], copies, spans[:, 1])
    np.maximum.at(best, copies, scores)
    families = _components(len(whole), copies[::2], copies[1::2])
    order = families.argsort(kind="stable")
    _, starts, sizes = np.unique(families[order], return_index=True, return_counts=True)
    members = (order[low:high] for low, high in pairwise(np.append(starts, len(order))))
    return ((whole[own], best[own]) for own in members), sizes


def _number_copies(spans: Integers) -> Iterator[int]:
    """A span is the same copy as an earlier one if they share half of the longer.

    So a second edition of a book does not make one family of all that is quoted from it.
    """
    count, recent = 0, list[tuple[int, int, int]]()
    for start, end in zip(spans[:, 0].data, spans[:, 1].data, strict=True):
        recent = [each for each in recent if each[0] + each[1] >= 2 * start]
        for low, high, number in recent:
            if 2 * (min(high, end) - start) >= max(high - low, end - start):
                yield number
                break
        else:
            stop_if_cancelled()
            recent.append((start, end, count))
            yield count
            count += 1


def _components(count: int, ones: Integers, others: Integers) -> Integers:
    """For each node, the least that links lead to."""
    roots = np.arange(count)
    while ((left := roots[ones]) != (right := roots[others])).any():
        stop_if_cancelled()
        np.minimum.at(roots, np.maximum(left, right), np.minimum(left, right))
        while ((above := roots[roots]) != roots).any():
            roots = above
    return roots
