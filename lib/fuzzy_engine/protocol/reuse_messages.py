"""What `reuse` asks of a shard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fuzzy_engine.protocol.messages import Request

# A copy with one word in five misquoted is worth more than this share of its length.
_CLOSE = 0.6


class Shared(NamedTuple):
    """Half-open spans in words: of the text, and of a source."""

    source: str
    run: int  # the first word of the source's run
    start: int
    end: int
    source_start: int
    source_end: int
    worth: float  # as a number of words that are the same

    @property
    def reworded(self) -> bool:
        return self.worth < _CLOSE * (self.end - self.start)

    @property
    def closeness(self) -> tuple[float, int]:
        """Greater for the closer copy. Joined pieces may be worth as much as an exact copy is."""
        return self.worth, -abs(self.source_end - self.source_start - self.end + self.start)


class Contender(Shared):
    """A piece that was found only from an exact copy, the longest that its segment has there.

    Which copies those are depends on how documents are dealt, so it counts only if none is closer.
    """

    __slots__ = ()


@dataclass(frozen=True)
class FindShared(Request[list[Shared]]):
    """Pieces that may join to be worth `least`, among a text's cleaned `words` from `offset` on."""

    words: Sequence[str]
    edges: Sequence[int]  # of the runs in `words`, from 0 to their number
    weights: Sequence[float]  # what it tells to find each word; empty to follow no rewording
    offset: int
    least: int
    room: int = 1 << 17  # past this, a reply grows by at most two for each word and segment
