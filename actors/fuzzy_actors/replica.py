"""Keeps one copy of a shard alive and loaded."""

import contextlib
import logging
import pickle
import threading
import time
from concurrent.futures import Future
from typing import Any

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from fuzzy_actors.actor import ShardActor
from fuzzy_actors.channel import BROKEN, STALLED, Channel
from fuzzy_actors.placement import Placement
from fuzzy_engine.protocol.messages import Hold, SegmentPlace
from fuzzy_protos.results import ReplicaState, ReplicaStatus

log = logging.getLogger(__name__)

_PING_SECONDS = 0.2
# An actor that is silent for the first of these is passed over, and for the second is replaced.
_SILENT_SECONDS, _DEAD_SECONDS = 0.6, 5.0
# Enough to compile the kernels on a busy machine.
_START_SECONDS = 180.0
_RETRY_SECONDS, _RELOAD_SECONDS = 0.5, 2.0
_PING = pickle.dumps(None)

Loading = Future[list[SegmentPlace] | None]


class Replica:
    """A thread that starts an actor, watches it, and replaces it when it fails."""

    def __init__(self, shard: int, placement: Placement) -> None:
        self.shard = shard
        self.channel: Channel | None = None  # only while ready
        self.actor: Any = None
        self.killed_by: Loading | None = None  # the last load in which an actor died
        self._placement = placement
        self._state: ReplicaState = "loading"
        self._node, self._pid = "", 0
        self._heard = 0.0
        self._wanted: tuple[Hold, Loading] = Hold(frozenset()), Loading()
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._supervise, name=f"shard-{shard}", daemon=True)
        self._create_actor()

    @property
    def responsive(self) -> bool:
        return self.channel is not None and time.monotonic() - self._heard < _SILENT_SECONDS

    def hold(self, request: Hold) -> Loading:
        """Load these segments, now and after each restart.

        The result lists those that are damaged, or is None if there is no actor to load them.
        If the load fails, the actor goes on serving what it had, and tries again.
        """
        loading = Loading()
        self._wanted = request, loading
        self._wake.set()
        # Until now there was nothing to guard, and the actor may have been busy indexing.
        if self._thread.ident is None:
            self._thread.start()
        return loading

    def suspect(self) -> None:
        """A call to it failed: pass it over, and check on it at once."""
        self._heard = min(self._heard, time.monotonic() - _SILENT_SECONDS)
        self._wake.set()

    def status(self) -> ReplicaStatus:
        return ReplicaStatus(self._node, self._pid, self._state)

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def join(self) -> None:
        if self._thread.ident is not None:
            self._thread.join(_DEAD_SECONDS)  # Ray's calls block while its head is unreachable

    def _supervise(self) -> None:
        while not self._closed:
            try:
                if self.actor or self._create_actor():
                    self._serve()
            except Exception as error:
                self.channel, self._state = None, "down"
                if not self._closed:
                    log.warning("a replica of shard %d is down: %s", self.shard, _cause(error))
            self.channel, self._state = None, "down"
            if not self._wanted[1].done():
                self._wanted[1].set_result(None)
            if self.actor:
                with contextlib.suppress(Exception):  # Ray refuses once its head is gone
                    ray.kill(self.actor)
                self.actor = None
                self._placement.release(self.shard, self._node)
            self._wake.clear()
            self._wake.wait(0 if self._closed else _RETRY_SECONDS)

    def _create_actor(self) -> bool:
        if node := self._placement.claim(self.shard):
            self._node, self._pid = node, 0
            there = NodeAffinitySchedulingStrategy(node, soft=False)
            self.actor = ShardActor.options(scheduling_strategy=there).remote()  # type: ignore[attr-defined]
        return bool(node)

    def _serve(self) -> None:
        started, self._heard = self.actor.start.remote(), time.monotonic()
        while not ray.wait([started], timeout=_PING_SECONDS)[0]:
            self._check_patience(_START_SECONDS)
        endpoint, self._pid = ray.get(started)
        self._state, self._heard = "loading", time.monotonic()
        channel = Channel(endpoint)
        held, failed, retry_at = None, None, 0.0
        while not self._closed:
            self._wake.clear()
            wanted = self._wanted
            if wanted is held or (wanted is failed and time.monotonic() < retry_at):
                self._wake.wait(_PING_SECONDS)
                self._ask(channel, _PING)
                continue
            outcome = self._load(channel, *wanted)
            if isinstance(outcome, Exception):
                if not failed:
                    log.warning("a replica of shard %d failed to load: %s", self.shard, outcome)
                failed, retry_at = wanted, time.monotonic() + _RELOAD_SECONDS
                if not wanted[1].done():
                    wanted[1].set_exception(outcome)
                continue
            held, failed = wanted, None
            if not outcome and self._wanted is held:
                self.channel, self._state = channel, "ready"
            if not wanted[1].done():
                wanted[1].set_result(outcome)

    def _load(self, channel: Channel, request: Hold, loading: Loading) -> Any:
        self._ask(channel, _PING)  # so that an earlier death is not blamed on this load
        try:
            return self._ask(channel, pickle.dumps(request))
        except BROKEN:
            self.killed_by = loading
            raise

    def _ask(self, channel: Channel, request: bytes) -> Any:
        """The answer, however long it takes, so long as the actor answers pings meanwhile."""
        while True:
            try:
                connection = channel.send(request)
                while not connection.poll(_PING_SECONDS):
                    self._check_patience(_DEAD_SECONDS)
                    if request is not _PING:
                        self._ask(channel, _PING)
                answer = channel.receive(connection)
            except STALLED:
                self._check_patience(_DEAD_SECONDS)
            else:
                self._heard = time.monotonic()
                return answer

    def _check_patience(self, seconds: float) -> None:
        if self._closed or time.monotonic() - self._heard > seconds:
            raise RuntimeError("it stopped answering")


def _cause(error: Exception) -> str:
    return "its process or node ended" if isinstance(error, (RayError, *BROKEN)) else str(error)
