"""The gRPC face of the coordinator."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import grpc

from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.results import MatchBatch
from fuzzy_protos.wire import ERROR_MARK, from_message, to_message
from fuzzy_server.coordinator import Coordinator

log = logging.getLogger(__name__)

# gRPC clients refuse more than 4 MiB unless told otherwise.
_LARGEST_MESSAGE = 4_000_000
# gRPC reports the lack of a deadline as one in the far future.
_FOREVER_SECONDS = 1e8


class FuzzyGridService:
    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator

    def Search(self, request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with self._call(context) as deadline:
            batches = self._coordinator.search(from_message(request), deadline)
            with contextlib.closing(batches):
                for batch in batches:
                    yield from _messages(batch)

    def GetStatus(self, request: Any, context: grpc.ServicerContext) -> Any:
        with self._call(context) as deadline:
            return to_message(self._coordinator.status(from_message(request), deadline))

    def Add(self, requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with self._call(context) as deadline:
            yield from map(to_message, self._coordinator.add(map(from_message, requests), deadline))

    def Remove(self, request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with self._call(context) as deadline:
            yield from map(to_message, self._coordinator.remove(from_message(request), deadline))

    @contextlib.contextmanager
    def _call(self, context: grpc.ServicerContext) -> Iterator[Deadline]:
        """Gives a call its deadline, and turns its errors into statuses."""
        remaining = context.time_remaining()
        deadline = Deadline(remaining if remaining < _FOREVER_SECONDS else None)
        context.add_callback(deadline.cancel)
        try:
            yield deadline
        except FuzzyError as error:
            _abort(context, error)
        except grpc.RpcError:  # the caller left in mid-request
            raise
        except Exception:
            log.exception("a call failed")
            _abort(context, FuzzyError("the server failed; its log has the cause"))


def _abort(context: grpc.ServicerContext, error: FuzzyError) -> None:
    context.set_trailing_metadata(((ERROR_MARK, "1"),))
    # Trailers are limited in size, and a message may quote the request.
    context.abort(grpc.StatusCode[error.status], str(error)[:600])


def _messages(batch: MatchBatch) -> Iterator[Any]:
    message, count = to_message(batch), len(batch.text)
    if count == 1 or message.ByteSize() <= _LARGEST_MESSAGE:
        yield message
    else:
        yield from _messages(batch.part(0, count // 2))
        yield from _messages(batch.part(count // 2, count))
