"""What a coordinator asks of a shard, and what comes back.

Every request names its segments, so any replica can answer it and none keeps state for a caller.
Nothing here imports Numba, which the coordinator does not need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from fuzzy_protos.queries import Query
from fuzzy_protos.results import MatchBatch

Answer = TypeVar("Answer")


class SegmentPlace(NamedTuple):
    """Where a segment is saved."""

    path: str
    offset: int
    size: int
    checksum: int


class SegmentView(NamedTuple):
    """A segment less the documents of some origins."""

    place: SegmentPlace
    hidden: frozenset[str] = frozenset()


class Cursor(NamedTuple):
    source: str = ""
    word: int = 0


class Page(NamedTuple):
    """Every match before `resume`, which lies in a live document or is None at the end."""

    batch: MatchBatch
    resume: Cursor | None


class Request(Generic[Answer]):
    pass


@dataclass(frozen=True)
class Hold(Request[list[SegmentPlace]]):
    """Load these segments and drop all others. Answers with those that are damaged or gone."""

    places: frozenset[SegmentPlace]


@dataclass(frozen=True)
class Count(Request[tuple[int, int]]):
    """How many documents and words there are."""

    views: tuple[SegmentView, ...]


@dataclass(frozen=True)
class Search(Request[Page]):
    """The next page of matches. `words` are the query's phrase, cleaned."""

    views: tuple[SegmentView, ...]
    query: Query
    words: list[str]
    cursor: Cursor


@dataclass(frozen=True)
class FindRecords(Request[list[str]]):
    """Which of `sources` name a record."""

    views: tuple[SegmentView, ...]
    sources: Sequence[str]
