"""Bounds the calls in progress, and keeps room for short ones."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fuzzy_protos.errors import OverloadedError

T = TypeVar("T")

# When room is needed, a call whose caller has done nothing for this long gives way.
_STALLED_SECONDS = 30.0


@dataclass(eq=False)
class Ticket:
    cancel: Callable[[], object]
    # While the server waits for the caller to read or to send: since when.
    waiting_since: float = math.inf

    def watching(self, items: Iterable[T], *, sending: bool) -> Iterator[T]:
        """Times the waits: for each item to be read if `sending`, and otherwise for it to come."""
        for item in items:
            self.waiting_since = time.monotonic() if sending else math.inf
            yield item
            self.waiting_since = math.inf if sending else time.monotonic()
        self.waiting_since = math.inf


class Admission:
    """Long calls may take only half of the places."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._lock = threading.Lock()
        self._all: set[Ticket] = set()
        self._long: set[Ticket] = set()

    @property
    def active(self) -> int:
        return len(self._all)

    @contextmanager
    def admit(self, cancel: Callable[[], object]) -> Iterator[Ticket]:
        ticket = Ticket(cancel)
        self._enter(ticket, self._all, self.limit, "calls")
        try:
            yield ticket
        finally:
            with self._lock:
                self._all.discard(ticket)
                self._long.discard(ticket)

    def prolong(self, ticket: Ticket) -> None:
        """The call has more to send than one message."""
        if ticket not in self._long:
            self._enter(ticket, self._long, max(self.limit // 2, 1), "long calls")

    def _enter(self, ticket: Ticket, places: set[Ticket], limit: int, noun: str) -> None:
        with self._lock:
            if len(places) >= limit:
                idlest = min(places, key=lambda each: each.waiting_since)
                if time.monotonic() - idlest.waiting_since < _STALLED_SECONDS:
                    raise OverloadedError(f"the server has {limit} {noun} in progress; try again")
                places.remove(idlest)
                idlest.cancel()
            places.add(ticket)
