"""The commands, as both a coordinator and a connection to one offer them."""

from collections.abc import Generator, Iterable
from typing import Protocol, TypeVar

from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import (
    CloudRequest,
    CrawlRequest,
    LocateRequest,
    Query,
    QueryList,
    QuoteCheck,
    RankRequest,
    Removal,
    ReuseRequest,
    StatusRequest,
    Upload,
)
from fuzzy_protos.results import (
    Change,
    CloudUpdate,
    CrawlUpdate,
    Explanation,
    MatchBatch,
    QueryResult,
    Ranking,
    ReuseUpdate,
    Status,
    Verification,
)

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051

T = TypeVar("T")
# Closing a stream stops the work behind it.
Stream = Generator[T, None, None]


class Backend(Protocol):
    def search(self, query: Query, deadline: Deadline) -> Stream[MatchBatch]: ...

    def search_many(self, batch: QueryList, deadline: Deadline) -> Stream[QueryResult]: ...

    def verify(self, checks: Iterable[QuoteCheck], deadline: Deadline) -> Stream[Verification]: ...

    def reuse(self, request: ReuseRequest, deadline: Deadline) -> Stream[ReuseUpdate]: ...

    def rank(self, request: RankRequest, deadline: Deadline) -> Stream[Ranking]: ...

    def locate(self, request: LocateRequest, deadline: Deadline) -> Stream[MatchBatch]: ...

    def explain(self, request: LocateRequest, deadline: Deadline) -> Explanation: ...

    def cloud(self, request: CloudRequest, deadline: Deadline) -> Stream[CloudUpdate]: ...

    def status(self, request: StatusRequest, deadline: Deadline) -> Status: ...

    def add(self, uploads: Iterable[Upload], deadline: Deadline) -> Stream[Change]: ...

    def remove(self, removal: Removal, deadline: Deadline) -> Stream[Change]: ...

    def crawl(self, request: CrawlRequest, deadline: Deadline) -> Stream[CrawlUpdate]: ...

    def close(self) -> None: ...
