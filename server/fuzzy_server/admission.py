"""Bounds the calls in progress, and keeps room for short ones."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fuzzy_protos.errors import OverloadedError

# When room is needed, a call whose caller has read nothing for this long gives way.
_STALLED_SECONDS = 30.0


@dataclass(eq=False)
class Ticket:
    cancel: Callable[[], object]
    progressed: float = field(default_factory=time.monotonic)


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
        ticket.progressed = time.monotonic()
        if ticket not in self._long:
            self._enter(ticket, self._long, max(self.limit // 2, 1), "long calls")

    def _enter(self, ticket: Ticket, places: set[Ticket], limit: int, noun: str) -> None:
        with self._lock:
            if len(places) >= limit:
                idlest = min(places, key=lambda each: each.progressed)
                if time.monotonic() - idlest.progressed < _STALLED_SECONDS:
                    raise OverloadedError(f"the server has {limit} {noun} in progress; try again")
                places.remove(idlest)
                idlest.cancel()
            places.add(ticket)
