"""Sends a client's calls to a server over gRPC, and explains their failures."""

import contextlib
import ipaddress
import json
import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import grpc

from fuzzy_client.keepalive import Keepalive
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import (
    ClosedError,
    DeadlineError,
    InvalidInputError,
    UnavailableError,
    error_for_status,
)
from fuzzy_core.streams import Stream
from fuzzy_protos.methods import ADD, AccessScope, Asked, Given, Method
from fuzzy_protos.wire import ANY_SIZE, ERROR_MARK, SERVICE, from_message, routes, to_message

_OPTIONS = [
    # A web proxy in the environment must not see the user's queries.
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", -1),
    # Left to itself, gRPC grows a slow reader's buffer to many megabytes.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 4 << 20),
    # Notice soon that a server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    # Without this, a new channel would share the connection that an old one found silent.
    ("grpc.use_local_subchannel_pool", 1),
    # Reads a stream on the calling thread instead of starting one for each call.
    ("SingleThreadedUnaryStream", 1),
]


@cache
def _options() -> list[tuple[str, Any]]:
    """Give the options for a gRPC channel, including which calls it retries.

    A read is retried if a server cut it off before its first answer, so that another server can
    take it. An `add` is retried if it was cancelled, as happens when it reaches a server that is
    stopping.
    """

    def repeat(methods: list[Any], *statuses: str) -> dict[str, Any]:
        policy = {
            "maxAttempts": 4,
            "initialBackoff": "0.01s",
            "maxBackoff": "0.1s",
            "backoffMultiplier": 3,
            "retryableStatusCodes": statuses,
        }
        names = [{"service": SERVICE, "method": method.name} for method in methods]
        return {"name": names, "retryPolicy": policy}

    reads = [route.method for route in routes() if route.method.scope is AccessScope.READ]
    config = {
        "methodConfig": [repeat(reads, "UNAVAILABLE", "CANCELLED"), repeat([ADD], "CANCELLED")]
    }
    return [*_OPTIONS, ("grpc.service_config", json.dumps(config))]


class _Link:
    """One gRPC channel and its keepalive. It is replaced if the server stops answering."""

    def __init__(self, channel: grpc.Channel, on_silence: Callable[[], None]) -> None:
        self._channel = channel
        self.keepalive = Keepalive(channel, on_silence)
        self.senders = {
            route.method: getattr(channel, route.shape)(
                route.path,
                route.request.SerializeToString,
                route.answer.FromString,
                _registered_method=True,  # as generated stubs do, which saves work on each call
            )
            for route in routes()
        }

    def close(self) -> None:
        self.keepalive.close()
        self._channel.close()


class Connection:
    """The backend of a client that talks to a server."""

    def __init__(
        self, address: str, token: str | None, tls: bool | None, tls_ca: str | Path | None
    ) -> None:
        host, _, port = address.rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65_535:
            raise InvalidInputError(f"the server's address is {address!r}; write it as HOST:PORT")
        self._address = address
        token = (token or os.environ.get("FUZZY_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidInputError("the token must be one line of ASCII characters")
        self._metadata: tuple[tuple[str, str], ...] = ((ANY_SIZE, "1"),)
        if token:
            self._metadata += (("authorization", f"Bearer {token}"),)
        tls_ca = tls_ca or os.environ.get("FUZZY_TLS_CA")
        # A token leaves this machine unencrypted only on request.
        self._tls = bool(tls_ca or (token and not _is_loopback(host))) if tls is None else tls
        if self._tls:
            credentials = grpc.ssl_channel_credentials(_read_authority(tls_ca) if tls_ca else None)
            self._open = partial(grpc.secure_channel, f"dns:///{address}", credentials, _options())
        else:
            self._open = partial(grpc.insecure_channel, f"dns:///{address}", _options())
        self._routes = {route.method: route for route in routes()}
        self._link = _Link(self._open(), self._reconnect)
        self._closed = False

    def call(self, method: Method[Asked, Given], request: Asked, deadline: Deadline) -> Given:
        route = self._routes[method]
        answer: Any
        if route.takes_stream:
            answer = self._exchange(method, request, deadline)
        else:
            receive = self._stream if route.gives_stream else self._single
            answer = receive(method, to_message(request), deadline)
        return answer  # type: ignore[no-any-return]

    def close(self) -> None:
        self._closed = True
        self._link.close()

    def _reconnect(self) -> None:
        silent, self._link = self._link, _Link(self._open(), self._reconnect)
        silent.close()
        if self._closed:
            self._link.close()

    def _single(self, method: Any, request: Any, deadline: Deadline) -> Any:
        with self._sender(method) as send:
            return from_message(
                send(request, timeout=deadline.remaining(), metadata=self._metadata)
            )

    def _stream(self, method: Any, request: Any, deadline: Deadline) -> Stream[Any]:
        with self._sender(method) as send:
            call = send(request, timeout=deadline.remaining(), metadata=self._metadata)
            try:
                yield from map(from_message, call)
            finally:
                call.cancel()

    def _exchange(self, method: Any, requests: Any, deadline: Deadline) -> Stream[Any]:
        """Make a call that streams both ways, and raise any error from reading `requests`.

        gRPC reads them on its own thread, which would only log the error.
        """
        failures = []

        def messages() -> Iterator[Any]:
            try:
                yield from map(to_message, requests)
            except Exception as error:
                failures.append(error)

        try:
            yield from self._stream(method, messages(), deadline)
        finally:
            if failures:
                raise failures[0]

    @contextlib.contextmanager
    def _sender(self, method: Any) -> Iterator[Any]:
        """Give the function that sends one call, and turn its gRPC errors into `FuzzyError`s."""
        link = self._link
        try:
            with link.keepalive:
                yield link.senders[method]
        except (grpc.RpcError, ValueError) as error:  # the last is how a closed channel refuses
            if self._closed:
                raise ClosedError from error
            if link.keepalive.silent:
                raise UnavailableError(f"{self._address} has stopped answering") from error
            if not isinstance(error, grpc.RpcError):
                raise
            code = error.code()
            if code == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise DeadlineError from error
            if any(item.key == ERROR_MARK for item in error.trailing_metadata() or ()):
                raise error_for_status(code.name, error.details() or "") from error
            if code == grpc.StatusCode.CANCELLED:
                message = f"{self._address} ended the call: it is stopping, or needed the room"
                raise UnavailableError(message) from error
            if code != grpc.StatusCode.UNAVAILABLE:
                message = f"the server at {self._address} refused the call: {error.details()}"
                raise error_for_status(code.name, message) from error
            raise UnavailableError(self._explain_silence(error.details() or "")) from error

    def _explain_silence(self, details: str) -> str:
        """Turn gRPC's description of a failed connection into advice for the user."""
        # gRPC gives the cause of a failed connection only as text.
        failed_to_connect = "failed to connect" in details
        if (
            failed_to_connect
            and self._tls
            and ("handshake" in details.lower() or "name" in details)
        ):
            return (
                f"TLS with {self._address} failed; give its authority's certificate with --tls-ca, "
                f"or use --no-tls if it has none ({details.rpartition('last error: ')[2]})"
            )
        if failed_to_connect and ("Socket closed" in details or "reset by peer" in details):
            return f"{self._address} closed the connection; if it uses TLS, add --tls or --tls-ca"
        return (
            f"no server answers at {self._address}; start one with `fuzzy-server DIR`, "
            "or do without: `fuzzy-client search DIR PHRASE THRESHOLD`, or `--dir DIR`"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _read_authority(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from error
