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

# What `restore_text` looks things up in: the vocabulary's spellings; their offsets; the shapes,
# with a space before each; the offsets of each shape's space and form, and then the total length;
# each block's offset in the stream; and each block's position in the text.
Tables = tuple[Bytes, Integers, Bytes, Integers, Integers, Integers]
# The stream; the descriptor of an open file that holds it, or -1; and its offset in that file.
Stream = tuple[Bytes, int, int]


@inlined
def _upper(byte: int) -> int:
    """Turn a lower-case ASCII letter into upper case, and leave any other byte as it is."""
    return byte - 32 * (97 <= byte <= 122)


@kernel
def find_forms(originals: Bytes, starts: Integers, cleaned: Bytes, others: Integers) -> Bytes:
    """Say how each original spelling follows from its cleaned one, such as by adding a capital.

    The two vocabularies have the same words in the same order, at the offsets `starts` and
    `others`. Returns `PLAIN`, `CAPITAL`, `CAPITALS` or `LITERAL` for each word.
    """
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
    """Write out each word's shape: the gap before it, its form, and the word itself if `LITERAL`.

    `edges` has each word's start and end in `text`, in bytes, and the first gap starts at `at`.
    Returns the shapes' bytes, and each shape's start and end in them.
    """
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
    """Encode each word's shape number into `stream`, seven bits to a byte.

    Returns the byte offset of each block of `TEXT_BLOCK` words, and then the stream's length.
    """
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
    """Copy `source[start:end]` to `text` at offset `size`, and return the new size.

    It may write up to 32 bytes past the end, which saves a branch that no processor could predict.
    """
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
    """Rebuild the original text, from the start of `block` up to word position `end`.

    Returns it as UTF-8, and each word's start and end in it, in bytes. Raises `OSError` if the
    stream's file cannot be read.
    """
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
