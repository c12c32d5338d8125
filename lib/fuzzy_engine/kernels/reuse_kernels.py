"""Finds the passages that a text shares with a segment, from its seeds.

Each seed hit, or exact copy, is aligned in order. A reworded passage keeps its rarer words but not
their order, so it is followed further by looking for each word near where the source has got to.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.chain_kernels import DROP, ROW_CELLS, SAME, Alignment, Bounds, align_from
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS, run_of
from fuzzy_engine.kernels.word_ids import WordIds

# A seed's places that are tried, and how many more each run that has the passage earns. So a common
# phrase costs little, and a much-copied passage is met in every holder. A place in a run that is
# known to have the passage costs no try.
_TRIES, _TRIES_EARNED = 32, 16
# A seed that the text has had so many times already starts with fewer.
_OFTEN, _LATER_TRIES, _COUNTERS = 8, 2, 1 << 14
# Places of other seeds, or in documents that are left out, which cost no try.
_FREE_PASSES = 1 << 22
# The least that a piece of a reworded passage is worth.
_PIECE_WORDS = 6
# Words that may be aligned in search of a closer copy, in a run that has given one already: in
# all, and for each word of that one. Each run has its own, so that its neighbours in the segment
# make no difference. An alignment also costs a few words to start.
_SPARE_WORDS, _SPARE_A_WORD, _A_TRY = 512, 4, 8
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


@inlined
def _first_from(places: Ids, low: int, high: int, word: int) -> int:
    """The first index from `low` to `high` whose place is not before `word`. Quick if near."""
    step = 1
    while low + step <= high and places[low + step - 1] < word:
        low, step = low + step, 2 * step
    high = min(high, low + step - 1)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if places[middle] < word else (low, middle)
    return low


@kernel
def find_shared(
    ours: Integers,
    ranges: Integers,
    weights: Floats,
    edges: Integers,
    theirs: WordIds,
    places: Ids,
    run_starts: Integers,
    run_flags: Bytes,
    least: int,
    room: int,
    copies: Integers,
) -> list[tuple[int, int, int, int, int, int]]:
    """Each piece's run, its spans in both, and its score, from runs that have `least` words in all.

    `ours` has the segment's ids, or -1, and `edges` bound its runs. It sets out from `copies`,
    the rows of `find_copies` in order; or if there are none, from the seeds' places in `ranges`.
    With no `weights`, nothing is taken for a rewording. After `room` pieces, it tries only one
    place for each word.
    """
    found = [(0, 0, 0, 0, 0, 0)]
    latest = np.zeros(len(run_flags), np.int32)  # by run, an index of `found`
    aligned_to = np.zeros(len(run_flags), np.int32)  # and where that ceased to be in order
    longest = np.zeros(len(run_flags), np.int32)  # and the longest copy that was tried against it
    totals, spare = np.zeros(len(run_flags), np.int32), np.zeros(len(run_flags), np.int32)
    met, endings = np.zeros(_COUNTERS, np.uint16), np.zeros(len(ours) + 1, np.int32)
    row, own, passes, holders, copy = np.empty(ROW_CELLS, np.int64), 0, _FREE_PASSES, 0, 0
    floor = SAME * (_PIECE_WORDS if len(weights) else least)
    for at in range(len(ours) - SEED_WORDS + 1):
        while edges[own + 1] <= at:
            own += 1
        holders -= endings[at]
        first, size = ranges[at, 0], 0 if len(copies) else ranges[at, 1] - ranges[at, 0]
        if not (size or (copy < len(copies) and copies[copy, 0] == at)):
            continue
        seed, turn, offset, run = (ours[at], ours[at + 1], ours[at + 2]), 0, 0, 0
        met[first % _COUNTERS] += 1
        tries = _TRIES if met[first % _COUNTERS] <= _OFTEN else _LATER_TRIES
        tries += _TRIES_EARNED * holders
        if size > tries:
            # Each seed starts at another run, so a long passage meets all of its holders.
            run = run_of(run_starts, int(np.int64(places[first + at * _TRIES % size])))
            offset = _first_from(places, first, first + size, run_starts[run]) - first
        while True:
            exact, index = 0, 0
            if copy < len(copies) and copies[copy, 0] == at:
                other, exact = copies[copy, 1], copies[copy, 2]
                copy += 1
                if len(found) > room and copy > 1 and copies[copy - 2, 0] == at:
                    continue
            elif turn < size and tries > 0 and not (turn and len(found) > room):
                index = first + offset + turn - size * (offset + turn >= size)
                other = int(np.int64(places[index]))
                turn += 1
            else:
                break
            same = (theirs[other], theirs[other + 1], theirs[other + 2]) == seed
            if same and not run_starts[run] <= other < run_starts[run + 1]:
                is_next = run_starts[run + 1] <= other < run_starts[min(run + 2, len(run_flags))]
                run = run + 1 if is_next else run_of(run_starts, other)
            if not (same and run_flags[run] and other + SEED_WORDS <= run_starts[run + 1]):
                passes -= 1
                tries -= passes <= 0
                continue
            _, rival_start, rival_end, other_start, other_end, rival = found[latest[run]]
            again, within = at < rival_end, other_start <= other < other_end
            if not again:
                tries -= not exact
            elif exact:
                in_step = other - at in (other_start - rival_start, other_end - rival_end)
                matched = rival >= SAME * exact and at + exact <= rival_end
                if matched and (in_step or exact <= longest[run]):
                    continue
            # A short one may have set out from an echo of its first words, just before them.
            elif spare[run] < 0 or (within and rival >= SAME * least + DROP):
                past = run_starts[run + 1] if spare[run] < 0 else other_end
                turn += _first_from(places, index + 1, first + size, past) - index - 1
                continue
            bounds = edges[own], edges[own + 1], run_starts[run], run_starts[run + 1]
            aligned = align_from(ours, theirs, at, other, bounds, DROP, row)
            start, in_order_to, _, _, score, _ = aligned
            longest[run] = max(exact, longest[run] * again)
            if again:
                spare[run] -= in_order_to - start + _A_TRY
                contested = (within or at < aligned_to[run]) and at + exact <= rival_end
                if score <= max(rival * contested, floor):
                    continue
            if len(weights):
                aligned = _reworded(ours, theirs, weights, aligned, bounds)
            start, end, other_start, other_end, score, _ = aligned
            if score < floor:
                continue
            piece = run, start, end, other_start, other_end, score
            if again and within and start <= rival_start and score > rival:
                found[latest[run]] = piece
            else:
                latest[run] = len(found)
                found.append(piece)
            aligned_to[run] = in_order_to
            totals[run] += score
            if not again:
                spare[run] = _SPARE_WORDS + _SPARE_A_WORD * (end - start)
                tries += _TRIES_EARNED
                if score >= SAME * least and end > at:
                    holders += 1
                    endings[end] += 1
    return [each for each in found[1:] if totals[each[0]] >= SAME * least]
