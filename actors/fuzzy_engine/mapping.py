"""Files in memory, parts of which can also be read without their staying there."""

import mmap
import os
import weakref
from collections.abc import Callable
from typing import IO, Self

from fuzzy_engine.arrays import Bytes, view_bytes


class Mapping(mmap.mmap):
    descriptor: int
    offset: int

    @classmethod
    def of(cls, file: IO[bytes], offset: int, size: int) -> Self:
        mapping = cls(file.fileno(), size, offset=offset, access=mmap.ACCESS_READ)
        mapping.descriptor, mapping.offset = os.dup(file.fileno()), offset
        weakref.finalize(mapping, os.close, mapping.descriptor)
        return mapping


def reader_of(array: Bytes) -> Callable[[int, int], bytes]:
    """Gives its bytes from a start to an end. Through a mapping, each read would keep 64 kB."""
    mapping = getattr(array.base, "obj", array.base)
    if not isinstance(mapping, Mapping):
        return lambda start, end: array[start:end].tobytes()
    origin = mapping.offset + array.ctypes.data - view_bytes(memoryview(mapping)).ctypes.data
    return lambda start, end: os.pread(mapping.descriptor, end - start, origin + start)
