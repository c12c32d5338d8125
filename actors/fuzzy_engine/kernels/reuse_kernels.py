"""Finds the passages that a text shares with a segment, from its seeds.

Each seed hit is aligned in order. A reworded passage keeps its rarer words but not their order,
so it is followed further by looking for each word near where the source has got to.
"""

import numpy as np

from fuzzy_engine.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.chain_kernels import DROP, ROW_CELLS, SAME, Alignment, Bounds, align_from
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS, bucket_of, seed_of
from fuzzy_engine.kernels.word_ids import WordIds

# A seed's places that are tried, and how many more each find earns. So a common phrase costs
# little, and a much-copied passage is met in every holder.
_TRIES, _TRIES_EARNED = 32, 16
# A seed that the text has had so many times already starts with fewer.
_OFTEN, _LATER_TRIES, _COUNTERS = 8, 2, 1 << 14
# Places of other seeds, or in documents that are left out, which cost no try.
_FREE_PASSES = 1 << 22
# The least that a piece of a reworded passage is worth.
_PIECE_WORDS = 6
# Words that may be aligned in search of a closer copy, in a run that has given one already.
_SPARE_WORDS = 1 << 20
# How far a word may have moved.
_REACH, _AHEAD = 40, 15
# Two close copies of this many words are no evidence for a remark of that many between them.
_COPY_WORDS, _REMARK_WORDS = 8, 12
_NOWHERE = -(1 << 62)
# These are evidence, in the units of `weights`: logarithms of odds.
_MISSING, _FILLER, _IN_ORDER = 0.9, 0.1, 1.0
_WORTH_FOLLOWING, _GIVE_UP, _WORTH_ADDING, _A_WORD = 3.0, 20.0, 5.0, 2.6


@inlined
def _follow(
    ours: Integers,
    theirs: WordIds,
    weights: Floats,
    at: int,
    other: int,
    step: int,
    bounds: Bounds,
    is_copy: bool,
) -> tuple[int, int, float]:
    """How many more words of each, from `at` and `other` on, are a rewording; and the evidence."""
    low, high, other_low, other_high = bounds
    room = high - at if step > 0 else at - low + 1
    other_room = other_high - other if step > 0 else other - other_low + 1
    behind = min(other - other_low if step > 0 else other_high - 1 - other, _REACH)
    evidence, best, taken, other_taken, centre, farthest = 0.0, 0.0, 0, 0, 0.0, 0
    for line in range(room):
        here, found = at + line * step, _NOWHERE
        if weights[here] > 0:
            middle = int(centre)
            for column in range(max(middle - _REACH, 1 - behind), min(middle + _REACH, other_room)):
                if theirs[other + column * step] == ours[here] and (
                    found == _NOWHERE or abs(column - middle) < abs(found - middle)
                ):
                    found = column
        if found == _NOWHERE:
            evidence -= _MISSING if weights[here] > 0 else _FILLER
            if evidence < best - _GIVE_UP:
                break
        else:
            unrelated = is_copy and best < _WORTH_ADDING and line > _REMARK_WORDS
            if unrelated and min(room - line, other_room - found) >= _COPY_WORDS:
                there, same = other + found * step, 0
                for ahead in range(_COPY_WORDS):
                    same += ours[here + ahead * step] == theirs[there + ahead * step]
                if same == _COPY_WORDS:
                    break
            in_order = ours[here - step] == theirs[other + (found - 1) * step]
            evidence += weights[here] + _IN_ORDER * in_order
            centre += (found - centre) / 3
            farthest = max(farthest, found + 1)
            if evidence > best:
                best, taken, other_taken = (
                    evidence,
                    line + 1,
                    max(min(farthest, int(centre) + _AHEAD), 0),
                )
        centre += 1
    return (taken, other_taken, best) if best >= _WORTH_ADDING else (0, 0, 0.0)


