"""Files in memory, parts of which can also be read without their staying there."""

import mmap
import os
import weakref
from typing import IO, Self


class Mapping(mmap.mmap):
    descriptor: int
    offset: int

    @classmethod
    def of(cls, file: IO[bytes], offset: int, size: int) -> Self:
        mapping = cls(file.fileno(), size, offset=offset, access=mmap.ACCESS_READ)
        mapping.descriptor, mapping.offset = os.dup(file.fileno()), offset
        weakref.finalize(mapping, os.close, mapping.descriptor)
        return mapping


def file_of(data: bytes | memoryview, offset: int) -> tuple[int, int]:
    """The descriptor of the file that `data` is mapped from, or -1; and where `offset` is in it.

    Through the mapping, each small read would keep 64 kB in memory.
    """
    mapping = getattr(data, "obj", None)
    return (
        (mapping.descriptor, mapping.offset + offset) if isinstance(mapping, Mapping) else (-1, 0)
    )
