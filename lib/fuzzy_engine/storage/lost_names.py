"""Finds the source that a stored file stood for, when only the digest in its name is left."""

from dataclasses import dataclass

from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.storage import locations


@dataclass(frozen=True)
class FindSources:
    """A job that lists a segment's sources whose digests are among `digests`."""

    place: SegmentPlace
    digests: frozenset[str]

    @property
    def size(self) -> int:
        return self.place.size

    def __call__(self) -> list[str]:
        from fuzzy_engine.storage.opening import open_checked

        sources = open_checked(self.place).sources
        return [source for source in sources if locations.digest(source) in self.digests]
