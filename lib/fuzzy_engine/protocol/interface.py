"""The one interface through which a coordinator knows its shards."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import UnavailableError
from fuzzy_core.results import ShardStatus
from fuzzy_engine.protocol.jobs import Job
from fuzzy_engine.protocol.messages import SegmentPlace, Within

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class WorkerDiedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("an indexing process died; it may have run out of memory")


class ShardDownError(UnavailableError):
    def __init__(self, shard: int, state: str) -> None:
        super().__init__(f"shard {shard} is {state}, so the answer would be incomplete")


class Reply(Protocol[T_co]):
    def wait(self, deadline: Deadline) -> T_co:
        """The answer, or a `ShardDownError`."""

    def cancel(self) -> None: ...


class Readers(Protocol):
    """The shards, to one who only asks them."""

    count: int
    # How many jobs can run at once.
    workers: int

    def send(self, shard: int, request: Within[T]) -> Reply[list[T]]: ...

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        """Run jobs in parallel. Results come as they finish; an error cancels the rest."""

    def status(self) -> list[ShardStatus]: ...

    def close(self) -> None: ...


class Shards(Readers, Protocol):
    """The shards, to the one who loads them."""

    # Whether they run on this machine, and so can use its temporary folder.
    shared_disk: bool

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        """Have shard i hold just `places[i]`, and return the segments that proved damaged."""
