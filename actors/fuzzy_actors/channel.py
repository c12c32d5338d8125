"""Authenticated connections from the coordinator straight to an actor.

A Ray method call adds about 2 ms to a query, which is more than the search takes. So Ray places,
starts and stops the actors, and requests travel here. The key that both ends must prove they hold
is made by the actor and handed over through Ray.
"""

import contextlib
import pickle
import secrets
import socket
import struct
import threading
from collections.abc import Callable
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import Any, NamedTuple

# What a connection raises when its other end has died, stalled or is not who it should be.
BROKEN = (OSError, EOFError, AuthenticationError)

# Of those, what it raises when it has made no progress in mid-message for `_PATIENCE_SECONDS`.
STALLED = (TimeoutError, BlockingIOError)

_PATIENCE_SECONDS = 0.5
_HANDSHAKE_SECONDS = 10.0


class Endpoint(NamedTuple):
    host: str
    port: int
    key: bytes


def listen(host: str, answer: Callable[[Any, Callable[[], bool]], Any]) -> Endpoint:
    """Answer requests in the background, with a thread for each connection.

    `answer` also gets a test of whether the caller has left: it sends nothing while it waits.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, 0), family=family, backlog=1_024)
    key = secrets.token_bytes(32)

    def serve(peer: socket.socket) -> None:
        with peer, contextlib.suppress(*BROKEN), _wrap(peer, _HANDSHAKE_SECONDS) as connection:
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            _set_timeout(peer, 0)
            while True:
                connection.send_bytes(pickle.dumps(answer(connection.recv(), connection.poll)))

    def accept() -> None:
        while True:
            with contextlib.suppress(OSError):
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return Endpoint(host, listener.getsockname()[1], key)


class Channel:
    """A pool of connections to one endpoint, each carrying one request at a time."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._idle: list[Connection] = []

    def send(self, request: bytes) -> Connection:
        """Send a pickle. Pass the connection to `receive` once it is readable, or close it."""
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        connection.send_bytes(request)
        return connection

    def receive(self, connection: Connection) -> Any:
        answer = pickle.loads(connection.recv_bytes())
        self._idle.append(connection)
        return answer

    def _connect(self) -> Connection:
        host, port, key = self._endpoint
        with socket.create_connection((host, port), _PATIENCE_SECONDS) as peer:
            connection = _wrap(peer, _PATIENCE_SECONDS)
        answer_challenge(connection, key)
        deliver_challenge(connection, key)
        return connection


def _wrap(peer: socket.socket, patience: float) -> Connection:
    peer.setblocking(True)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    _set_timeout(peer, patience)
    return Connection(peer.dup().detach())


def _set_timeout(peer: socket.socket, seconds: float) -> None:
    """`Connection` reads the descriptor itself, so only the kernel's timeouts apply. 0 is none."""
    interval = struct.pack("ll", int(seconds), int(seconds % 1 * 1e6))
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, interval)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, interval)
