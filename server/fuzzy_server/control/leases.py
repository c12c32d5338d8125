"""Tracks which generations each front end has seen and is reading, so that those stay loaded."""

import threading
import time
from dataclasses import dataclass, field

from fuzzy_coordinator.corpus.generations import Generation, Generations
from fuzzy_core.deadline import Deadline
from fuzzy_server.control.news import LEASE_SECONDS, Edition, Poll

# A front end that has been silent for this long loses its generations.
_FORGET_SECONDS = 30.0


@dataclass
class _Lease:
    heard: float
    seen: int = 0
    pinned: dict[Edition, Generation] = field(default_factory=dict)


class Leases:
    def __init__(self, controller: str, generations: Generations, *, inherited: bool) -> None:
        """Start tracking the front ends of the controller with this name.

        If the shards were `inherited`, their old contents stay loaded for front ends not yet heard
        from.
        """
        self._controller, self._generations = controller, generations
        self._changed = threading.Condition()
        self._inherited = generations.take()
        # This lease stands for the front ends that have not polled yet.
        unknown = _Lease(time.monotonic(), pinned={Edition(): self._inherited})
        self._leases = {"": unknown}
        if not inherited:
            self.end("")

    def renew(self, poll: Poll) -> None:
        with self._changed:
            lease = self._leases.setdefault(poll.follower, _Lease(0))
            lease.heard = time.monotonic()
            lease.seen = poll.seen.number if poll.seen.controller == self._controller else 0
            for edition in lease.pinned.keys() - poll.pinned:
                self._generations.give_back(lease.pinned.pop(edition))
            kept = {Edition(self._controller, g.number): g for g in self._generations.in_use()}
            for edition in poll.pinned - lease.pinned.keys():
                if edition.controller not in ("", self._controller):
                    lease.pinned[edition] = self._generations.take(self._inherited)
                elif generation := kept.get(edition):  # its lease ran out, and it is back
                    lease.pinned[edition] = self._generations.take(generation)
            self._changed.notify_all()

    def lend(self, follower: str) -> tuple[Edition, Generation]:
        """Pin the current generation for `follower`, and return it with its edition."""
        with self._changed:
            pinned = self._leases.setdefault(follower, _Lease(time.monotonic())).pinned
            generation = self._generations.take()
            edition = Edition(self._controller, generation.number)
            if edition in pinned:
                self._generations.give_back(generation)
            return edition, pinned.setdefault(edition, generation)

    def end(self, follower: str) -> None:
        with self._changed:
            for generation in self._leases.pop(follower, _Lease(0)).pinned.values():
                self._generations.give_back(generation)
            self._changed.notify_all()

    def expire(self) -> None:
        with self._changed:
            for follower in self._leases.keys() - self._heard_within(_FORGET_SECONDS).keys():
                self.end(follower)

    def followers(self) -> set[str]:
        with self._changed:
            return self._heard_within(LEASE_SECONDS).keys() - {""}

    def await_seen(self, number: int, deadline: Deadline) -> None:
        with self._changed:
            while any(each.seen < number for each in self._heard_within(LEASE_SECONDS).values()):
                deadline.check()
                self._changed.wait(0.1)

    def _heard_within(self, seconds: float) -> dict[str, _Lease]:
        since = time.monotonic() - seconds
        return {name: lease for name, lease in self._leases.items() if lease.heard > since}
