"""The shard interface, filled with Ray actors."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import ray
from ray.exceptions import GetTimeoutError, RayError, RayTaskError

from fuzzy_actors.actor import retire_worker, run_job, unwrap
from fuzzy_actors.replica import Replica
from fuzzy_engine.requests import Answer, Request, SegmentPlace
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import UnavailableError
from fuzzy_protos.results import ShardStatus

T = TypeVar("T")

# How often a waiting call looks at its deadline and its replica.
_POLL_SECONDS = 0.05


class _RayReply(Generic[T]):
    def __init__(self, replica: Replica, request: bytes) -> None:
        self._replica = replica
        ready = replica.state == "ready"
        self._reference: Any = replica.actor.answer.remote(request) if ready else None

    def wait(self, deadline: Deadline) -> T:
        while self._reference and self._replica.state == "ready":
            try:
                outcome = ray.get(self._reference, timeout=_POLL_SECONDS)
            except GetTimeoutError:
                deadline.check()
            except RayTaskError:
                raise
            except RayError:
                break
            else:
                self._reference = None
                return unwrap(pickle.loads(outcome))  # type: ignore[no-any-return]
        state = "loading" if self._replica.state == "loading" else "down"
        raise UnavailableError(
            f"shard {self._replica.shard} is {state}, so the answer would be incomplete"
        )

    def cancel(self) -> None:
        if self._reference:
            ray.cancel(self._reference)


class RayShards:
    def __init__(self, count: int) -> None:
        self.count = count
        self.workers = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        self._replicas = [Replica(shard) for shard in range(count)]
        self._used_workers = 0

    def send(self, shard: int, request: Request[Answer]) -> _RayReply[Answer]:
        return _RayReply(self._replicas[shard], pickle.dumps(request))

    def hold(self, places: Sequence[frozenset[SegmentPlace]]) -> list[SegmentPlace]:
        loads = [each.hold(own) for each, own in zip(self._replicas, places, strict=True)]
        return [place for loading in loads for place in loading.result() or ()]

    def run(self, jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
        self._used_workers = max(self._used_workers, min(len(jobs), self.workers))
        running = [run_job.remote(job) for job in jobs]
        try:
            while running:
                done, running = ray.wait(running)
                yield unwrap(ray.get(done[0]))
        except RayTaskError:
            raise
        except RayError as error:
            raise UnavailableError("an indexing process died; it may lack memory") from error
        finally:
            for reference in running:
                ray.cancel(reference, force=True)

    def release_workers(self) -> None:
        """Give back the memory of the processes that ran jobs, which Ray would keep idle."""
        ray.get([retire_worker.remote() for _ in range(self._used_workers)])
        self._used_workers = 0

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([replica.status()]) for replica in self._replicas]

    def close(self) -> None:
        for replica in self._replicas:
            replica.close()
        for replica in self._replicas:
            replica.join()
