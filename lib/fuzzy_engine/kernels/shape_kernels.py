"""Stores original text as what it adds to the word ids, and restores it.

A word's *shape* is the gap before it and a byte for its form: its cleaned spelling as it is, with
a capital, or all in capitals; or else `LITERAL` and the word itself. The text ends with a shape
that has no word. Shapes are numbered commonest first, and the *stream* has each word's number,
seven bits to a byte. Most take one.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel, load_bits, read_file, store_bits
from fuzzy_engine.kernels.text_kernels import BYTE, SPACE
from fuzzy_engine.kernels.word_ids import WordIds

# No UTF-8 holds these bytes. The first stands for a space while shapes are numbered as words.
BLANK, PLAIN, CAPITAL, CAPITALS, LITERAL = range(0xF8, 0xFD)
# Text can be restored from the start of any block of this many words.
TEXT_BLOCK = 256
_AT_ONCE = 32  # bytes

# The vocabulary and its starts; the shapes, each after a space; the offsets of each one's space
# and form, in turn, and then their length; and by block, its start in the stream and its position.
Tables = tuple[Bytes, Integers, Bytes, Integers, Integers, Integers]
# The stream and, unless the descriptor is -1, an open file that has it at an offset.
Stream = tuple[Bytes, int, int]


@inlined
def _upper(byte: int) -> int:
    return byte - 32 * (97 <= byte <= 122)


@kernel
def find_forms(originals: Bytes, starts: Integers, cleaned: Bytes, others: Integers) -> Bytes:
    """For each word of two vocabularies, how the cleaned one gives the original."""
    forms = np.empty(len(starts) - 1, np.uint8)
    for word in range(len(forms)):
        size = starts[word + 1] - starts[word]
        plain = capital = capitals = size == others[word + 1] - others[word]
        for at in range(1, size * plain):
            wanted, byte = originals[starts[word] + at], cleaned[others[word] + at]
            plain &= wanted == byte
            capital &= wanted == (_upper(byte) if at == 1 else byte)
            capitals &= wanted == _upper(byte)
        forms[word] = PLAIN if plain else CAPITAL if capital else CAPITALS if capitals else LITERAL
    return forms


@kernel
def spell_shapes(text: Bytes, at: int, edges: Integers, forms: Bytes) -> tuple[Bytes, Integers]:
    """The shapes of the words between `edges`, whose first gap starts `at`; and their edges."""
    shapes, own = np.empty(edges[-1] - at + len(forms), np.uint8), np.empty(len(edges), np.int64)
    size = 0
    for word in range(len(forms)):
        own[2 * word] = size
        while at < edges[2 * word]:
            byte = text[np.uint64(at)]
            shapes[np.uint64(size)] = BLANK if byte == SPACE else byte
            at, size = at + 1, size + 1
        shapes[np.uint64(size)] = forms[word]
        size += 1
        while forms[word] == LITERAL and at < edges[2 * word + 1]:
            shapes[np.uint64(size)] = text[np.uint64(at)]
            at, size = at + 1, size + 1
        at, own[2 * word + 1] = edges[2 * word + 1], size
    return shapes, own


@kernel
def write_stream(shape_ids: Ids, stream: Bytes) -> Integers:
    """Gives the start of each block in it, and one past the last."""
    starts, size = np.empty((len(shape_ids) - 1) // TEXT_BLOCK + 2, np.int64), 0
    for word in range(len(shape_ids)):
        if word % TEXT_BLOCK == 0:
            starts[word // TEXT_BLOCK] = size
        rest = np.int64(shape_ids[word])
        while rest > 0x7F:
            stream[size] = rest & 0x7F | 0x80
            rest, size = rest >> 7, size + 1
        stream[np.uint64(size)] = rest
        size += 1
    starts[-1] = size
    return starts


@inlined
def _append(source: Bytes, start: int, end: int, text: Bytes, size: int) -> int:
    """It may write past the end, which saves a branch that no processor could predict."""
    if end - start <= _AT_ONCE <= len(source) - start:
        store_bits(text, size, load_bits(source, start))
    else:
        for offset in range(end - start):
            text[np.uint64(size + offset)] = source[np.uint64(start + offset)]
    return size + end - start


@kernel
def restore_text(
    word_ids: WordIds, tables: Tables, stream: Stream, block: int, end: int
) -> tuple[Bytes, Integers]:
    """The text from the start of `block` to the end of the word before `end`; its words' edges."""
    spellings, spelling_starts, shapes, shape_edges, block_starts, block_positions = tables
    first, following = block * TEXT_BLOCK, (end - 1) // TEXT_BLOCK + 1
    whole, descriptor, origin = stream
    numbers = np.empty(block_starts[following] - block_starts[block], np.uint8)
    if descriptor < 0:
        for at in range(len(numbers)):
            numbers[at] = whole[np.uint64(block_starts[block] + at)]
    elif not read_file(descriptor, origin + block_starts[block], numbers):
        raise OSError("the saved index could not be read")
    size = block_positions[following, BYTE] - block_positions[block, BYTE]
    text, edges = np.empty(size + _AT_ONCE, np.uint8), np.empty(2 * (end - first), np.int64)
    at = size = 0
    for index in range(end - first):
        shape = byte = np.int64(numbers[np.uint64(at)])
        at, bits = at + 1, 7
        while byte > 0x7F:
            byte = np.int64(numbers[np.uint64(at)])
            shape += byte - 1 << bits  # less the flag of the byte before
            at, bits = at + 1, bits + 7
        mark = shape_edges[np.uint64(2 * shape + 1)]
        left = _append(shapes, shape_edges[np.uint64(2 * shape)] + 1, mark, text, size)
        form = shapes[np.uint64(mark)]
        if form == LITERAL:
            size = _append(shapes, mark + 1, shape_edges[np.uint64(2 * shape + 2)], text, left)
        else:
            word = word_ids[first + index]
            start = spelling_starts[np.uint64(word)] + 1
            size = _append(spellings, start, spelling_starts[np.uint64(word + 1)], text, left)
            # The spelling of a capitalised word starts with a letter of ASCII.
            text[np.uint64(left)] = spellings[np.uint64(start)] - 32 * (form == CAPITAL)
            for place in range(left, size if form == CAPITALS else left):
                text[np.uint64(place)] = _upper(text[np.uint64(place)])
        edges[2 * index], edges[2 * index + 1] = left, size
    return text[:size], edges
