"""Compiled passes that turn windows into text: their cleaned words, excerpts and places.

Windows are half-open ranges of a segment's words, in order of their starts.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel, prefetch
from fuzzy_engine.kernels.shape_kernels import TEXT_BLOCK, Stream, Tables, restore_text
from fuzzy_engine.kernels.text_kernels import BYTE, CHARACTER, LINE, PAGE, count_positions
from fuzzy_engine.kernels.word_ids import WordIds

# No UTF-8 holds this byte, so it can follow each piece of any text.
END_OF_PIECE = 0xFF
# However long the words or the gaps between them, context stays short.
_CONTEXT_BYTES_PER_WORD = 40
# The most words restored at once, so that their text fits in the processor's cache.
_LONGEST_STRETCH = 4_096
_CODES_A_LINE = 32  # word codes in one line of the processor's cache


@kernel
def spell_windows(
    word_ids: WordIds,
    spellings: Bytes,
    spelling_starts: Integers,
    starts: Integers,
    ends: Integers,
    budget: int,
) -> tuple[Bytes, int]:
    """Join the cleaned words of each window into UTF-8 text, with a line feed before each window.

    Returns the text and the number of windows in it. It stops after the window that brings the text
    to `budget` bytes.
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
def cut_windows(
    word_ids: WordIds,
    tables: Tables,
    stream: Stream,
    run_starts: Integers,
    run_positions: Integers,
    runs: Integers,
    starts: Integers,
    ends: Integers,
    context: int,
    budget: int,
) -> tuple[Integers, Bytes]:
    """Cut each window's original text out of a segment, and say where in its run it stands.

    Returns an array of shape (windows, 5), counted from the start of the run: first word, start and
    end in characters, line and page. Also returns the UTF-8 pieces, with `END_OF_PIECE` between
    them: one for each window or, with `context` words, three (before, its own, and after). It stops
    after the window that brings the text to `budget` bytes.
    """
    _, _, _, _, block_starts, block_positions = tables
    reach = context * _CONTEXT_BYTES_PER_WORD
    places, pieces = np.empty((len(starts), 5), np.int64), np.empty(0, np.uint8)
    count = size = room = int(np.int64(0))  # a literal would compile each helper twice
    while count < len(starts) and size < budget:
        block, opening = max(starts[count] - context, 0) // TEXT_BLOCK, count
        following, end = _stretch(starts, ends, count, context)
        next_word = starts[min(following, len(starts) - 1)]
        _ask_for_block(word_ids, block_starts, block_positions, next_word)
        data, edges = restore_text(word_ids, tables, stream, block, min(end, len(word_ids) + 1))
        lefts = np.empty(following - opening, np.int64)
        for index in range(len(lefts)):
            lefts[index] = edges[2 * (starts[opening + index] - block * TEXT_BLOCK)]
        positions = count_positions(data, lefts)
        while count < following and size < budget:
            row, run = count - opening, runs[count]
            for column in range(positions.shape[1]):
                positions[row, column] += (
                    block_positions[block, column] - run_positions[run, column]
                )
            first, after = starts[count] - block * TEXT_BLOCK, ends[count] - block * TEXT_BLOCK
            left, right = edges[2 * first], edges[2 * after - 1]
            needed = size + right - left + 2 * reach + 3
            if needed > room:
                room = 2 * needed
                larger = np.empty(room, np.uint8)
                for at in range(size):
                    larger[at] = pieces[at]
                pieces = larger
            origin = left - positions[row, BYTE]  # of the run
            if context:
                earlier = edges[2 * (first - context)] if first >= context else 0
                size, _ = _copy(data, max(earlier, origin, left - reach), left, pieces, size)
            size, characters = _copy(data, left, right, pieces, size)
            if context:
                later = edges[min(2 * (after + context), len(edges) - 2)]
                closing = origin + run_positions[run + 1, BYTE] - run_positions[run, BYTE] - 1
                size, _ = _copy(data, right, min(later, closing, right + reach), pieces, size)
            places[count, 0] = starts[count] - run_starts[run]
            places[count, 1] = positions[row, CHARACTER]
            places[count, 2] = positions[row, CHARACTER] + characters
            places[count, 3], places[count, 4] = positions[row, LINE] + 1, positions[row, PAGE] + 1
            count += 1
    return places[:count], pieces[: size - 1]


@inlined
def _stretch(starts: Integers, ends: Integers, first: int, context: int) -> tuple[int, int]:
    """Group the window `first` with those just after it, so that their text is restored together.

    Returns the index after the group's last window, and the position after the last word it needs.
    """
    following, end = first + 1, ends[first] + context + 1
    while following < len(starts) and starts[following] - starts[first] < _LONGEST_STRETCH:
        if (starts[following] - context) // TEXT_BLOCK * TEXT_BLOCK > end + TEXT_BLOCK // 2:
            break
        following, end = following + 1, max(end, ends[following] + context + 1)
    return following, end


@inlined
def _ask_for_block(word_ids: WordIds, starts: Integers, positions: Integers, word: int) -> None:
    """Prefetch the data that will be needed to restore the text around position `word`."""
    block = word // TEXT_BLOCK
    prefetch(starts, block)
    prefetch(positions, block * positions.shape[1])
    prefetch(positions, (block + 1) * positions.shape[1])
    for place in range(block * TEXT_BLOCK, word + _CODES_A_LINE, _CODES_A_LINE):
        prefetch(word_ids.codes, place)


@inlined
def _copy(data: Bytes, start: int, end: int, pieces: Bytes, size: int) -> tuple[int, int]:
    """Append the whole UTF-8 characters of `data[start:end]` to `pieces`, which has `size` bytes.

    Returns the new size, and the number of characters appended.
    """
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
