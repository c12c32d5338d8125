"""Requests over a Unix socket, for actors on this machine.

A Ray call would take about as long as the search: see the benchmark suite `transport`. The socket
lies in a folder that only its owner can enter, so whoever connects may be trusted with pickles.
"""

import contextlib
import pickle
import select
import socket
import struct
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from fuzzy_actors.links import PENDING, BrokenLinkError, Call
from fuzzy_engine.protocol.messages import Within

# The timeout for a stall in mid-message. `Connection` bypasses Python's socket timeouts.
_PATIENCE = struct.pack("ll", 0, 500_000)


def listen(path: str, answer: Callable[[bytes, Callable[[], bool]], bytes]) -> None:
    """Answer requests in the background, with a thread for each connection.

    `answer` also gets a test of whether the caller has left: it sends nothing while it waits.
    """
    listener = socket.create_server(path, family=socket.AF_UNIX, backlog=1_024)

    def serve(peer: socket.socket) -> None:
        with contextlib.suppress(OSError, EOFError), _wrap(peer) as connection:
            while True:
                connection.send_bytes(answer(connection.recv_bytes(), connection.poll))

    def accept() -> None:
        while True:
            with contextlib.suppress(OSError):
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


class SocketLink:
    """A pool of connections, each carrying one request at a time."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._idle: list[Connection] = []

    def send(self, request: Within[Any] | None) -> Call:
        return _SocketCall(self, pickle.dumps(request))

    def take(self) -> Connection:
        with contextlib.suppress(IndexError):
            return self._idle.pop()
        with socket.socket(socket.AF_UNIX) as peer:
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _PATIENCE)
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, _PATIENCE)
            peer.connect(self._path)
            return _wrap(peer)

    def give_back(self, connection: Connection) -> None:
        self._idle.append(connection)


class _SocketCall:
    """One request on a socket. It is sent again if it stalls, as the machine may only be busy."""

    def __init__(self, link: SocketLink, request: bytes) -> None:
        self._link, self._request = link, request
        self._connection: Connection | None = None
        try:
            self._send()
        except OSError as error:
            self._fail(error)

    def outcome(self, seconds: float) -> Any:
        try:
            connection = self._connection or self._send()
            poller = select.poll()
            poller.register(connection, select.POLLIN)
            if not poller.poll(seconds * 1_000):
                return PENDING
            answer = connection.recv_bytes()
        except (OSError, EOFError) as error:
            self._fail(error)
            return PENDING
        self._connection = None
        self._link.give_back(connection)
        return pickle.loads(answer)

    def cancel(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()

    def _send(self) -> Connection:
        self._connection = self._link.take()
        self._connection.send_bytes(self._request)
        return self._connection

    def _fail(self, error: Exception) -> None:
        self.cancel()
        if not isinstance(error, BlockingIOError):
            raise BrokenLinkError from error


def _wrap(peer: socket.socket) -> Connection:
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)  # a page goes in one write
    return Connection(peer.detach())
