"""Groups pairs of passages into families, with one copy for each printing of a text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fuzzy_coordinator.reprints.printings import (
    MOST,
    Flags,
    Printings,
    components,
    find_printings,
    find_texts,
    greatest,
    hulls,
)
from fuzzy_coordinator.reprints.stretches import cut_pairs, find_bridges, find_stretches
from fuzzy_core.arrays import Floats, Integers
from fuzzy_core.cancellation import stop_if_cancelled

# Each round passes a cut on to the documents that are one pair further away.
_DIVIDING_ROUNDS = 6


class Copies(NamedTuple):
    spans: Integers  # start and end positions among the corpus's words
    scores: Floats
    groups: Integers  # the number of each copy's family or pair


def group_families(pairs: Integers, scores: Floats, documents: Integers) -> Copies:
    """Group pairs of matching passages into families, and return the copies in each family.

    A copy takes the score of its pair with the most matching words. `pairs` has two spans for each
    score, and `documents` has each document's span, in order.
    """
    pieces, origins, printings = _divide(pairs, documents)
    texts, usual = find_texts(pieces, printings, documents)
    spans, holders = pieces.reshape(-1, 2), printings.holders.ravel()
    lengths, count = spans[:, 1] - spans[:, 0], len(texts)

    # What different texts share is a quotation, unless it is nearly all of one of them.
    crossing = (texts[holders[::2]] != texts[holders[1::2]]).repeat(2)
    quoted = crossing & (lengths < MOST * np.maximum(printings.words, usual)[holders])
    nodes = holders.copy()
    nodes[quoted] = count + _number_quotations(spans[quoted])
    families = components(
        max(count, nodes.max() + 1),
        np.append(nodes[::2], np.arange(count)),
        np.append(nodes[1::2], texts),
    )[nodes]

    extents = np.where(quoted[:, None], spans, printings.spans[holders])
    copies = _number_copies(extents, families)
    scores = scores[origins].repeat(2)
    best = greatest(copies, scores, lengths * scores)
    found = Copies(hulls(extents, copies, len(best)), scores[best], families[best])
    kept = ~_are_scraps(found, count)
    return Copies(found.spans[kept], found.scores[kept], found.groups[kept])


def _divide(pairs: Integers, documents: Integers) -> tuple[Integers, Integers, Printings]:
    """Find the printings, and cut the pairs into pieces that each lie within printings.

    Returns the pieces, the index of each piece's pair, and the printings. It works in rounds, as a
    pair that is cut where two texts meet in one document shows where they meet in the other.
    """
    voters, bridges, count = pairs, find_bridges(pairs, documents), 0
    for _ in range(_DIVIDING_ROUNDS):
        stretches = find_stretches(voters.reshape(-1, 2), bridges)
        pieces, origins = cut_pairs(pairs, stretches)
        printings = find_printings(pieces, stretches, documents)
        if len(printings.spans) == count:
            break
        count, (voters, _) = len(printings.spans), cut_pairs(pairs, printings.spans)
    return pieces, origins, printings


def _number_quotations(spans: Integers) -> Integers:
    """Give each span a quotation number. Spans that share most of their words get the same one."""

    def numbers(ordered: Integers) -> Iterator[int]:
        count, recent = 0, list[tuple[int, int, int]]()
        for start, end in ordered.tolist():
            recent = [each for each in recent if each[1] - start >= MOST * (each[1] - each[0])]
            for low, high, number in recent:
                if min(high, end) - start >= MOST * max(high - low, end - start):
                    yield number
                    break
            else:
                stop_if_cancelled()
                recent.append((start, end, count))
                yield count
                count += 1

    order = np.lexsort((-spans[:, 1], spans[:, 0]))
    found = np.empty(len(spans), np.int64)
    found[order] = np.fromiter(numbers(spans[order]), np.int64, len(spans))
    return found


def _number_copies(spans: Integers, families: Integers) -> Integers:
    """Give each span a copy number. Spans of one family that overlap enough get the same one."""
    order = np.lexsort((-spans[:, 1], spans[:, 0], families))
    # Offset, so that families never overlap.
    starts, ends = (spans + families[:, None] * (spans.max() + 1))[order].T
    reach = np.append(-1, np.maximum.accumulate(ends)[:-1])
    found = np.empty(len(spans), np.int64)
    found[order] = (reach - starts < (1 - MOST) * (ends - starts)).cumsum() - 1
    return found


def _are_scraps(copies: Copies, texts: int) -> Flags:
    """Flag the copies of each quotation family that lies wholly within one other family.

    Families of quotations have numbers from `texts` up.
    """
    order = np.lexsort((-copies.spans[:, 1], copies.spans[:, 0]))
    spans, families = copies.spans[order], copies.groups[order]
    sizes = np.bincount(families)
    holders, recent = [], list[tuple[int, int]]()
    for (start, end), family in zip(spans.tolist(), families.tolist(), strict=True):
        recent = [each for each in recent if each[0] > start]
        if family >= texts:
            around = {other for high, other in recent if high - start >= MOST * (end - start)}
            holders += [family * len(sizes) + other for other in around - {family}]
        recent.append((end, family))
    keys, counts = np.unique(np.array(holders, np.int64), return_counts=True)
    inner, outer = np.divmod(keys, len(sizes))
    return np.isin(copies.groups, inner[(counts == sizes[inner]) & (sizes[outer] >= counts)])
