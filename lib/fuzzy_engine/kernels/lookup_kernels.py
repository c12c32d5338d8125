"""Finds the likeliest places of a phrase in all of a shard's segments, without a scan.

A *cell* is two neighbouring blocks of a segment's word table. Each seed and each rare word
of the phrase votes, by its rarity, for the cells that hold it. Only the cells
with most votes are read, and windows of their words are scored.
"""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Floats, Ids, Integers
from fuzzy_engine.kernels.chunk_kernels import (
    HANDLE_COLUMNS,
    WORD_BLOCKS,
    count_words,
    read_bytes,
    read_words,
)
from fuzzy_engine.kernels.intrinsics import bytes_at, inlined, kernel, largest_of_eight
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS, places_of_seed, run_of, seed_of
from fuzzy_engine.kernels.word_table_kernels import (
    ABSENT,
    ID,
    LIST,
    USES,
    block_bits,
    look_up_words,
)

# A selection's handle is its segment's, and then: how many runs it has, the address of their
# starts, and that of a flag for each run that is selected.
RUNS, RUN_STARTS, RUN_FLAGS = range(HANDLE_COLUMNS, HANDLE_COLUMNS + 3)
# The columns of a stretch: its segment, its run, and its first word and end in the segment.
SEGMENT, RUN, START, END = range(4)

# A seed with more places than this in a segment says little, so only its first ones vote.
_MOST_PLACES = 2_048
# Seeds overlap each other and the rare words, so each counts for less than its rarity.
_SEED_SHARE = 0.5
_LEAST_SURPRISE, _MOST_SURPRISE, _FINEST_SCALE = 0.5, 16.0, 16.0
# A cell is read only if it has this share of the best one's votes.
_LEAST_VOTES = 0.35
_CELL_WORDS, _MOST_BLOCKS = 256, 1 << 16


@kernel
def look_up_in_all(handles: Integers, hashes: Integers) -> Integers:
    """The rows of `look_up_words`, for each segment."""
    rows = np.empty((len(handles), len(hashes), 4), np.int64)
    for segment in range(len(handles)):
        own = look_up_words(handles[segment], hashes)
        for word in range(len(hashes)):
            for column in range(4):
                rows[segment, word, column] = own[word, column]
    return rows


@inlined
def _vote(votes: NDArray[np.uint16], places: Ids, bits: int, behind: int, vote: int) -> None:
    """Vote once for each cell that holds one of these ascending places.

    A place is in the block `(place >> bits) - behind`, or the first, and block b is in the
    cells b and b + 1. Nothing here branches, since no branch could be predicted.
    """
    last = -2
    for place in places:
        block = max((int(np.int64(place)) >> bits) - behind, 0)
        votes[np.uint64(block)] += vote * (block > last + 1)
        votes[np.uint64(block + 1)] += vote * (block > last)
        last = block


@inlined
def _surprise(words: int, uses: int) -> float:
    """How surprising it is that a cell has something with so many uses among so many words."""
    return min(max(float(np.log(words / (uses * _CELL_WORDS))), _LEAST_SURPRISE), _MOST_SURPRISE)


@inlined
def _keep_cell(best: Integers, votes: int, segment: int, cell: int) -> None:
    """Put a cell in its place among the `best`, which have the most votes first."""
    at = len(best) - 1
    while at and best[at - 1, 0] < votes:
        for column in range(3):
            best[at, column] = best[at - 1, column]
        at -= 1
    best[at, 0], best[at, 1], best[at, 2] = votes, segment, cell


