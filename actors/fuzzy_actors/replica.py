"""Keeps one copy of a shard alive and loaded."""

import logging
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import RayError

from fuzzy_actors.actor import ShardActor
from fuzzy_actors.channel import BROKEN, Channel
from fuzzy_engine.jobs import unwrap
from fuzzy_engine.requests import Hold, SegmentPlace
from fuzzy_protos.results import ReplicaState, ReplicaStatus

log = logging.getLogger(__name__)

_PING_SECONDS = 0.2
# An actor that is silent for this long is replaced.
_DEAD_SECONDS = 10.0
_RETRY_SECONDS = 0.5
_PING = pickle.dumps(None)

Loading = Future[list[SegmentPlace] | None]


class Replica:
    """A thread that starts an actor, watches it, and replaces it when it fails."""

    def __init__(self, shard: int) -> None:
        self.shard = shard
        self.actor = self._create_actor()
        self.channel: Channel | None = None  # only while ready
        self._state: ReplicaState = "loading"
        self._node, self._pid = "", 0
        self._wanted: tuple[frozenset[SegmentPlace], Loading] = frozenset(), Loading()
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._supervise, name=f"shard-{shard}", daemon=True)

    def hold(self, places: frozenset[SegmentPlace]) -> Loading:
        """Load `places`, now and after each restart.

        The result lists those that are damaged, or is None if the actor failed meanwhile.
        """
        loading = Loading()
        self._wanted = places, loading
        self._wake.set()
        # Until now there was nothing to guard, and the actor may have been busy indexing.
        if self._thread.ident is None:
            self._thread.start()
        return loading

    def status(self) -> ReplicaStatus:
        return ReplicaStatus(self._node, self._pid, self._state)

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def join(self) -> None:
        if self._thread.ident is not None:
            self._thread.join()

    def _supervise(self) -> None:
        while not self._closed:
            try:
                self._serve()
            except Exception as error:
                self.channel, self._state = None, "down"
                if not self._closed:
                    log.warning("shard %d is down (%s); restarting it", self.shard, _cause(error))
            if not self._wanted[1].done():
                self._wanted[1].set_result(None)
            ray.kill(self.actor)
            self._wake.clear()
            self._wake.wait(0 if self._closed else _RETRY_SECONDS)
            if not self._closed:
                self.actor = self._create_actor()

    def _create_actor(self) -> Any:
        return ShardActor.remote()  # type: ignore[attr-defined]

    def _serve(self) -> None:
        started = self.actor.start.remote()
        self._await(lambda: bool(ray.wait([started], timeout=_PING_SECONDS)[0]), float("inf"))
        endpoint, self._node, self._pid = ray.get(started)
        self._state = "loading"
        channel = Channel(endpoint, _DEAD_SECONDS)
        held = None
        while not self._closed:
            self._wake.clear()
            if (wanted := self._wanted) is held:
                self._wake.wait(_PING_SECONDS)
                self._ping(channel)
                continue
            connection = channel.send(pickle.dumps(Hold(wanted[0])))
            while not connection.poll(_PING_SECONDS):
                self._ping(channel)
            damaged = unwrap(channel.receive(connection))
            held = wanted
            if not damaged:
                self.channel, self._state = channel, "ready"
            if not wanted[1].done():
                wanted[1].set_result(damaged)

    def _ping(self, channel: Channel) -> None:
        connection = channel.send(_PING)
        self._await(lambda: connection.poll(_PING_SECONDS), _DEAD_SECONDS)
        channel.receive(connection)

    def _await(self, arrived: Callable[[], bool], patience: float) -> None:
        expiry = time.monotonic() + patience
        while not arrived():
            if self._closed or time.monotonic() > expiry:
                raise TimeoutError


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError | BlockingIOError):
        return "it stopped answering"
    return "its process ended" if isinstance(error, (RayError, *BROKEN)) else str(error)
