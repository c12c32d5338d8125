"""The commands, as both a coordinator and a connection to one offer them."""

from collections.abc import Generator, Iterable
from typing import Protocol, TypeVar

from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import Query, Removal, StatusRequest, Upload
from fuzzy_protos.results import Change, MatchBatch, Status

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051

T = TypeVar("T")
# Closing a stream stops the work behind it.
Stream = Generator[T, None, None]


class Backend(Protocol):
    def search(self, query: Query, deadline: Deadline) -> Stream[MatchBatch]: ...

    def status(self, request: StatusRequest, deadline: Deadline) -> Status: ...

    def add(self, uploads: Iterable[Upload], deadline: Deadline) -> Stream[Change]: ...

    def remove(self, removal: Removal, deadline: Deadline) -> Stream[Change]: ...

    def close(self) -> None: ...
