"""Cuts a file into the parts that `add` takes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from fuzzy_core.queries import Upload

_PART_BYTES = 1 << 20


def in_parts(upload: Upload, file: IO[bytes]) -> Iterator[Upload]:
    """Read a file and yield it as uploads of up to 1 MiB, all but the last marked `more`."""
    data = file.read(_PART_BYTES)
    while following := file.read(_PART_BYTES):
        yield replace(upload, data=data, more=True)
        data = following
    yield replace(upload, data=data)
