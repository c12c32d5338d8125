"""Compiled passes that turn windows into text: their cleaned words, excerpts and places.

Windows are half-open ranges of a segment's words, in order of their starts.
"""

import numpy as np

from fuzzy_engine.arrays import Bytes, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.text_kernels import (
    BYTE,
    CHARACTER,
    LINE,
    PAGE,
    TEXT_BLOCK,
    count_positions,
)
from fuzzy_engine.kernels.word_ids import WordIds

# No UTF-8 holds this byte, so it can follow each piece of any text.
END_OF_PIECE = 0xFF
# However long the words or the gaps between them, context stays short.
_CONTEXT_BYTES_PER_WORD = 40


@kernel
def spell_windows(
    word_ids: WordIds,
    spellings: Bytes,
    spelling_starts: Integers,
    starts: Integers,
    ends: Integers,
    budget: int,
) -> tuple[Bytes, int]:
    """The cleaned words of each window, each window after a line feed, and how many windows.

    Stops after the window that brings it to `budget` bytes.
    """
    size = count = 0
    while count < len(starts) and size < budget:
        for place in range(starts[count], ends[count]):
            word = word_ids[place]
            size += spelling_starts[word + 1] - spelling_starts[word]
        count += 1
    text = np.empty(size, np.uint8)
    size = 0
    for window in range(count):
        opening = size
        for place in range(starts[window], ends[window]):
            word = word_ids[place]
            for at in range(spelling_starts[word], spelling_starts[word + 1]):
                text[np.uint64(size)] = spellings[np.uint64(at)]
                size += 1
        text[opening] = 10
    return text, count


@kernel
def blocks_holding(starts: Integers, ends: Integers, context: int, words: int) -> Integers:
    """The blocks of text that the windows and their context need, in a segment of `words`."""
    margin = context + (context > 0)
    blocks = np.empty(words // TEXT_BLOCK + 1, np.int64)
    count = following = 0
    for window in range(len(starts)):
        first = max((starts[window] - margin) // TEXT_BLOCK, following)
        for block in range(first, (min(ends[window] + margin, words) - 1) // TEXT_BLOCK + 1):
            blocks[count], following = block, block + 1
            count += 1
    return blocks[:count]


@kernel
def cut_windows(
    data: Bytes,
    edges: Integers,
    blocks: Integers,
    block_positions: Integers,
    run_starts: Integers,
    run_positions: Integers,
    runs: Integers,
    starts: Integers,
    ends: Integers,
    context: int,
    budget: int,
) -> tuple[Integers, Bytes]:
    """The places and the original text of windows, up to the one that brings it to `budget` bytes.

    `data` is the text of `blocks`, with one byte more wherever they skip, and `edges` are its
    words'. The places are five rows, counted from the start of a window's run: word, start, end,
    line and page. Each window has one piece of
    text or, with `context`, three: before, its own, and after.
    """
    origins, lefts = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    firsts = np.empty(len(starts), np.int64)  # as words of `data`
    count = rank = origin = size = 0
    reach = context * _CONTEXT_BYTES_PER_WORD
    while count < len(starts) and size < budget:
        while blocks[rank] < starts[count] // TEXT_BLOCK:
            block = blocks[rank]
            origin += block_positions[block + 1, BYTE] - block_positions[block, BYTE]
            rank += 1
            origin += blocks[rank] > block + 1
        first = rank * TEXT_BLOCK + starts[count] % TEXT_BLOCK
        origins[count], lefts[count], firsts[count] = origin, edges[2 * first], first
        size += edges[2 * (first + ends[count] - starts[count]) - 1] - lefts[count] + 2 * reach + 3
        count += 1

    positions = count_positions(data, origins[:count], lefts[:count])
    places, pieces, size = np.empty((5, count), np.int64), np.empty(size, np.uint8), 0
    for window in range(count):
        position, run = positions[window], runs[window]
        for column in range(len(position)):
            position[column] += block_positions[starts[window] // TEXT_BLOCK, column]
            position[column] -= run_positions[run, column]
        first = firsts[window]
        following = first + ends[window] - starts[window]
        left, right = lefts[window], edges[2 * following - 1]
        opening = left - position[BYTE]  # of the run
        if context:
            earlier = edges[2 * (first - context)] if starts[window] >= context else 0
            size, _ = _copy(data, max(earlier, opening, left - reach), left, pieces, size)
        size, characters = _copy(data, left, right, pieces, size)
        if context:
            length = run_positions[run + 1, BYTE] - run_positions[run, BYTE]
            last = ends[window] + context >= run_starts[-1]
            later = len(data) if last else edges[2 * (following + context)]
            size, _ = _copy(
                data, right, min(later, opening + length - 1, right + reach), pieces, size
            )
        places[0, window] = starts[window] - run_starts[run]
        places[1, window], places[2, window] = position[CHARACTER], position[CHARACTER] + characters
        places[3, window], places[4, window] = position[LINE] + 1, position[PAGE] + 1
    return places, pieces[: size - 1]


@inlined
def _copy(data: Bytes, start: int, end: int, pieces: Bytes, size: int) -> tuple[int, int]:
    """Append the whole characters in [start, end). Returns the new size, and how many they were."""
    while start < end and data[start] & 0xC0 == 0x80:
        start += 1
    while start < end < len(data) and data[end] & 0xC0 == 0x80:
        end -= 1
    characters = 0
    for offset in range(end - start):
        byte = data[np.uint64(start + offset)]
        pieces[np.uint64(size + offset)] = byte
        characters += byte & 0xC0 != 0x80
    pieces[size + end - start] = END_OF_PIECE
    return size + end - start + 1, characters
