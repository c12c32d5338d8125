"""How a request reaches an actor."""

from typing import Any, Protocol

from fuzzy_engine.protocol.messages import Within

PENDING = object()


class BrokenLinkError(Exception):
    """The actor has died, or cannot be reached."""


class Call(Protocol):
    def outcome(self, seconds: float) -> Any:
        """What the shard returned or raised, or `PENDING` if it has not come in that time."""

    def cancel(self) -> None: ...


class Link(Protocol):
    def send(self, request: Within[Any] | None) -> Call:
        """None is a ping."""
