"""Sends requests to a shard as Ray calls, which can be encrypted with TLS."""

import contextlib
import pickle
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from fuzzy_actors.links import PENDING, BrokenLinkError, Call
from fuzzy_engine.protocol.messages import Within


class ActorLink:
    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def send(self, request: Within[Any] | None) -> Call:
        actor = self._actor
        method = actor.ping if not request else actor.heavy if request.heavy else actor.light
        # Ray passes bytes as they are, and its own pickler is several times slower.
        return _ActorCall(method.remote(pickle.dumps(request)))


class _ActorCall:
    def __init__(self, reference: "ray.ObjectRef[bytes]") -> None:
        self._reference = reference

    def outcome(self, seconds: float) -> Any:
        try:
            return pickle.loads(ray.get(self._reference, timeout=seconds))
        except GetTimeoutError:
            return PENDING
        except RayError as error:
            raise BrokenLinkError from error

    def cancel(self) -> None:
        with contextlib.suppress(RayError):
            ray.cancel(self._reference, recursive=False)
