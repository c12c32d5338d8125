"""The interface for sending a request to a shard's actor and waiting for its answer."""

from typing import Any, Protocol

from fuzzy_engine.protocol.messages import Within

PENDING = object()


class BrokenLinkError(Exception):
    """The actor has died, or cannot be reached."""


class Call(Protocol):
    def outcome(self, seconds: float) -> Any:
        """Wait up to `seconds` for the shard's result or error. Gives `PENDING` if none came."""

    def cancel(self) -> None: ...


class Link(Protocol):
    def send(self, request: Within[Any] | None) -> Call:
        """Send `request` to the actor without waiting for the answer. None sends a ping."""
