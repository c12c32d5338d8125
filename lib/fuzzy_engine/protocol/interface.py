"""The interface through which a coordinator uses its shards, whether on Ray or in threads."""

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
    """The process that was running a job died."""

    def __init__(self) -> None:
        super().__init__("an indexing process died; it may have run out of memory")


class ShardDownError(UnavailableError):
    """No replica of a shard can answer, so a search would miss its documents."""

    def __init__(self, shard: int, state: str) -> None:
        super().__init__(f"shard {shard} is {state}, so the answer would be incomplete")


class Reply(Protocol[T_co]):
    """A shard's answer to a request, which may not have arrived yet."""

    def wait(self, deadline: Deadline) -> T_co:
        """Wait for the answer and return it. Raises `ShardDownError` if the shard is down."""

    def cancel(self) -> None: ...


class Readers(Protocol):
    """What a caller needs to query the shards and run jobs, without changing what they hold."""

    count: int
    # How many jobs can run at once.
    workers: int

    def send(self, shard: int, request: Within[T]) -> Reply[list[T]]: ...

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        """Run jobs in parallel. Results come as they finish; an error cancels the rest."""

    def status(self) -> list[ShardStatus]: ...

    def close(self) -> None: ...


class Shards(Readers, Protocol):
    """Adds to `Readers` the means to tell each shard which segments to hold."""

    # Whether they run on this machine, and so can use its temporary folder.
    shared_disk: bool

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        """Make shard i hold exactly the segments `places[i]`, and return those that are damaged."""
