"""The commands, as both a coordinator and a connection to one offer them."""

from collections.abc import Generator, Iterable
from typing import Protocol, TypeVar

from fuzzy_protos import queries, results
from fuzzy_protos.deadline import Deadline

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051

T = TypeVar("T")
# Closing a stream stops the work behind it.
Stream = Generator[T, None, None]


class Backend(Protocol):
    def search(self, query: queries.Query, deadline: Deadline) -> Stream[results.MatchBatch]: ...

    def search_many(
        self, batch: queries.QueryList, deadline: Deadline
    ) -> Stream[results.QueryResult]: ...

    def verify(
        self, checks: Iterable[queries.QuoteCheck], deadline: Deadline
    ) -> Stream[results.Verification]: ...

    def reuse(
        self, request: queries.ReuseRequest, deadline: Deadline
    ) -> Stream[results.ReuseUpdate]: ...

    def rank(self, request: queries.RankRequest, deadline: Deadline) -> Stream[results.Ranking]: ...

    def locate(
        self, request: queries.LocateRequest, deadline: Deadline
    ) -> Stream[results.MatchBatch]: ...

    def explain(
        self, request: queries.LocateRequest, deadline: Deadline
    ) -> results.Explanation: ...

    def cloud(
        self, request: queries.CloudRequest, deadline: Deadline
    ) -> Stream[results.CloudUpdate]: ...

    def status(self, request: queries.StatusRequest, deadline: Deadline) -> results.Status: ...

    def add(
        self, uploads: Iterable[queries.Upload], deadline: Deadline
    ) -> Stream[results.Change]: ...

    def remove(self, removal: queries.Removal, deadline: Deadline) -> Stream[results.Change]: ...

    def crawl(
        self, request: queries.CrawlRequest, deadline: Deadline
    ) -> Stream[results.CrawlUpdate]: ...

    def close(self) -> None: ...
