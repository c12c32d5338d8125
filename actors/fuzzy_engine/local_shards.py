"""Shards as threads of this process, for searching without a server."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from typing import Generic, TypeVar

from fuzzy_engine.machine import usable_cores
from fuzzy_engine.requests import Answer, Hold, Request, SegmentPlace
from fuzzy_engine.shard import Shard
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.results import ReplicaStatus, ShardStatus

T = TypeVar("T")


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
    def __init__(self, count: int | None = None) -> None:
        self.count = self.workers = count or usable_cores()
        self._shards = [Shard() for _ in range(self.count)]
        self._threads = ThreadPoolExecutor(self.count, "shard")

    def send(self, shard: int, request: Request[Answer]) -> _LocalReply[Answer]:
        return _LocalReply(self._threads.submit(self._shards[shard].answer, request))

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        replies = [self.send(shard, Hold(own)) for shard, own in enumerate(places)]
        return [place for reply in replies for place in reply.wait(Deadline())]

    def run(self, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
        futures = [self._threads.submit(job) for job in jobs]
        try:
            for future in as_completed(futures):
                yield future.result()
        finally:
            wait([future for future in futures if not future.cancel()])

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([ReplicaStatus("local", os.getpid(), "ready")])] * self.count

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._shards.clear()
