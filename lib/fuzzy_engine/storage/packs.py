"""The saved format. A pack is one file: segments, then a table of what they were built from.

    segment ... | contents as JSON | its length | its checksum | format  (8 bytes each)

A pack appears whole, by a rename or a put, and never changes.
"""

import fcntl
import json
import mmap
import os
import struct
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

from fuzzy_core.analysis.analyzers import UNICODE_VERSION
from fuzzy_core.errors import StorageError
from fuzzy_documents.bucket import Address, in_parallel, is_address, locate
from fuzzy_documents.input_files import InputFile
from fuzzy_engine.mapping import Mapping
from fuzzy_engine.protocol.messages import SegmentPlace

OVERRIDDEN = "removed on request, or replaced by another source"
# Raise the number with any change to the layout, or to the text that a reader gives for a file.
FORMAT = b"fzpack11"
_TRAILER = struct.Struct("<QQ8s")
# A multiple of every platform's page size, as mapping needs.
_ALIGNMENT = 1 << 16

_fetched: dict[SegmentPlace, memoryview] = {}
_fetching = threading.Lock()


class DamagedPackError(StorageError):
    pass


@dataclass
class Contents:
    """What a pack holds. The dictionaries are keyed by origin."""

    unicode: str = UNICODE_VERSION
    segments: list[tuple[int, int, int]] = field(default_factory=list)  # offset, size, checksum
    stamps: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # source, reason
    notices: dict[str, tuple[str, str]] = field(default_factory=dict)  # source, text
    retry: list[str] = field(default_factory=list)  # skipped for a cause that may pass
    characters: int = 0
    overridden: dict[str, list[str]] = field(default_factory=dict)  # records that were left out

    def covers(self, file: InputFile) -> bool:
        """Whether the pack has every document that `file` now gives."""
        left_out = self.overridden.get(file.origin)
        return self.stamps.get(file.origin) == file.stamp and (
            not left_out or set(left_out).issubset(file.overridden)
        )

    def unwanted(self, file: InputFile) -> frozenset[str]:
        """The records of `file` that the pack holds, which have since been removed or replaced."""
        return frozenset(file.overridden).difference(self.overridden.get(file.origin, ()))


def write_segment(file: BinaryIO, parts: Iterable[bytes | memoryview]) -> tuple[int, int, int]:
    """Append a segment, and return its entry for `Contents.segments`."""
    offset = file.seek(-file.tell() % _ALIGNMENT, os.SEEK_CUR)
    checksum = xxhash.xxh3_64()
    for part in parts:
        checksum.update(part)
        file.write(part)
    return offset, file.tell() - offset, checksum.intdigest()


def write_contents(file: BinaryIO, contents: Contents) -> None:
    table = json.dumps(vars(contents), separators=(",", ":")).encode()
    file.write(table + _TRAILER.pack(len(table), xxhash.xxh3_64_intdigest(table), FORMAT))


def read_contents(file: BinaryIO, *, any_unicode: bool = False) -> Contents:
    end = file.seek(0, os.SEEK_END) - _TRAILER.size
    file.seek(max(end, 0))
    length, checksum, version = _TRAILER.unpack(file.read().rjust(_TRAILER.size))
    if version != FORMAT and version.startswith(FORMAT[:6]):
        raise DamagedPackError("is in another release's format")
    if version != FORMAT or length > end:
        raise DamagedPackError("is damaged")
    file.seek(end - length)
    table = file.read(length)
    if xxhash.xxh3_64_intdigest(table) != checksum:
        raise DamagedPackError("is damaged")
    contents = Contents(**json.loads(table))
    if contents.unicode != UNICODE_VERSION and not any_unicode:
        raise DamagedPackError("was built with other Unicode tables")
    return contents


def read_segment(place: SegmentPlace, *, copy: bool = False, check: bool = True) -> memoryview:
    """The segment's bytes, checked: kernels trust every index that they find there."""
    try:
        data = _load(place, copy)
    except (FileNotFoundError, ValueError) as error:
        raise DamagedPackError("part of the saved index is missing") from error
    if check and xxhash.xxh3_64_intdigest(data) != place.checksum:
        raise DamagedPackError("part of the saved index is damaged")
    return memoryview(data).toreadonly()


def _load(place: SegmentPlace, copy: bool) -> mmap.mmap:
    if isinstance(location := locate(place.path), Address):
        # The file has no name, so it goes with its mapping, however the process ends.
        with tempfile.TemporaryFile() as local:
            location.download(local, (place.offset, place.offset + place.size))
            return Mapping.of(local, 0, place.size)
    with location.open("rb") as file:
        if not copy:
            return Mapping.of(file, place.offset, place.size)
        data = mmap.mmap(-1, place.size, mmap.MAP_PRIVATE)  # aligned, unlike `bytes`
        file.seek(place.offset)
        file.readinto(data)
        return data


def map_segments(places: Sequence[SegmentPlace]) -> list[bytes | memoryview]:
    """For jobs, each of which reads a little of every segment.

    A process checks each only once, and keeps those that it fetched for its last job.
    """
    with _fetching:
        remote = {place for place in places if is_address(place.path)}
        for place in _fetched.keys() - remote:
            del _fetched[place]
        new = list(remote - _fetched.keys())
        _fetched.update(zip(new, in_parallel(read_segment, new), strict=True))
        fetched = _fetched.copy()
    return [place.data or fetched.get(place) or _map_segment(place) for place in places]


def _map_segment(place: SegmentPlace) -> memoryview:
    _check_segment(place)
    return read_segment(place, check=False)


@lru_cache(4_096)
def _check_segment(place: SegmentPlace) -> None:
    read_segment(place)


def page_out(mapped: Any, size: int) -> None:
    """Checking a segment brought it all into memory, but its last `size` bytes may go unread."""
    if (start := -((size - len(mapped)) // mmap.PAGESIZE) * mmap.PAGESIZE) < len(mapped):
        mapped.obj.madvise(mmap.MADV_DONTNEED, start)


def delete_unless_held(path: Path) -> bool:
    """Delete a pack, unless some process is using it. Returns whether it is gone."""
    try:
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
    except BlockingIOError:
        return False
    except FileNotFoundError:
        pass
    return True