@inlined
def _reworded(
    ours: Integers, theirs: WordIds, weights: Floats, aligned: Alignment, bounds: Bounds
) -> Alignment:
    """The same passage, followed both ways if it has enough rare words to start from."""
    start, end, other_start, other_end, score, same = aligned
    evidence = 0.0
    for word in range(start, end):
        evidence += weights[word]
    evidence *= score / (SAME * (end - start))
    if evidence < _WORTH_FOLLOWING:
        return aligned
    is_copy = score >= SAME * _COPY_WORDS
    back, other_back, before = _follow(
        ours, theirs, weights, start - 1, other_start - 1, -1, bounds, is_copy
    )
    on, other_on, after = _follow(ours, theirs, weights, end, other_end, 1, bounds, is_copy)
    if back or on:
        worth = min((evidence + before + after) / _A_WORD, (end + on - start + back) / 2)
        score = max(score, int(SAME * worth))
    return start - back, end + on, other_start - other_back, other_end + other_on, score, same


@kernel
def find_shared(
    ours: Integers,
    hashes: Integers,
    weights: Floats,
    edges: Integers,
    theirs: WordIds,
    starts: Ids,
    places: Ids,
    run_starts: Integers,
    run_flags: Bytes,
    least: int,
    room: int,
) -> list[tuple[int, int, int, int, int, int]]:
    """Each piece's run, its spans in both, and its score, from runs that have `least` words in all.

    `ours` has the segment's ids, or -1, and `edges` bound its runs. With no `weights`, nothing is
    taken for a rewording. After `room` pieces, it tries only one place for each seed.
    """
    found = [(0, 0, 0, 0, 0, 0)]
    latest = np.zeros(len(run_flags), np.int32)  # by run, an index of `found`
    aligned_to = np.zeros(len(run_flags), np.int32)  # and where that ceased to be in order
    totals, met = np.zeros(len(run_flags), np.int32), np.zeros(_COUNTERS, np.uint16)
    row, own, spare, passes = np.empty(ROW_CELLS, np.int64), 0, _SPARE_WORDS, _FREE_PASSES
    floor = SAME * (_PIECE_WORDS if len(weights) else least)
    for at in range(len(ours) - SEED_WORDS + 1):
        while edges[own + 1] <= at:
            own += 1
        seed = ours[at], ours[at + 1], ours[at + 2]
        if min(seed) < 0 or at + SEED_WORDS > edges[own + 1]:
            continue
        bucket = bucket_of(seed_of(hashes[at], hashes[at + 1], hashes[at + 2]), starts)
        first = int(np.int64(starts[bucket]))
        size = int(np.int64(starts[bucket + 1])) - first
        met[bucket % _COUNTERS] += 1
        tries = _TRIES if met[bucket % _COUNTERS] <= _OFTEN else _LATER_TRIES
        for turn in range(size):
            if tries <= 0 or (turn and len(found) > room):
                break
            tries -= 1
            # The next seed starts at other places, so a long passage meets all of its holders.
            other = int(np.int64(places[first + (at * _TRIES + turn) % size]))
            same = (theirs[other], theirs[other + 1], theirs[other + 2]) == seed
            run = _run_of(run_starts, other) if same else 0
            if not (same and run_flags[run] and other + SEED_WORDS <= run_starts[run + 1]):
                passes -= 1
                tries += passes > 0
                continue
            _, rival_start, end, other_start, other_end, rival = found[latest[run]]
            again, within = at < end, other_start <= other < other_end
            # A short one may have set out from an echo of its first words, just before them.
            if again and ((within and rival >= SAME * least + DROP) or spare < 0):
                continue
            bounds = edges[own], edges[own + 1], run_starts[run], run_starts[run + 1]
            aligned = align_from(ours, theirs, at, other, bounds, DROP, row)
            start, in_order_to, _, _, score, _ = aligned
            spare -= again * (in_order_to - start)
            if again and score <= max(rival * (within or at < aligned_to[run]), floor):
                continue
            if len(weights):
                aligned = _reworded(ours, theirs, weights, aligned, bounds)
            start, end, other_start, other_end, score, _ = aligned
            if score >= floor:
                piece = run, start, end, other_start, other_end, score
                if again and within and start <= rival_start:
                    found[latest[run]] = piece
                else:
                    latest[run] = len(found)
                    found.append(piece)
                aligned_to[run] = in_order_to
                totals[run] += score
                tries += _TRIES_EARNED
    return [each for each in found[1:] if totals[each[0]] >= SAME * least]


@inlined
def _run_of(run_starts: Integers, word: int) -> int:
    low, high = 0, len(run_starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if run_starts[middle] <= word else (low, middle)
    return low
