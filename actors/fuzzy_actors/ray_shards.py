"""The shard interface, filled with Ray actors."""

import logging
import pickle
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import chain, cycle
from typing import TypeVar

import ray
from ray.exceptions import RayError

from fuzzy_actors.actor import run_job
from fuzzy_actors.failover import FailoverReply
from fuzzy_actors.placement import Placement, worker_cores
from fuzzy_actors.replica import Loading, Replica
from fuzzy_engine.cancellation import PATIENCE_SECONDS, stop_if_cancelled
from fuzzy_engine.protocol.jobs import Job, unwrap
from fuzzy_engine.protocol.messages import Hold, Request, Result, SegmentPlace
from fuzzy_engine.protocol.recovery import Recovery
from fuzzy_protos.errors import StorageError, UnavailableError
from fuzzy_protos.results import ShardStatus

log = logging.getLogger(__name__)

T = TypeVar("T")

_DIED = "a replica died while loading a change; it may have run out of memory"


class RayShards:
    def __init__(self, count: int | None, replicas: int, *, embedded: bool) -> None:
        """By default there are as many shards as give each core one replica."""
        cores = _await_workers()
        self.workers = max(int(sum(cores.values())), 1)
        self.count = count or max(self.workers // replicas, 1)
        self.shared_disk = embedded
        if replicas > len(cores):
            outcome = "they share it" if embedded else "the rest wait for more to join"
            log.warning("%d replicas need as many nodes, not %d; %s", replicas, len(cores), outcome)
        placement = Placement(spread=not embedded)
        self._replicas = [
            [Replica(shard, placement) for _ in range(replicas)] for shard in range(self.count)
        ]
        self._serving = False
        self._held = [Hold(frozenset())] * self.count
        self._fatal: set[SegmentPlace] = set()  # new when a replica died loading them

    def send(self, shard: int, request: Request[Result]) -> FailoverReply[Result]:
        replicas = self._replicas[shard]
        first = random.randrange(len(replicas))
        return FailoverReply(replicas[first:] + replicas[:first], pickle.dumps(request))

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        # A mapped file on a network volume would turn each hiccup of it into a crash.
        requests = [Hold(own, copy=not self.shared_disk) for own in places]
        self._try_on_one_replica(requests)
        self._held = requests
        loads = [
            {replica.hold(request): replica for replica in replicas}
            for replicas, request in zip(self._replicas, requests, strict=True)
        ]
        damaged = [place for shard in loads for place in self._await_loads(shard)]
        self._serving = True
        return damaged

    def run(self, jobs: Sequence[Job[T]]) -> Iterator[T]:
        # Actors with nothing to serve yet save each core the second that a new worker takes to
        # start. Otherwise jobs are tasks, so that they can neither slow nor crash a shard.
        actors = [replica.actor for replica in chain.from_iterable(self._replicas)]
        if self.shared_disk and not self._serving and len(actors) >= self.workers:
            running = {actor.run_job.remote(job): job for job, actor in zip(jobs, cycle(actors))}
        else:
            running = {run_job.remote(job): job for job in jobs}
        recovery = Recovery()
        try:
            while running:
                while not (ready := ray.wait(list(running), timeout=PATIENCE_SECONDS)[0]):
                    stop_if_cancelled()
                (done,) = ready
                job = running.pop(done)
                try:
                    result = unwrap(ray.get(done))
                except (RayError, MemoryError):
                    running |= {run_job.remote(each): each for each in recovery.instead_of(job)}
                else:
                    yield result
        finally:
            for reference in running:
                ray.cancel(reference)

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([each.status() for each in replicas]) for replicas in self._replicas]

    def close(self) -> None:
        for step in (Replica.close, Replica.join):
            for replica in chain.from_iterable(self._replicas):
                step(replica)

    def _try_on_one_replica(self, requests: Sequence[Hold]) -> None:
        """A load that kills its actor, as for lack of memory, must not kill them all."""
        trials = []
        for replicas, held, request in zip(self._replicas, self._held, requests, strict=True):
            new, ready = request.places - held.places, [r for r in replicas if r.responsive]
            if new and len(ready) > 1:
                trials.append((ready[0], ready[0].hold(request), held, new))
            elif ready and new & self._fatal:
                raise UnavailableError(_DIED)
        died = False
        for replica, loading, held, new in trials:
            while replica.responsive and not loading.done():
                wait([loading], 0.1)
            if replica.killed_by is loading:
                replica.hold(held)
                self._fatal |= new
                died = True
        if died:
            raise UnavailableError(_DIED)
        self._fatal.clear()

    def _await_loads(self, loads: dict[Loading, Replica]) -> list[SegmentPlace]:
        """Once one replica has loaded, a change need not wait for others that are in trouble."""
        while True:
            done, pending = wait(loads, 0)
            results = [loading.result() for loading in done if not loading.exception()]
            loaded = self._serving and any(result is not None for result in results)
            if not pending or (loaded and not any(loads[each].responsive for each in pending)):
                errors = [error for loading in done if (error := loading.exception())]
                if errors and all(result is None for result in results):
                    cause = getattr(errors[0], "strerror", "the server's log has the cause")
                    raise StorageError(f"a shard cannot load the index: {cause}") from errors[0]
                return [place for result in results for place in result or ()]
            wait(pending, 0.1, FIRST_COMPLETED)


def _await_workers() -> dict[str, float]:
    if not worker_cores():
        log.warning("waiting for a Ray node that has CPUs")
    while not (cores := worker_cores()):
        time.sleep(1)
    return cores
