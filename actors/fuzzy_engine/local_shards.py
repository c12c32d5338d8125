"""Shards as threads of this process, for searching without a server."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, as_completed, wait
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from fuzzy_engine.jobs import Job
from fuzzy_engine.machine import die_with_parent, usable_cores
from fuzzy_engine.requests import Answer, Hold, Request, SegmentPlace
from fuzzy_engine.shards import WorkerDiedError
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.results import ReplicaStatus, ShardStatus

if TYPE_CHECKING:
    from fuzzy_engine.shard import Shard

T = TypeVar("T")

# With less to read than this, starting processes takes longer than it saves.
_WORTH_PROCESSES = 12 << 20


class _LocalReply(Generic[T]):
    def __init__(self, future: Future[T]) -> None:
        self._future = future

    def wait(self, deadline: Deadline) -> T:
        while not wait([self._future], deadline.remaining()).done:
            deadline.check()
        return self._future.result()

    def cancel(self) -> None:
        self._future.cancel()


class LocalShards:
    shared_disk = True

    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cores()
        self.workers = usable_cores()
        self._threads = ThreadPoolExecutor(self.workers, "shard")

    @cached_property
    def _shards(self) -> list["Shard"]:
        # Imported late, so that processes for a build can load Numba while this one does.
        from fuzzy_engine.shard import Shard

        return [Shard() for _ in range(self.count)]

    def send(self, shard: int, request: Request[Answer]) -> _LocalReply[Answer]:
        return _LocalReply(self._threads.submit(self._shards[shard].answer, request))

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        replies = [self.send(shard, Hold(own)) for shard, own in enumerate(places)]
        return [place for reply in replies for place in reply.wait(Deadline())]

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        helpers = min(len(jobs), self.workers) - 1
        heavy = helpers > 0 and sum(job.size for job in jobs) >= _WORTH_PROCESSES
        with _processes(helpers) if heavy else contextlib.nullcontext(_call) as perform:
            futures = [self._threads.submit(perform, job) for job in jobs]
            try:
                for future in as_completed(futures):
                    yield future.result()
            finally:
                for future in futures:
                    future.cancel()

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([ReplicaStatus("local", os.getpid(), "ready")])] * self.count

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        vars(self).pop("_shards", None)


def _call(job: Job[T]) -> T:
    return job()


@contextlib.contextmanager
def _processes(count: int) -> Iterator[Callable[[Job[T]], T]]:
    """Runs one job at a time here and the rest in other processes, as readers hold the GIL."""
    # Unlike the standard pool, this neither forks a threaded program nor re-runs its script.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=die_with_parent, initargs=(os.getpid(),))
    here = threading.Lock()

    def perform(job: Job[T]) -> T:
        if not here.acquire(blocking=False):
            return pool.submit(job).result()  # type: ignore[no-any-return]
        try:
            return job()
        finally:
            here.release()

    try:
        yield perform
    except BrokenExecutor as error:
        raise WorkerDiedError from error
    finally:
        pool.shutdown(kill_workers=True)
