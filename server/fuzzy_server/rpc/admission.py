"""Limits how many calls run at once, and keeps room for short ones."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fuzzy_core.errors import OverloadedError

T = TypeVar("T")

# When room is needed, a call whose caller has done nothing for this long gives way.
_STALLED_SECONDS = 30.0


@dataclass(eq=False)
class Ticket:
    """One admitted call: how to cancel it, and how long its caller has kept it waiting."""

    cancel: Callable[[], object]
    # Since when the server has waited for the caller to read, and to send. Requests are read on
    # one thread while answers are written on another, so each field has one writer.
    _unread_since: float = math.inf
    _unsent_since: float = math.inf
    _asked: int = 0
    _answered: int = 0
    _answered_at: float = 0.0

    @property
    def waiting_since(self) -> float:
        """Give the time since which the caller has been idle, or infinity if it is not."""
        if self._asked > self._answered:
            return self._unread_since
        return min(self._unread_since, max(self._unsent_since, self._answered_at))

    def receiving(self, requests: Iterable[T], *, answer_each: bool) -> Iterator[T]:
        """Pass on a call's requests, and note how long the caller takes to send each."""
        self._unsent_since = time.monotonic()
        for request in requests:
            self._unsent_since = math.inf
            self._asked += answer_each
            yield request
            self._unsent_since = time.monotonic()
        self._unsent_since = math.inf

    def answering(self, messages: Iterable[T]) -> Iterator[T]:
        """Pass on the messages of one answer, and note how long the caller takes to read each."""
        for message in messages:
            self._unread_since = time.monotonic()
            yield message
            self._unread_since = math.inf
        self._answered_at = time.monotonic()
        self._answered += 1


class Admission:
    """Hands out a limited number of places to calls. Long calls may take only half of them."""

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
        """Hold a place for one call, or raise `OverloadedError` if none is free."""
        ticket = Ticket(cancel)
        self._enter(ticket, self._all, self.limit, "calls")
        try:
            yield ticket
        finally:
            with self._lock:
                self._all.discard(ticket)
                self._long.discard(ticket)

    def prolong(self, ticket: Ticket) -> None:
        """Count an admitted call as a long one. Raise `OverloadedError` if there are too many."""
        if ticket not in self._long:
            self._enter(ticket, self._long, max(self.limit // 2, 1), "long calls")

    def _enter(self, ticket: Ticket, places: set[Ticket], limit: int, noun: str) -> None:
        """Add a ticket to `places`. If they are full, cancel a stalled call or else refuse."""
        with self._lock:
            if len(places) >= limit:
                idlest = min(places, key=lambda each: each.waiting_since)
                if time.monotonic() - idlest.waiting_since < _STALLED_SECONDS:
                    raise OverloadedError(f"the server has {limit} {noun} in progress; try again")
                places.remove(idlest)
                idlest.cancel()
            places.add(ticket)
