"""Gives a local file for a path or a bucket's object, copying the object where necessary."""

import io
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from fuzzy_documents.bucket import Address, Location


def temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fuzzygrid-")


def fetch(location: Location, folder: str, etag: str = "") -> Path:
    """Give a local path for `location`: the file itself, or a copy downloaded into `folder`."""
    if isinstance(location, Path):
        return location
    path = Path(folder, secrets.token_hex(8))
    with path.open("xb") as file:
        location.download(file, etag=etag)
    return path


@contextmanager
def reading(location: Location) -> Iterator[Path]:
    if isinstance(location, Path):
        yield location
        return
    with temporary_folder() as folder:
        yield fetch(location, folder)


@contextmanager
def writing(location: Location) -> Iterator[Path]:
    """Give a local path at which to create the file for `location`.

    For a bucket, the file is uploaded when the block ends, unless it raises.
    """
    if isinstance(location, Path):
        yield location
        return
    with temporary_folder() as folder:
        yield (path := Path(folder, location.name))
        location.upload(path)


def open_for_seeking(location: Location) -> BinaryIO:
    """Open a file or an object so that small parts can be read without fetching all of it."""
    return location.open("rb") if isinstance(location, Path) else cast(BinaryIO, _Ranges(location))


class _Ranges(io.IOBase):
    def __init__(self, address: Address) -> None:
        self._address, self._size, self._at = address, address.find().size, 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        start = self._at
        self._at = self._size if size < 0 else min(start + size, self._size)
        return self._address.read((start, self._at))[0] if start < self._at else b""
