"""What runs on Ray's workers."""

import os
import pickle
import time
from collections.abc import Callable
from typing import Any

import ray

from fuzzy_engine.machine import allow_open_files
from fuzzy_protos.errors import FuzzyError

# Calls share the actor's cores, so a light one is never stuck behind a heavy one.
_CONCURRENT_CALLS = 8


def _remote(**options: Any) -> Callable[[Any], Any]:
    # Task events feed a dashboard, and cost time on every call.
    return ray.remote(enable_task_events=False, **options)  # type: ignore[call-overload,no-any-return]


@_remote(
    num_cpus=0,
    max_concurrency=_CONCURRENT_CALLS,
    concurrency_groups={"pings": 1},
)
class ShardActor:
    def __init__(self) -> None:
        # Imported here, so that Numba loads on the worker and not in the server.
        from fuzzy_engine.shard import Shard, warm_up

        allow_open_files()
        warm_up()
        self._shard = Shard()

    def answer(self, request: bytes) -> bytes:
        """Takes and gives pickles: bytes skip Ray's own serialisation, which is slower."""
        return pickle.dumps(_outcome(lambda: self._shard.answer(pickle.loads(request))))

    @ray.method(concurrency_group="pings")
    def locate(self) -> tuple[str, int]:
        return ray.get_runtime_context().get_node_id(), os.getpid()


@_remote(num_cpus=1)
def run_job(job: Callable[[], Any]) -> Any:
    return _outcome(job)


@_remote(num_cpus=1, max_calls=1)
def retire_worker() -> None:
    """Ends the worker that it lands on. The pause makes the next call land on another."""
    time.sleep(0.1)


def unwrap(outcome: Any) -> Any:
    """The value that a worker returned, or the error that it raised."""
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def _outcome(work: Callable[[], Any]) -> Any:
    # Errors meant for users travel as values, or Ray would add a traceback to their message.
    try:
        return work()
    except (FuzzyError, OSError) as error:
        return error
