"""The commands, over gRPC."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import grpc

from fuzzy_protos.backend import Stream
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import (
    DeadlineError,
    InvalidInputError,
    UnavailableError,
    error_for_status,
)
from fuzzy_protos.queries import (
    Query,
    QueryList,
    QuoteCheck,
    Removal,
    ReuseRequest,
    StatusRequest,
    Upload,
)
from fuzzy_protos.results import Change, MatchBatch, QueryResult, ReuseUpdate, Status, Verification
from fuzzy_protos.v1.fuzzygrid_pb2_grpc import FuzzyGridStub
from fuzzy_protos.wire import ERROR_MARK, from_message, to_message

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
    # Reads a stream on the calling thread instead of starting one for each call.
    ("SingleThreadedUnaryStream", 1),
]


class Connection:
    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        if not host or "/" in host or not port.isdecimal() or int(port) > 65_535:
            raise InvalidInputError(f"the server's address is {address!r}; write it as HOST:PORT")
        self._address = address
        self._channel = grpc.insecure_channel(f"dns:///{address}", _OPTIONS)
        self._stub = FuzzyGridStub(self._channel)

    def search(self, query: Query, deadline: Deadline) -> Stream[MatchBatch]:
        return self._stream(self._stub.Search, to_message(query), deadline)

    def search_many(self, queries: QueryList, deadline: Deadline) -> Stream[QueryResult]:
        return self._stream(self._stub.SearchMany, to_message(queries), deadline)

    def verify(self, checks: Iterable[QuoteCheck], deadline: Deadline) -> Stream[Verification]:
        return self._exchange(self._stub.Verify, checks, deadline)

    def reuse(self, request: ReuseRequest, deadline: Deadline) -> Stream[ReuseUpdate]:
        return self._stream(self._stub.Reuse, to_message(request), deadline)

    def status(self, request: StatusRequest, deadline: Deadline) -> Status:
        return self._call(self._stub.GetStatus, to_message(request), deadline)  # type: ignore[no-any-return]

    def add(self, uploads: Iterable[Upload], deadline: Deadline) -> Stream[Change]:
        return self._exchange(self._stub.Add, uploads, deadline)

    def remove(self, removal: Removal, deadline: Deadline) -> Stream[Change]:
        return self._stream(self._stub.Remove, to_message(removal), deadline)

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: Any, request: Any, deadline: Deadline) -> Any:
        with self._translating_errors():
            return from_message(method(request, timeout=deadline.remaining()))

    def _stream(self, method: Any, request: Any, deadline: Deadline) -> Stream[Any]:
        call = method(request, timeout=deadline.remaining())
        try:
            with self._translating_errors():
                yield from map(from_message, call)
        finally:
            call.cancel()

    def _exchange(self, method: Any, requests: Iterable[Any], deadline: Deadline) -> Stream[Any]:
        """Streams both ways. gRPC reads `requests` on a thread that would only log their errors."""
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
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code = error.code()
            if code == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise DeadlineError from error
            if any(item.key == ERROR_MARK for item in error.trailing_metadata() or ()):
                raise error_for_status(code.name, error.details() or "") from error
            if code not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                message = f"the server at {self._address} refused the call: {error.details()}"
                raise error_for_status(code.name, message) from error
            raise UnavailableError(
                f"no server answers at {self._address}; start one with `fuzzy-server DIR`, "
                "or do without: `fuzzy-client search DIR PHRASE THRESHOLD`"
            ) from error
