"""Gets a request answered by whichever replica of a shard can."""

import contextlib
import random
import threading
import time
from collections.abc import Sequence
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from fuzzy_actors.links import PENDING, BrokenLinkError, Call, Link
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import UnavailableError
from fuzzy_core.results import ReplicaStatus, ShardStatus
from fuzzy_engine.protocol.interface import ShardDownError
from fuzzy_engine.protocol.jobs import unwrap
from fuzzy_engine.protocol.messages import Within

T = TypeVar("T")

# How often a waiting call looks at its deadline and its replicas.
_POLL_SECONDS = 0.05
_PING_SECONDS = 0.2
# A replica that leaves a ping unanswered for this long is passed over.
_SILENT_SECONDS = 0.5


class Route:
    """A link to one replica, with a record of whether it is answering.

    The replica is pinged only while there is a reason to doubt it.
    """

    def __init__(self, link: Link) -> None:
        self.link = link
        self._lock = threading.Lock()
        self._ping: Call | None = None
        self._pinged = 0.0
        self._failed = False

    @property
    def responsive(self) -> bool:
        if self._ping or self._failed:
            self.probe(afresh=self._failed)
        return not (self._failed or (self._ping and self._waited() > _SILENT_SECONDS))

    def suspect(self) -> None:
        """Mark the replica as failed, so that it is avoided until it answers a ping."""
        self._failed = True

    def probe(self, *, afresh: bool = True) -> None:
        if not self._lock.acquire(blocking=False):
            return
        try:
            if self._ping and self._ping.outcome(0) is not PENDING:
                self._ping, self._failed = None, False
            if afresh and not self._ping and self._waited() > _PING_SECONDS:
                self._pinged = time.monotonic()
                self._ping = self.link.send(None)
        except BrokenLinkError:
            self._ping, self._failed = None, True
        finally:
            self._lock.release()

    def _waited(self) -> float:
        return time.monotonic() - self._pinged


class Routed(Protocol):
    """A replica, as the router sees it."""

    @property
    def route(self) -> Route | None:
        """The route to this replica, or None unless it is ready."""

    def status(self) -> ReplicaStatus: ...


class Router:
    """The reading half of `Shards`: sends requests to replicas, and reports their state."""

    replicas: Sequence[Sequence[Routed]]  # by shard; replaced, never changed in place

    def send(self, shard: int, request: Within[T]) -> "FailoverReply[list[T]]":
        return FailoverReply(self, shard, request)

    def status(self) -> list[ShardStatus]:
        return [ShardStatus([each.status() for each in own]) for own in self.replicas]

    def routes(self, shard: int) -> list[Route]:
        own = chain.from_iterable(self.replicas[shard : shard + 1])
        return [route for each in own if (route := each.route)]

    def probe(self) -> None:
        """Ping all replicas at once, so that a lost node costs one wait and not one each."""
        for replica in chain.from_iterable(self.replicas):
            if route := replica.route:
                route.probe()


class FailoverReply(Generic[T]):
    """A pending reply from a shard, which asks another replica if the first one fails.

    Requests are stateless, so asking again can neither lose nor repeat a match.
    """

    def __init__(self, router: Router, shard: int, request: Within[Any]) -> None:
        self._router, self._shard, self._request = router, shard, request
        self._calls: dict[Route, Call] = {}
        self._failed: list[Route] = []
        self._try_another()

    def wait(self, deadline: Deadline) -> T:
        while True:
            for route, call in list(self._calls.items()):
                if (answer := self._receive(route, call)) is not PENDING:
                    self.cancel()
                    return unwrap(answer)  # type: ignore[no-any-return]
            deadline.check()
            self._router.probe()
            for gone in self._calls.keys() - self._router.routes(self._shard):
                self._calls.pop(gone).cancel()
            if not any(route.responsive for route in self._calls):
                self._try_another()
            if not self._calls:
                own = chain.from_iterable(self._router.replicas[self._shard : self._shard + 1])
                loading = any(each.status().state == "loading" for each in own)
                raise ShardDownError(self._shard, "loading" if loading else "down")

    def cancel(self) -> None:
        while self._calls:
            self._calls.popitem()[1].cancel()

    def _receive(self, route: Route, call: Call) -> Any:
        with contextlib.suppress(BrokenLinkError):
            answer = call.outcome(_POLL_SECONDS / len(self._calls))
            if answer is PENDING:
                return answer
            if not isinstance(answer, UnavailableError):  # which says that it lacks a segment
                del self._calls[route]
                return answer
        del self._calls[route]
        self._fail(route)
        return PENDING

    def _try_another(self) -> None:
        """Send the request to one more replica, preferring those that are answering pings."""
        routes = self._router.routes(self._shard)
        if len(routes) > 1:
            random.shuffle(routes)
            routes.sort(key=lambda route: not route.responsive)
        for route in routes:
            if route in self._calls or route in self._failed:
                continue
            if self._calls and not route.responsive:
                return
            try:
                self._calls[route] = route.link.send(self._request)
                return
            except BrokenLinkError:
                self._fail(route)

    def _fail(self, route: Route) -> None:
        self._failed.append(route)
        route.suspect()
