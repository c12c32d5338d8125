"""Shards as threads of this process, for searching without a server."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from functools import cached_property
from queue import SimpleQueue
from typing import TYPE_CHECKING, Generic, TypeVar

from fuzzy_engine.local.worker import Worker
from fuzzy_engine.machine import usable_cores
from fuzzy_engine.protocol.jobs import Job
from fuzzy_engine.protocol.messages import Hold, Request, Result, SegmentPlace
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import ClosedError, DeadlineError
from fuzzy_protos.results import ReplicaStatus, ShardStatus

if TYPE_CHECKING:
    from fuzzy_engine.shard import Shard

T = TypeVar("T")

# With less to read than this, starting processes takes longer than it saves.
_WORTH_PROCESSES = 12 << 20


class _LocalReply(Generic[T]):
    def __init__(self, future: Future[T], left: threading.Event) -> None:
        self._future, self._left = future, left

    def wait(self, deadline: Deadline) -> T:
        try:
            return self._future.result(deadline.remaining())
        except TimeoutError:
            raise DeadlineError from None
        except CancelledError:  # it was still queued when the threads were shut down
            raise ClosedError from None

    def cancel(self) -> None:
        self._left.set()
        self._future.cancel()


class LocalShards:
    shared_disk = True

    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cores()
        self.workers = usable_cores()
        self._threads = ThreadPoolExecutor(self.workers, "shard")
        self._closed = False

    @cached_property
    def _shards(self) -> list["Shard"]:
        # Imported late, so that processes for a build can load Numba while this one does.
        from fuzzy_engine.shard import Shard

        return [Shard() for _ in range(self.count)]

    def send(self, shard: int, request: Request[Result]) -> _LocalReply[Result]:
        if self._closed:
            raise ClosedError
        left = threading.Event()
        future = self._threads.submit(self._shards[shard].answer, request, left.is_set)
        return _LocalReply(future, left)

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        replies = [self.send(shard, Hold(own)) for shard, own in enumerate(places)]
        return [place for reply in replies for place in reply.wait(Deadline())]

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        runners: SimpleQueue[Callable[[Job[T]], T]] = SimpleQueue()

        def perform(job: Job[T]) -> T:
            runner = runners.get()
            try:
                return runner(job)
            finally:
                runners.put(runner)

        heavy = sum(job.size for job in jobs) >= _WORTH_PROCESSES
        with contextlib.ExitStack() as stack:
            for number in range(min(len(jobs), self.workers)):
                helper = (
                    stack.enter_context(contextlib.closing(Worker())) if heavy and number else None
                )
                runners.put(helper.run if helper else _run_here)
            futures = [self._threads.submit(perform, job) for job in jobs]
            for future in futures:
                stack.callback(future.cancel)
            for future in as_completed(futures):
                yield future.result()

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([ReplicaStatus("local", os.getpid(), "ready")])] * self.count

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(cancel_futures=True)
        vars(self).pop("_shards", None)


def _run_here(job: Job[T]) -> T:
    return job()
