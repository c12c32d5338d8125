"""Finds the passages that a text shares with a segment, starting from seeds of three words.

Each promising place of a seed, and each exact copy, is aligned word by word. A reworded passage
keeps its rarer words but not their order, so it is followed further by looking for each word near
the position that has been reached in the source.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.chain_kernels import DROP, ROW_CELLS, SAME, Alignment, Bounds, align_from
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS, run_of
from fuzzy_engine.kernels.word_ids import WordIds

# How many promising places of a seed are aligned, and how many more for each run that turns out to
# have the passage. So a common phrase has a bounded cost, and a much-copied passage is still found
# in every holder. A place in a run that is known to have the passage costs no try.
_TRIES, _TRIES_EARNED = 256, 16
# A seed that has occurred `_OFTEN` times in the text already gets only `_LATER_TRIES`.
_OFTEN, _LATER_TRIES, _COUNTERS = 8, 2, 1 << 14
# This many places may be passed over at no cost in tries: those of other seeds in the same bucket,
# those in documents that are left out, and those that are not promising.
_FREE_PASSES = 1 << 22
# The words on each side of a seed that are compared, to see whether a place is promising.
_AROUND = 4
# The least that a piece of a reworded passage must be worth, in words.
_PIECE_WORDS = 6
# Once a run has given a copy, this many more words may be aligned there in search of a closer one:
# a fixed number, plus some for each word of that copy. Each run has its own budget, so that other
# documents make no difference. Starting an alignment costs `_A_TRY` words.
_SPARE_WORDS, _SPARE_A_WORD, _A_TRY = 512, 4, 8
# In a rewording, how far a word may have moved, and how far ahead it may extend the source's span.
_REACH, _AHEAD = 40, 15
# If over `_REMARK_WORDS` unrelated words lie between two close copies of `_COPY_WORDS`, they are
# the writer's own remark, and no rewording.
_COPY_WORDS, _REMARK_WORDS = 8, 12
_NOWHERE = -(1 << 62)
# Amounts of evidence for a rewording, in the units of `weights`: logarithms of odds.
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
    """Follow a rewording from `ours[at]` and `theirs[other]`, in the direction of `step`.

    Returns how many words of each belong to it, and the evidence for that.
    """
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
    """Extend an alignment both ways over reworded text, if it has enough rare words."""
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
    """Return the first index from `low` to `high` whose place is at or after `word`.

    The search gallops, so it is quick if that index is near `low`.
    """
    step = 1
    while low + step <= high and places[low + step - 1] < word:
        low, step = low + step, 2 * step
    high = min(high, low + step - 1)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if places[middle] < word else (low, middle)
    return low


@inlined
def _is_promising(
    ours: Integers, theirs: WordIds, weights: Floats, at: int, other: int, bounds: Bounds
) -> bool:
    """Whether the seed shared at `ours[at]` and `theirs[other]` is worth aligning from.

    It is if its words are rare, or if enough of the words around it agree too, give or take one
    position. This is much cheaper than aligning, so nearly every place of a common seed can be
    looked at. It reads only the two runs, so the rest of the segment makes no difference.
    """
    low, high, other_low, other_high = bounds
    evidence = weights[at] + weights[at + 1] + weights[at + 2] if len(weights) else 0.0
    for away in range(
        max(-_AROUND, other_low - other), min(SEED_WORDS + _AROUND, other_high - other)
    ):
        if 0 <= away < SEED_WORDS:
            continue
        word = theirs[other + away]
        first, end = (low, at) if away < 0 else (at + SEED_WORDS, high)
        for here in range(max(at + away - 1, first), min(at + away + 2, end)):
            if ours[here] == word:
                evidence += _IN_ORDER + (weights[here] if len(weights) else 0.0)
                break
    return evidence >= _WORTH_FOLLOWING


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
    """Find the pieces of the text `ours` that the segment's words `theirs` have too.

    Each piece is its run, its span in ours, its span in theirs, and its score. A run is reported
    only if its pieces are together worth `least` words.

    `ours` has the segment's word ids, or -1, and `edges` bound its runs. Alignment starts from
    `copies`, the rows of `find_copies` in order; or if there are none, from the seeds' places in
    `ranges`. With no `weights`, rewordings are not followed. After `room` pieces, only one place is
    tried for each word.
    """
    found = [(0, 0, 0, 0, 0, 0)]
    latest = np.zeros(len(run_flags), np.int32)  # by run: its latest piece in `found`
    aligned_to = np.zeros(len(run_flags), np.int32)  # where that piece's aligned part ends
    longest = np.zeros(len(run_flags), np.int32)  # the longest exact copy tried against it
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
            bounds = edges[own], edges[own + 1], run_starts[run], run_starts[run + 1]
            if not again:
                if not (exact or _is_promising(ours, theirs, weights, at, other, bounds)):
                    passes -= 1
                    tries -= passes <= 0
                    continue
                tries -= not exact
            elif exact:
                in_step = other - at in (other_start - rival_start, other_end - rival_end)
                matched = rival >= SAME * exact and at + exact <= rival_end
                if matched and (in_step or exact <= longest[run]):
                    continue
            # Skip places inside a known piece, unless it is short and may have started wrongly.
            elif spare[run] < 0 or (within and rival >= SAME * least + DROP):
                past = run_starts[run + 1] if spare[run] < 0 else other_end
                turn += _first_from(places, index + 1, first + size, past) - index - 1
                continue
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
