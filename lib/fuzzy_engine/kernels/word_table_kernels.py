"""Builds and reads a segment's word table, which says where each rare word is.

The table has a row for each word of the vocabulary, placed by the word's hash. A rare word's row
points to a list of 16-bit *block* numbers, one for each use of the word, in ascending order.
"""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Ids, Integers
from fuzzy_engine.kernels.chunk_kernels import SIZES, WORD_TABLE, read_numbers
from fuzzy_engine.kernels.intrinsics import inlined, kernel

# A row's columns: the low half of the word's hash, its id, its number of uses, and the start of its
# list. An empty row has `ABSENT` for its id, and a common word has it for its list.
TAG, ID, USES, LIST = range(4)
ABSENT = 0xFFFFFFFF
_COLUMNS, _ROWS_AT_ONCE = 4, 16
# A word is listed if it is rarer than one in this many, or has at most that many uses.
_RARITY, _FEW_USES = 6_000, 256


@inlined
def block_bits(words: int) -> int:
    """How many bits a word's place loses to become its block: 8, or more in a huge segment."""
    bits = 8
    while words >> bits > 0xFFFF:
        bits += 1
    return bits


@inlined
def _home(word_hash: int, rows: int) -> int:
    """The row at which the search for a word starts."""
    return int((word_hash >> 33 & 0x7FFFFFFF) * rows >> 31)


@kernel
def build_word_table(
    word_ids: Ids, word_hashes: Integers, uses: Integers
) -> tuple[Ids, NDArray[np.uint16]]:
    """The table, row after row, and the lists of blocks. `uses` counts each id in `word_ids`."""
    rows, most = len(uses) + len(uses) // 5 + 1, max(len(word_ids) // _RARITY, _FEW_USES)
    table = np.full(rows * _COLUMNS, ABSENT, np.uint32)
    # Common words all write to one spare place, which saves a branch that cannot be predicted.
    cursors, steps, size = np.empty(len(uses), np.uint32), np.empty(len(uses), np.uint8), 1
    for word in range(len(uses)):
        row = _home(word_hashes[word], rows)
        while table[row * _COLUMNS + ID] != ABSENT:
            row = (row + 1) % rows
        at, listed = row * _COLUMNS, uses[word] <= most
        table[at + TAG], table[at + ID] = word_hashes[word] & 0xFFFFFFFF, word
        table[at + USES], table[at + LIST] = uses[word], size if listed else ABSENT
        cursors[word], steps[word] = size * listed, listed
        size += uses[word] * listed
    blocks, bits = np.empty(size, np.uint16), block_bits(len(word_ids))
    for place in range(len(word_ids)):
        word = word_ids[place]
        blocks[cursors[word]] = place >> bits
        cursors[word] += steps[word]
    blocks[0] = 0
    return table, blocks


@kernel
def look_up_words(handle: Integers, hashes: Integers) -> Integers:
    """For each word's hash, its row of the table. A word that is absent has the id -1."""
    rows = handle[SIZES + WORD_TABLE] // (4 * _COLUMNS)
    found = np.zeros((len(hashes), _COLUMNS), np.int64)
    for word in range(len(hashes)):
        row, tag, done = _home(hashes[word], rows), hashes[word] & 0xFFFFFFFF, False
        while not done:
            end = min(row + _ROWS_AT_ONCE, rows)
            part = read_numbers(handle, WORD_TABLE, row * _COLUMNS, end * _COLUMNS)
            for at in range(0, len(part), _COLUMNS):
                if part[at + ID] == ABSENT:
                    found[word, ID], done = -1, True
                    break
                if part[at + TAG] == tag:
                    for column in range(_COLUMNS):
                        found[word, column] = part[at + column]
                    done = True
                    break
            row = end % rows
    return found
