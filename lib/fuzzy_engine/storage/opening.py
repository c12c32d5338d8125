"""Opens the segments of packs, wherever those lie."""

import tempfile
import threading
from collections.abc import Sequence
from functools import lru_cache

import xxhash

from fuzzy_documents.bucket import Address, in_parallel, is_address, locate
from fuzzy_engine.kernels.chunk_kernels import DamagedChunkError
from fuzzy_engine.mapping import Mapping
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.saved_arrays import header_of
from fuzzy_engine.storage.packs import DamagedPackError

_COPIED_AT_ONCE = 1 << 20

_fetched: dict[SegmentPlace, Segment] = {}
_fetching = threading.Lock()


def open_segment(place: SegmentPlace, *, copy: bool = False, trusted: bool = False) -> Segment:
    """Map a segment, and check only its header. The rest is checked as it is read.

    With `copy`, and from a bucket, it is first copied to this machine's temporary folder.
    """
    if place.data:
        return Segment(place.data, trusted=True)
    try:
        data = memoryview(_map(place, copy))
    except (FileNotFoundError, ValueError) as error:
        raise DamagedPackError("part of the saved index is missing", place.path) from error
    if xxhash.xxh3_64_intdigest(header_of(data)) != place.checksum:
        raise DamagedPackError("part of the saved index is damaged", place.path)
    return Segment(data, trusted=trusted)


def open_checked(place: SegmentPlace, *, copy: bool = False) -> Segment:
    """As `open_segment`, for a caller that will read most of it: all is checked at once."""
    segment = open_segment(place, copy=copy)
    try:
        segment.saved.check_all()
    except DamagedChunkError:
        raise DamagedPackError("part of the saved index is damaged", place.path) from None
    return segment


def open_for_job(places: Sequence[SegmentPlace]) -> list[Segment]:
    """Open segments for one of a series of jobs, each of which reads a little of them all.

    A process checks each only once, and keeps those that it fetched for its last job.
    """
    with _fetching:
        remote = {place for place in places if is_address(place.path)}
        for place in _fetched.keys() - remote:
            del _fetched[place]
        new = list(remote - _fetched.keys())
        _fetched.update(zip(new, in_parallel(open_checked, new), strict=True))
        fetched = _fetched.copy()
    for place in places:
        if not (place.data or place in fetched):
            _check_once(place)
    return [fetched.get(place) or open_segment(place, trusted=True) for place in places]


@lru_cache(4_096)
def _check_once(place: SegmentPlace) -> None:
    open_checked(place)


def _map(place: SegmentPlace, copy: bool) -> Mapping:
    location, end = locate(place.path), place.offset + place.size
    if not (copy or isinstance(location, Address)):
        with location.open("rb") as file:
            return Mapping.of(file, place.offset, place.size)
    # The copy has no name, so it goes with its mapping, however the process ends.
    with tempfile.TemporaryFile() as local:
        if isinstance(location, Address):
            location.download(local, (place.offset, end))
        else:
            with location.open("rb") as file:
                file.seek(place.offset)
                for at in range(place.offset, end, _COPIED_AT_ONCE):
                    local.write(file.read(min(_COPIED_AT_ONCE, end - at)))
            local.flush()
        return Mapping.of(local, 0, place.size)
