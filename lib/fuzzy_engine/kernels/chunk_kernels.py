"""Reads parts of a saved segment, and tests each chunk against its checksum first.

Kernels trust every index that they find in an array, so nothing unchecked may reach them. A part
is read with a system call, not through the mapping, so that it does not stay in this process.

A *handle* is a row of integers that tells a kernel where a segment is. It holds addresses, so
whoever passes one must keep the segment alive during the call.
"""

from typing import Any

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import bytes_at, inlined, kernel, load_eight, read_file
from fuzzy_engine.kernels.word_ids import COMMON, PAGE_WORDS

CHUNK_BYTES = 1 << 10

# The arrays that kernels read a part at a time, in the order in which a handle lists them.
READ_IN_PARTS = (
    "word_codes",
    "rare_ids",
    "rare_starts",
    "shape_stream",
    "seed_starts",
    "seed_places",
    "word_table",
    "word_blocks",
)
_ARRAYS = len(READ_IN_PARTS)
# As NumPy's integers, since Numba would compile a kernel again for each of Python's.
_NUMBERS: Any = np.arange(_ARRAYS)
CODES, RARE_IDS, RARE_STARTS, _, SEED_STARTS, SEED_PLACES, WORD_TABLE, WORD_BLOCKS = _NUMBERS

# A handle's columns: the segment's address; its open file, or -1, and its offset there; the address
# of its checksums, and of a flag for each array that has been checked whole; a number that names it
# in an error; and each array's offset, then each one's size, in bytes.
ADDRESS, DESCRIPTOR, FILE_OFFSET, CHECKSUMS, CHECKED, IDENTITY, OFFSETS = range(7)
SIZES = OFFSETS + _ARRAYS
HANDLE_COLUMNS = SIZES + _ARRAYS

_CHECKED_AT_ONCE = 1 << 18  # bytes, which stay in the processor's cache
_FACTOR = 0x2545F4914F6CDD1D


class DamagedChunkError(Exception):
    """A chunk could not be read, or fails its checksum. The argument is the handle's `IDENTITY`."""


@inlined
def _stir(state: np.uint64, value: int | np.uint64) -> np.uint64:
    """Mix eight bytes into a state. Each step can be undone, so no single change is ever lost."""
    mixed = (state ^ np.uint64(value)) * np.uint64(_FACTOR)
    return mixed ^ mixed >> np.uint64(29)


@inlined
def _checksum(data: Bytes, start: int, number: int) -> int:
    """The checksum of the chunk at `start`. Its `number` counts, so a misplaced chunk fails."""
    a, b, c, d = np.uint64(number), np.uint64(1), np.uint64(2), np.uint64(3)
    for at in range(start, start + CHUNK_BYTES, 32):
        a, b = _stir(a, load_eight(data, at)), _stir(b, load_eight(data, at + 8))
        c, d = _stir(c, load_eight(data, at + 16)), _stir(d, load_eight(data, at + 24))
    whole = _stir(_stir(_stir(_stir(a, 0), b), c), d)
    return int(np.int64(whole >> np.uint64(32)))


@kernel
def checksums_of(data: Bytes, first: int) -> Ids:
    """A checksum for each chunk of `data`, whose first chunk has the number `first`."""
    checksums = np.empty(len(data) // CHUNK_BYTES, np.uint32)
    for index in range(len(checksums)):
        checksums[index] = _checksum(data, index * CHUNK_BYTES, first + index)
    return checksums


@kernel
def _read_checked(handle: Integers, start: int, end: int) -> Bytes:
    """The segment's bytes from `start` to `end`, once the chunks that hold them have passed."""
    first, last = start // CHUNK_BYTES, -(-end // CHUNK_BYTES)
    size, sound = (last - first) * CHUNK_BYTES, True
    if handle[DESCRIPTOR] < 0:
        data = bytes_at(handle[ADDRESS] + first * CHUNK_BYTES, size)
    else:
        data = np.empty(size, np.uint8)
        sound = read_file(handle[DESCRIPTOR], handle[FILE_OFFSET] + first * CHUNK_BYTES, data)
    checksums = bytes_at(handle[CHECKSUMS], 4 * last).view(np.uint32)
    for number in range(first, last):
        sound &= _checksum(data, (number - first) * CHUNK_BYTES, number) == checksums[number]
    if not sound:
        raise DamagedChunkError(handle[IDENTITY])
    return data[start - first * CHUNK_BYTES : end - first * CHUNK_BYTES]


@kernel
def check_bytes(handle: Integers, start: int, end: int) -> None:
    """Raise `DamagedChunkError` unless the segment is sound from `start` to `end`."""
    for at in range(start, end, _CHECKED_AT_ONCE):
        _read_checked(handle, at, min(at + _CHECKED_AT_ONCE, end))


@kernel
def read_bytes(handle: Integers, array: int, start: int, end: int) -> Bytes:
    """Bytes `start` to `end` of one of the arrays of `READ_IN_PARTS`. They must not be changed."""
    start, end = handle[OFFSETS + array] + start, handle[OFFSETS + array] + end
    if start == end or bytes_at(handle[CHECKED], _ARRAYS)[array]:
        return bytes_at(handle[ADDRESS] + start, end - start)
    return _read_checked(handle, start, end)


@kernel
def read_numbers(handle: Integers, array: int, start: int, end: int) -> Ids:
    """As `read_bytes`, for items `start` to `end` of an array of 32-bit numbers."""
    return read_bytes(handle, array, 4 * start, 4 * end).view(np.uint32)


@inlined
def count_words(handle: Integers) -> int:
    return int(handle[SIZES + CODES] // 2)


@kernel
def read_words(handle: Integers, start: int, end: int) -> Ids:
    """The ids of the segment's words from `start` to `end`, as `WordIds` would give them."""
    codes = read_bytes(handle, CODES, 2 * start, 2 * end).view(np.uint16)
    ids, page, rare = np.empty(end - start, np.uint32), -1, np.empty(0, np.uint32)
    for index in range(len(ids)):
        ids[index] = code = codes[index]
        if code >= COMMON:
            if page != (start + index) // PAGE_WORDS:
                page = (start + index) // PAGE_WORDS
                first = int(np.int64(read_numbers(handle, RARE_STARTS, page, page + 1)[0]))
                last = min(first + PAGE_WORDS, handle[SIZES + RARE_IDS] // 4)
                rare = read_numbers(handle, RARE_IDS, first, last)
            ids[index] = rare[code - COMMON]
    return ids


@kernel
def check_parts(handle: Integers, array: int, starts: Integers, ends: Integers) -> None:
    """Check these ranges of an array's bytes, so that they can be read through the mapping."""
    offset, size = handle[OFFSETS + array], handle[SIZES + array]
    for index in range(len(starts)):
        check_bytes(handle, offset + max(starts[index], 0), offset + min(ends[index], size))
