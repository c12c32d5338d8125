"""Gets one request answered by whichever replica of a shard can."""

import select
from collections import Counter
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Generic, NamedTuple, TypeVar

from fuzzy_actors.channel import BROKEN, STALLED, Channel
from fuzzy_actors.replica import Replica
from fuzzy_engine.protocol.interface import ShardDownError
from fuzzy_engine.protocol.jobs import unwrap
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import UnavailableError

T = TypeVar("T")

# How often a waiting call looks at its deadline and its replicas.
_POLL_MILLISECONDS = 50
# One failure may be only a connection that went stale in the pool.
_MOST_FAILURES = 2


class _Attempt(NamedTuple):
    channel: Channel
    connection: Connection


class FailoverReply(Generic[T]):
    """Requests are stateless, so asking a second replica can neither lose nor repeat a match."""

    def __init__(self, replicas: Sequence[Replica], request: bytes) -> None:
        """`replicas` are in order of preference."""
        self._replicas = replicas
        self._request = request
        self._attempts: dict[Replica, _Attempt] = {}
        self._failures = Counter[Replica]()
        self._try_another()

    def wait(self, deadline: Deadline) -> T:
        while True:
            for replica, attempt in list(self._attempts.items()):
                if replica.channel is not attempt.channel:
                    self._attempts.pop(replica).connection.close()
            covered = any(replica.responsive for replica in self._attempts)
            if not covered and not self._try_another() and not self._attempts:
                loading = any(each.status().state == "loading" for each in self._replicas)
                raise ShardDownError(self._replicas[0].shard, "loading" if loading else "down")
            for replica in self._readable():
                channel, connection = self._attempts.pop(replica)
                try:
                    answer = unwrap(channel.receive(connection))
                except (*BROKEN, UnavailableError) as error:  # the last: it lacks a new segment
                    self._note_failure(replica, error)
                    continue
                self.cancel()
                return answer  # type: ignore[no-any-return]
            deadline.check()

    def cancel(self) -> None:
        while self._attempts:
            self._attempts.popitem()[1].connection.close()

    def _try_another(self) -> bool:
        """Returns whether there was one to try. A silent one is tried only as the last resort."""
        for replica in sorted(self._replicas, key=lambda each: not each.responsive):
            channel = replica.channel
            spent = self._failures[replica] >= _MOST_FAILURES
            if channel is None or spent or replica in self._attempts:
                continue
            if replica.responsive or not self._attempts:
                try:
                    self._attempts[replica] = _Attempt(channel, channel.send(self._request))
                except BROKEN as error:
                    self._note_failure(replica, error)
                return True
        return False

    def _note_failure(self, replica: Replica, error: Exception) -> None:
        # A stall may be only load. It is for the replica's own thread to call it dead.
        self._failures[replica] += not isinstance(error, STALLED)
        replica.suspect()

    def _readable(self) -> list[Replica]:
        poller = select.poll()
        for attempt in self._attempts.values():
            poller.register(attempt.connection, select.POLLIN)
        ready = dict(poller.poll(_POLL_MILLISECONDS if self._attempts else 0))
        return [key for key, each in self._attempts.items() if each.connection.fileno() in ready]
