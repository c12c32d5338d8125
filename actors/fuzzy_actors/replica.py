"""Keeps one copy of a shard alive and loaded."""

import logging
import pickle
import threading
import time
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from fuzzy_actors.actor import ShardActor, unwrap
from fuzzy_engine.requests import Hold, SegmentPlace
from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.results import ReplicaState, ReplicaStatus

log = logging.getLogger(__name__)

_PING_SECONDS = 0.25
# An actor that is silent for this long is replaced.
_DEAD_SECONDS = 10.0
# Enough to compile the kernels on a busy machine.
_START_SECONDS = 300.0
_RETRY_SECONDS = 0.5

Loading = Future[list[SegmentPlace] | None]


class Replica:
    """A thread that starts an actor, watches it, and replaces it when it fails."""

    def __init__(self, shard: int) -> None:
        self.shard = shard
        self.actor: Any = None
        self.state: ReplicaState = "loading"
        self._node, self._pid = "", 0
        self._wanted: tuple[frozenset[SegmentPlace], Loading] | None = None
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._supervise, name=f"shard-{shard}", daemon=True)
        self._thread.start()

    def hold(self, places: frozenset[SegmentPlace]) -> Loading:
        """Load `places`, now and after each restart.

        The result lists those that are damaged, or is None if the actor failed meanwhile.
        """
        loading = Loading()
        self._wanted = places, loading
        self._wake.set()
        return loading

    def status(self) -> ReplicaStatus:
        return ReplicaStatus(self._node, self._pid, self.state)

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def join(self) -> None:
        self._thread.join()

    def _supervise(self) -> None:
        while not self._closed:
            try:
                self._serve()
            except (RayError, FuzzyError, OSError) as error:
                self.state = "down"
                if not self._closed:
                    log.warning("shard %d is down (%s); restarting it", self.shard, _cause(error))
            if self._wanted and not self._wanted[1].done():
                self._wanted[1].set_result(None)
            ray.kill(self.actor)
            self._wake.clear()
            self._wake.wait(0 if self._closed else _RETRY_SECONDS)

    def _serve(self) -> None:
        self.actor = ShardActor.remote()  # type: ignore[attr-defined]
        self._node, self._pid = self._ping(_START_SECONDS)
        self.state = "loading"
        held = None
        while not self._closed:
            self._wake.clear()
            wanted = self._wanted
            if wanted is None or wanted is held:
                self._wake.wait(_PING_SECONDS)
                self._ping(_DEAD_SECONDS)
                continue
            reply = self.actor.answer.remote(pickle.dumps(Hold(wanted[0])))
            while not ray.wait([reply], timeout=_PING_SECONDS)[0]:
                self._ping(_DEAD_SECONDS)
            damaged = unwrap(pickle.loads(ray.get(reply)))
            held = wanted
            if not damaged:
                self.state = "ready"
            if not wanted[1].done():
                wanted[1].set_result(damaged)

    def _ping(self, patience: float) -> tuple[str, int]:
        reply = self.actor.locate.remote()
        expiry = time.monotonic() + patience
        while not ray.wait([reply], timeout=_PING_SECONDS)[0]:
            if self._closed or time.monotonic() > expiry:
                raise GetTimeoutError
        return ray.get(reply)  # type: ignore[no-any-return]


def _cause(error: Exception) -> str:
    if isinstance(error, GetTimeoutError):
        return "it stopped answering"
    return "its process ended" if isinstance(error, RayError) else str(error)
