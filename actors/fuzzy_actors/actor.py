"""What runs on Ray's workers."""

import os
from collections.abc import Callable
from typing import Any

import ray

from fuzzy_actors import channel
from fuzzy_engine.machine import allow_open_files, release_build_memory, settle_garbage_collector
from fuzzy_engine.protocol.jobs import outcome_of
from fuzzy_engine.protocol.messages import Request


@ray.remote(num_cpus=0)
class ShardActor:
    def __init__(self) -> None:
        # Imported here, so that Numba loads on the worker and not in the server.
        from fuzzy_engine.shard import Shard, warm_up

        allow_open_files()
        warm_up()
        self._shard = Shard()

    def start(self) -> tuple[channel.Endpoint, int]:
        """Begin answering requests. Returns where, and the process id."""
        release_build_memory()
        settle_garbage_collector()
        endpoint = channel.listen(ray.util.get_node_ip_address(), self._answer)
        return endpoint, os.getpid()

    def run_job(self, job: Callable[[], Any]) -> Any:
        return outcome_of(job)

    def _answer(self, request: Request[Any] | None, abandoned: Callable[[], bool]) -> Any:
        """None is a ping."""
        return request and outcome_of(lambda: self._shard.answer(request, abandoned))


# With any retries at all, Ray would retry for ever a job that it kills for its memory.
@ray.remote(num_cpus=1, max_retries=0)
def run_job(job: Callable[[], Any]) -> Any:
    return outcome_of(job)