@kernel
def best_cells(
    handles: Integers,
    hashes: Integers,
    slots: Integers,
    rows: Integers,
    voters: Integers,
    most: int,
) -> tuple[Integers, bool]:
    """Find the `most` cells with most votes, as rows of votes, segment and the block that the
    phrase would start in. Also says whether a segment has every seed, as an exact copy needs.

    The phrase's word i has `hashes[i]`, and is the distinct word `slots[i]`. By distinct word,
    `rows` has each segment's row of the word table, and then those of any near spellings. A row of
    `voters` is a rare word that votes: its place in the phrase, its number in `rows`, and its uses.
    """
    words, complete, seed_count = 0, False, len(hashes) - SEED_WORDS + 1
    for handle in handles:
        words += count_words(handle)
    # Votes have 16 bits, so those of a long phrase are coarser.
    scale = min(_FINEST_SCALE, 0xFFFF / (_MOST_SURPRISE + 1) / (len(hashes) + len(voters)))
    votes, best = np.zeros(_MOST_BLOCKS + 16, np.uint16), np.zeros((most, 3), np.int64)
    for segment in range(len(handles)):
        handle, own = handles[segment], rows[segment]
        bits, seeds = block_bits(count_words(handle)), 0
        for at in range(seed_count):
            if min(own[slots[at], ID], own[slots[at + 1], ID], own[slots[at + 2], ID]) >= 0:
                seed = seed_of(hashes[at], hashes[at + 1], hashes[at + 2])
                places, count = places_of_seed(handle, seed, 0, _MOST_PLACES)
                seeds += count > 0
                vote = scale * _SEED_SHARE * _surprise(words, max(count, 1) * len(handles))
                _vote(votes, places, bits, at >> bits, int(vote) + 1)
        complete |= seeds >= seed_count
        for voter in range(len(voters)):
            at, word, uses = voters[voter, 0], voters[voter, 1], voters[voter, 2]
            start, count = own[word, LIST], own[word, USES]
            if start != ABSENT and count:
                blocks = read_bytes(handle, WORD_BLOCKS, 2 * start, 2 * (start + count))
                vote = scale * _surprise(words, uses)
                _vote(votes, blocks.view(np.uint16), 0, at >> bits, int(vote) + 1)
        run_starts = bytes_at(handle[RUN_STARTS], 8 * handle[RUNS] + 8).view(np.int64)
        run_flags = bytes_at(handle[RUN_FLAGS], handle[RUNS])
        cells = (count_words(handle) - 1 >> bits) + 2
        floor = max(best[most - 1, 0], int(_LEAST_VOTES * best[0, 0]))
        # The first cell is left out, since the second has all of its votes too.
        for first in range(1, cells, 8):
            for cell in range(first, first + 8 * (largest_of_eight(votes, first) > floor)):
                if votes[cell] <= floor:
                    continue
                run, end = run_of(run_starts, cell - 1 << bits), (cell << bits) + len(hashes)
                while run < len(run_flags) and not run_flags[run] and run_starts[run] < end:
                    run += 1
                if run < len(run_flags) and run_starts[run] < end:
                    _keep_cell(best, votes[cell], segment, cell - 1)
                    floor = max(best[most - 1, 0], int(_LEAST_VOTES * best[0, 0]))
        for cell in range(cells):
            votes[cell] = 0
    count = 0
    while count < most and best[count, 0] > _LEAST_VOTES * best[0, 0]:
        count += 1
    return best[:count], complete


@kernel
def read_cells(
    handles: Integers, cells: Integers, rows: Integers, meanings: Integers, reach: int
) -> tuple[Integers, Ids, Integers]:
    """Read the selected words of some cells' first blocks, and `reach` more on each side.

    `cells` has rows of a segment and a block, in ascending order. Gives the stretches that were
    read, each within one run; their words; and where each stretch starts among those, with one
    past the last. A word is given as `meanings[i]` if it is word i of `rows`, and otherwise as
    the last of `meanings`.
    """
    distinct, size = rows.shape[1], 0
    for index in range(len(cells)):
        size += (1 << block_bits(count_words(handles[cells[index, 0]]))) + 2 * reach
    stretches, edges = np.empty((size, 4), np.int64), np.zeros(size + 1, np.int64)
    words, ring = np.empty(size, np.uint32), 1023
    while ring < 8 * distinct:
        ring = 2 * ring + 1
    numbers = np.empty(ring + 1, np.int64)  # of the distinct words, placed by their ids
    count = size = 0
    segment, done = -1, 0
    for index in range(len(cells)):
        if cells[index, 0] != segment:
            segment, done = cells[index, 0], 0
            numbers[:] = distinct
            for number in range(distinct):
                if rows[segment, number, ID] >= 0:
                    at = rows[segment, number, ID] & ring
                    while numbers[at] != distinct:
                        at = at + 1 & ring
                    numbers[at] = number
        handle, cell = handles[segment], cells[index, 1]
        run_starts = bytes_at(handle[RUN_STARTS], 8 * handle[RUNS] + 8).view(np.int64)
        run_flags = bytes_at(handle[RUN_FLAGS], handle[RUNS])
        bits = block_bits(count_words(handle))
        first = max((cell << bits) - reach, done)
        done = max(min((cell + 1 << bits) + reach, count_words(handle)), first)
        ids, run = read_words(handle, first, done), run_of(run_starts, first)
        while run_starts[run] < done:
            start, end = max(run_starts[run], first), min(run_starts[run + 1], done)
            if run_flags[run] and start < end:
                last = stretches[max(count - 1, 0)]
                if not (count and (last[SEGMENT], last[RUN], last[END]) == (segment, run, start)):
                    last, count = stretches[count], count + 1
                    last[SEGMENT], last[RUN], last[START] = segment, run, start
                for word in ids[start - first : end - first]:
                    at = word & ring
                    while numbers[at] != distinct and rows[segment, numbers[at], ID] != word:
                        at = at + 1 & ring
                    words[size] = meanings[numbers[at]]
                    size += 1
                last[END], edges[count] = end, size
            run += 1
    return stretches[:count], words[:size], edges[: count + 1]


