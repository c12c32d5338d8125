"""A pack that this process uses, and how much of it is current."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import BinaryIO, NamedTuple

from fuzzy_core.results import Notice, Skipped
from fuzzy_documents.bucket import Location
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.storage import packs


class Pack:
    """A saved pack, which no process deletes from a folder while this holds it."""

    def __init__(self, path: Location, file: BinaryIO) -> None:
        """Read the pack's table of contents from `file`, which stays open until `release`."""
        self.path = path
        self._file = file
        try:
            self.contents = packs.read_contents(self._file)
        except BaseException:
            self._file.close()
            raise
        self.places = [SegmentPlace(str(path), *entry) for entry in self.contents.segments]

    def release(self) -> None:
        self._file.close()


class LivePack(NamedTuple):
    pack: Pack
    stale: frozenset[str]  # origins that have changed or gone since
    records: Mapping[str, frozenset[str]]  # by origin, those overridden since

    def hidden(self) -> frozenset[str]:
        return self.stale.union(*self.records.values()) if self.records else self.stale

    def skipped(self) -> Iterator[Skipped]:
        for origin, entries in self.pack.contents.skipped.items():
            if origin not in self.stale:
                yield from map(Skipped._make, entries)
        for source in chain.from_iterable(self.records.values()):
            yield Skipped(source, packs.OVERRIDDEN)

    def notices(self) -> Iterator[Notice]:
        notices = self.pack.contents.notices
        return (Notice(*notices[origin]) for origin in notices.keys() - self.stale)

    def size(self) -> int:
        """About how many characters are current."""
        contents = self.pack.contents
        return (
            contents.characters * (len(contents.stamps) - len(self.stale)) // len(contents.stamps)
        )
