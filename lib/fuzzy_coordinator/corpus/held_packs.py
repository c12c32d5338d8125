"""Describes a pack that this process has open, and which of its documents are still current."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import BinaryIO, NamedTuple

from fuzzy_core.results import Notice, Skipped
from fuzzy_documents.bucket import Location
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.storage import packs


class Pack:
    """An open pack file. In a folder it is locked, so no other process deletes it."""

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
    """A pack that is in use, with the names in it that are no longer current."""

    pack: Pack
    stale: frozenset[str]  # files that have changed or gone since the pack was built
    records: Mapping[str, frozenset[str]]  # by file, the records replaced or removed since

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
        """Estimate how many characters of the pack's text are still current."""
        contents = self.pack.contents
        return (
            contents.characters * (len(contents.stamps) - len(self.stale)) // len(contents.stamps)
        )