@kernel
def best_windows(
    words: Ids,
    edges: Integers,
    slots: Integers,
    weights: Floats,
    bonus: float,
    width: int,
    most: int,
) -> tuple[Integers, Floats]:
    """The `most` best windows of `width` words that do not overlap, best first, and their scores.

    `words` and `edges` are from `read_cells`. A window scores the weight of each distinct word of
    the phrase in it, and `bonus` for each two that follow each other as in the phrase. Each is
    given as its stretch, and the span in `words` from the first of the phrase's words to the last.
    """
    distinct = len(weights)
    # By pair of distinct words: how many times the phrase has it, less those in the window.
    unmet = np.zeros(1 << 12, np.int32)
    for at in range(1, len(slots)):
        unmet[_pair(slots[at - 1], slots[at])] += 1
    counts, scores = np.zeros(distinct + 1, np.int32), np.zeros(len(words))  # by last word
    for stretch in range(len(edges) - 1):
        low, high, score = edges[stretch], edges[stretch + 1], 0.0
        for at in range(low, high + min(width, high - low)):
            gone = at - min(width, high - low)
            if at < high and words[at] < distinct:
                score += weights[words[at]] * (counts[words[at]] == 0)
                counts[words[at]] += 1
                if at > low and words[at - 1] < distinct:
                    pair = _pair(words[at - 1], words[at])
                    score += bonus * (unmet[pair] > 0)
                    unmet[pair] -= 1
            if gone >= low and words[gone] < distinct:
                counts[words[gone]] -= 1
                score -= weights[words[gone]] * (counts[words[gone]] == 0)
                if gone > low and words[gone - 1] < distinct:
                    pair = _pair(words[gone - 1], words[gone])
                    unmet[pair] += 1
                    score -= bonus * (unmet[pair] > 0)
            if at < high and words[at] < distinct:
                scores[at] = score
    ends = np.nonzero(scores)[0]
    found, found_scores, count = np.empty((most, 3), np.int64), np.empty(most), 0
    while count < most and len(ends):
        last = ends[0]
        for end in ends:
            last = end if scores[end] > scores[last] + 1e-9 else last
        if scores[last] <= 0:
            break
        stretch = run_of(edges, last)
        first = max(last - width + 1, edges[stretch])
        while words[first] == distinct:
            first += 1
        found[count, 0], found[count, 1], found[count, 2] = stretch, first, last + 1
        found_scores[count] = scores[last]
        count += 1
        # A copy next door shares a few words with the window at most.
        scores[first + width // 4 : min(last + 1 + width // 2, edges[stretch + 1])] = 0
        scores[first : last + 1] = 0
    return found[:count], found_scores[:count]


@inlined
def _pair(first: int, second: int) -> int:
    """A place in a small table for two distinct words. Sharing one only blurs a score a little."""
    return int((np.int64(first) * 67 + np.int64(second)) & 0xFFF)
