"""Lays a segment's arrays out as bytes, and gives them back only once they have been checked.

    the header's length | the header, as JSON | each array | a checksum for each chunk of the arrays

The header and every array are padded to whole chunks. Opening a segment reads only its header.
"""

import json
import mmap
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzy_core.arrays import Bytes, Integers, view_bytes
from fuzzy_engine.kernels import chunk_kernels
from fuzzy_engine.kernels.chunk_kernels import CHUNK_BYTES, READ_IN_PARTS
from fuzzy_engine.mapping import file_of

_LENGTH_BYTES = 8


def serialize(arrays: Mapping[str, NDArray[Any]]) -> Iterator[bytes | memoryview]:
    """The bytes of a segment, in parts. The first is its header, which identifies it."""
    parts, checksums, chunks = list[Bytes](), list[NDArray[np.uint32]](), 0
    for array in arrays.values():
        data = view_bytes(array.reshape(-1).view(np.uint8).data.toreadonly())
        whole = len(data) - len(data) % CHUNK_BYTES
        for part in (data[:whole], view_bytes(_padded(data[whole:].tobytes()))):
            parts.append(part)
            checksums.append(chunk_kernels.checksums_of(part, chunks))
            chunks += len(checksums[-1])
    table = np.concatenate(checksums).tobytes()
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps({"arrays": layout, "content": xxhash.xxh3_64_hexdigest(table)}).encode()
    yield _padded(len(header).to_bytes(_LENGTH_BYTES, "little") + header)
    yield from (part.data for part in parts)
    yield table


def header_of(data: bytes | memoryview) -> bytes:
    """The first part that `serialize` gave. If `data` is damaged, it is some other bytes."""
    length = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
    return bytes(data[: min(length + -length % CHUNK_BYTES, 1 << 16)])


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % CHUNK_BYTES)


class SavedArrays:
    """Read-only views of a segment's bytes. Its header must have been checked already.

    A check that fails raises `DamagedChunkError`, with this object's `id`.
    """

    def __init__(self, data: bytes | memoryview, *, trusted: bool) -> None:
        header, self.size = header_of(data), len(data)
        self._body = view_bytes(data)[len(header) :]
        self._views: dict[str, NDArray[Any]] = {}
        self._offsets: dict[str, int] = {}
        size = 0
        for name, (dtype, shape) in json.loads(header[_LENGTH_BYTES:].rstrip(b"\0"))[
            "arrays"
        ].items():
            self._offsets[name] = size
            self._views[name] = np.ndarray(shape, dtype, data, len(header) + size)
            size += self._views[name].nbytes + -self._views[name].nbytes % CHUNK_BYTES
        self._unchecked = set() if trusted else set(self._views)
        self._checked_flags = np.full(len(READ_IN_PARTS), trusted, np.uint8)
        self._mapping: Any = getattr(data, "obj", None)
        address = self._body.ctypes.data
        self._descriptor, self._file_offset = file_of(data, len(header))
        self.handle = np.array(
            [
                *(address, self._descriptor, self._file_offset, address + size),
                *(self._checked_flags.ctypes.data, id(self)),
                *(self._offsets[name] for name in READ_IN_PARTS),
                *(self._views[name].nbytes for name in READ_IN_PARTS),
            ],
            np.int64,
        )

    def whole(self, name: str) -> NDArray[Any]:
        """An array, all of which is checked the first time."""
        if name in self._unchecked:
            offset = self._offsets[name]
            chunk_kernels.check_bytes(self.handle, offset, offset + self._views[name].nbytes)
            if name in READ_IN_PARTS:
                self._checked_flags[READ_IN_PARTS.index(name)] = True
            self._unchecked.discard(name)
        return self._views[name]

    def in_parts(self, name: str, starts: Integers, ends: Integers) -> NDArray[Any]:
        """An array of `READ_IN_PARTS`, of which only the items in these ranges may be read."""
        view = self._views[name]
        if name in self._unchecked:
            array, size = READ_IN_PARTS.index(name), view.itemsize
            chunk_kernels.check_parts(self.handle, array, starts * size, ends * size)
        return view

    def page_out(self, name: str) -> None:
        """Unmap an array's pages, and have look-ups read it by system calls again."""
        if self._descriptor >= 0:
            if name in READ_IN_PARTS:
                self._checked_flags[READ_IN_PARTS.index(name)] = False
            start = self.size - len(self._body) + self._offsets[name]
            end, start = start + self._views[name].nbytes, start - start % mmap.PAGESIZE
            self._mapping.madvise(mmap.MADV_DONTNEED, start, end - start)

    def is_checked(self, name: str) -> bool:
        return name not in self._unchecked

    def file_of(self, name: str) -> tuple[int, int]:
        """The open file that holds an array, or -1 if it is in memory, and its offset there."""
        return self._descriptor, self._file_offset + self._offsets[name]

    def check_all(self) -> None:
        for name in self._views:
            self.whole(name)
