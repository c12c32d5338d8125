"""Files in memory, parts of which can also be read without their staying there."""

import mmap
import os
import weakref
from typing import IO, Self

from fuzzy_core.arrays import Bytes, view_bytes


class Mapping(mmap.mmap):
    descriptor: int
    offset: int

    @classmethod
    def of(cls, file: IO[bytes], offset: int, size: int) -> Self:
        mapping = cls(file.fileno(), size, offset=offset, access=mmap.ACCESS_READ)
        mapping.descriptor, mapping.offset = os.dup(file.fileno()), offset
        weakref.finalize(mapping, os.close, mapping.descriptor)
        return mapping


def file_of(array: Bytes) -> tuple[int, int]:
    """The descriptor of the file that it is mapped from, or -1, and its offset there.

    Through the mapping, each small read would keep 64 kB in memory.
    """
    mapping = getattr(array.base, "obj", array.base)
    if not isinstance(mapping, Mapping):
        return -1, 0
    start = view_bytes(memoryview(mapping)).ctypes.data
    return mapping.descriptor, mapping.offset + array.ctypes.data - start
