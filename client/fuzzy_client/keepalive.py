"""Detects a server that has stopped answering in the middle of a call."""

import threading
from collections.abc import Callable
from typing import Any

import grpc

_SECONDS = 10.0
_PROBE = "/grpc.health.v1.Health/Check"


class Keepalive:
    """Checks the server's health now and then during calls, and reports if nothing comes back.

    Enter it for each call. gRPC's own pings are no use here: a server or proxy that has not been
    told to expect them ends the calls of a client that sends them.
    """

    def __init__(self, channel: grpc.Channel, on_silence: Callable[[], None]) -> None:
        self.silent = False
        self._channel, self._on_silence = channel, on_silence
        self._lock, self._closed = threading.Lock(), threading.Event()
        # A list, whose changes need no lock: the garbage collector may end a call at any point.
        self._calls: list[None] = []
        self._watching = False

    def __enter__(self) -> None:
        self._calls.append(None)
        with self._lock:
            if not self._watching:
                threading.Thread(target=self._watch, name="keepalive", daemon=True).start()
                self._watching = True

    def __exit__(self, *_exception: object) -> None:
        self._calls.pop()

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.wait(_SECONDS):
            with self._lock:
                if not self._calls:
                    self._watching = False
                    return
            # Twice, as this process may itself have been suspended during one.
            if not (self._answers() or self._answers()):
                self.silent = True
                self._on_silence()
                return

    def _answers(self) -> bool:
        try:
            probe: Any = self._channel.unary_unary(_PROBE)
            probe(b"", timeout=_SECONDS)
        except grpc.RpcError as error:
            return error.code() != grpc.StatusCode.DEADLINE_EXCEEDED
        except ValueError:  # the channel was closed meanwhile
            pass
        return True
