"""The gRPC face of the coordinator."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc import ServicerContext as Context

from fuzzy_protos.backend import Stream
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import FuzzyError, InvalidInputError
from fuzzy_protos.results import MatchBatch, QueryResult
from fuzzy_protos.wire import ERROR_MARK, from_message, to_message
from fuzzy_server.coordinator.commands import Coordinator
from fuzzy_server.monitoring.metrics import record_call
from fuzzy_server.rpc.admission import Admission, Ticket

log = logging.getLogger(__name__)

# gRPC clients refuse more than 4 MiB unless told otherwise.
_LARGEST_MESSAGE = 4_000_000
# gRPC documents the lack of a deadline as None, but reports one in the far future.
_FOREVER_SECONDS = 1e8
# A call that sends more answers than this is a long one.
_SHORT_ANSWERS = 1
_CRAWLS = ("Crawl", "CrawlCloud")
_QUERY_FIELDS = ("phrase", "word", "term", "queries")


class Servicer:
    def __init__(
        self, coordinator: Coordinator, admission: Admission, *, log_queries: bool
    ) -> None:
        self._coordinator = coordinator
        self._admission = admission
        self._log_queries = log_queries

    def Search(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Search", self._coordinator.search, request, context)

    def SearchMany(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("SearchMany", self._coordinator.search_many, request, context)

    def Verify(self, requests: Any, context: Context) -> Iterator[Any]:
        return self._stream("Verify", self._coordinator.verify, requests, context)

    def Reuse(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Reuse", self._coordinator.reuse, request, context)

    def Rank(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Rank", self._coordinator.rank, request, context)

    def Locate(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Locate", self._coordinator.locate, request, context)

    def Explain(self, request: Any, context: Context) -> Any:
        with self._call("Explain", request, context) as (deadline, ticket):
            self._admission.prolong(ticket)
            return to_message(self._coordinator.explain(from_message(request), deadline))

    def MakeCloud(self, request: Any, context: Context) -> Iterator[Any]:
        if request.starts:  # a token that may only read gets this far
            abort(context, InvalidInputError("a cloud from the web needs CrawlCloud"))
        return self._stream("MakeCloud", self._coordinator.cloud, request, context)

    def CrawlCloud(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("CrawlCloud", self._coordinator.cloud, request, context)

    def Add(self, requests: Any, context: Context) -> Iterator[Any]:
        return self._stream("Add", self._coordinator.add, requests, context)

    def Remove(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Remove", self._coordinator.remove, request, context)

    def Crawl(self, request: Any, context: Context) -> Iterator[Any]:
        return self._stream("Crawl", self._coordinator.crawl, request, context)

    def GetStatus(self, request: Any, context: Context) -> Any:
        with self._call("GetStatus", request, context) as (deadline, _):
            return to_message(self._coordinator.status(from_message(request), deadline))

    def _stream(
        self,
        method: str,
        command: Callable[[Any, Deadline], Stream[Any]],
        request: Any,
        context: Context,
    ) -> Iterator[Any]:
        """`request` is a message or a stream of them."""
        with self._call(method, request, context) as (deadline, ticket):
            single = isinstance(request, Message)
            plain = (
                from_message(request)
                if single
                else map(from_message, ticket.watching(request, sending=False))
            )
            if not single or method in _CRAWLS:  # so that none is refused after it has begun
                self._admission.prolong(ticket)
            with contextlib.closing(command(plain, deadline)) as answers:
                for number, answer in enumerate(answers):
                    if number >= _SHORT_ANSWERS and method != "Remove":  # which is done by now
                        self._admission.prolong(ticket)
                    yield from ticket.watching(_messages(answer), sending=True)

    @contextlib.contextmanager
    def _call(
        self, method: str, request: Any, context: Context
    ) -> Iterator[tuple[Deadline, Ticket]]:
        """Admits a call, gives it its deadline, turns its errors into statuses, and records it."""
        start, status = time.perf_counter(), "CANCELLED"
        remaining = context.time_remaining()
        deadline = Deadline(
            None if remaining is None or remaining > _FOREVER_SECONDS else remaining
        )
        if not context.add_callback(deadline.cancel):  # the caller has left already
            deadline.cancel()
        try:
            with self._admission.admit(context.cancel) as ticket:
                yield deadline, ticket
            status = "OK"
        except FuzzyError as error:
            status = error.status
            abort(context, error)
        except grpc.RpcError:  # the caller left in mid-request
            raise
        except Exception:
            status = FuzzyError.status
            log.exception("a call failed")
            abort(context, FuzzyError("the server failed; its log has the cause"))
        finally:
            texts = (getattr(request, name, None) for name in _QUERY_FIELDS * self._log_queries)
            query = next((str(text)[:2_000] for text in texts if text), None)
            record_call(method, status, time.perf_counter() - start, query)


def abort(context: Context, error: FuzzyError) -> None:
    context.set_trailing_metadata(((ERROR_MARK, "1"),))
    # Trailers are limited in size, and a message may quote the request.
    context.abort(grpc.StatusCode[error.status], str(error)[:600])


def _messages(answer: Any) -> Iterator[Any]:
    """One message, or several if the answer has matches and would be too large."""
    message = to_message(answer)
    batch: Any = answer.matches if isinstance(answer, QueryResult) else answer
    count = len(batch.text) if isinstance(batch, MatchBatch) else 0
    if count < 2 or message.ByteSize() <= _LARGEST_MESSAGE:
        yield message
        return
    for half in (batch.part(0, count // 2), batch.part(count // 2, count)):
        yield from _messages(half if batch is answer else answer._replace(matches=half))
