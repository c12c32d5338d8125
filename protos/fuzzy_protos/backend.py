"""The commands, as both a coordinator and a connection to one offer them."""

from collections.abc import Generator
from typing import Protocol, TypeVar

from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import Query, StatusRequest
from fuzzy_protos.results import MatchBatch, Status

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051

T = TypeVar("T")
# Closing a stream stops the work behind it.
Stream = Generator[T, None, None]


class Backend(Protocol):
    def search(self, query: Query, deadline: Deadline) -> Stream[MatchBatch]: ...

    def status(self, request: StatusRequest, deadline: Deadline) -> Status: ...

    def close(self) -> None: ...
