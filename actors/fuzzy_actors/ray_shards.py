"""The shard interface, filled with Ray actors."""

import contextlib
import pickle
import select
from collections.abc import Iterator, Sequence
from itertools import cycle
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

import ray
from ray.exceptions import RayError

from fuzzy_actors.actor import run_job
from fuzzy_actors.channel import BROKEN
from fuzzy_actors.replica import Replica
from fuzzy_engine.jobs import Job, unwrap
from fuzzy_engine.requests import Answer, Request, SegmentPlace
from fuzzy_engine.shards import WorkerDiedError
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import UnavailableError
from fuzzy_protos.results import ShardStatus

T = TypeVar("T")

# How often a waiting call looks at its deadline and its replica.
_POLL_MILLISECONDS = 50


class _RayReply(Generic[T]):
    def __init__(self, replica: Replica, request: bytes) -> None:
        self._replica = replica
        self._channel = replica.channel
        self._connection: Connection | None = None
        with contextlib.suppress(*BROKEN):
            self._connection = self._channel.send(request) if self._channel else None

    def wait(self, deadline: Deadline) -> T:
        while self._connection and self._channel and self._replica.channel is self._channel:
            poller = select.poll()
            poller.register(self._connection, select.POLLIN)
            if not poller.poll(_POLL_MILLISECONDS):
                deadline.check()
                continue
            try:
                outcome = self._channel.receive(self._connection)
            except BROKEN:
                break
            self._connection = None
            return unwrap(outcome)  # type: ignore[no-any-return]
        state = "loading" if self._replica.status().state == "loading" else "down"
        raise UnavailableError(
            f"shard {self._replica.shard} is {state}, so the answer would be incomplete"
        )

    def cancel(self) -> None:
        if self._connection:
            self._connection.close()


class RayShards:
    shared_disk = True

    def __init__(self, count: int) -> None:
        self.count = count
        self.workers = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        self._replicas = [Replica(shard) for shard in range(count)]
        self._serving = False

    def send(self, shard: int, request: Request[Answer]) -> _RayReply[Answer]:
        return _RayReply(self._replicas[shard], pickle.dumps(request))

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        self._serving = True
        loads = [each.hold(own) for each, own in zip(self._replicas, places, strict=True)]
        return [place for loading in loads for place in loading.result() or ()]

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        # Actors with nothing to serve yet save each core the second that a new worker takes to
        # start. Later, jobs are tasks, so that they can neither slow nor crash a shard.
        if self._serving or self.count < self.workers:
            running = [run_job.remote(job) for job in jobs]
        else:
            actors = cycle([replica.actor for replica in self._replicas])
            running = [next(actors).run_job.remote(job) for job in jobs]
        try:
            while running:
                done, running = ray.wait(running)
                yield unwrap(ray.get(done[0]))
        except RayError as error:
            raise WorkerDiedError from error
        finally:
            for reference in running:
                ray.cancel(reference)

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([replica.status()]) for replica in self._replicas]

    def close(self) -> None:
        for replica in self._replicas:
            replica.close()
        for replica in self._replicas:
            replica.join()
