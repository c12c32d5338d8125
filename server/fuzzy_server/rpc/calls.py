"""What every call to the server goes through, over gRPC or from the web page."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from fuzzy_client.client import Client, client_for
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import FuzzyError
from fuzzy_core.streams import Stream
from fuzzy_protos.backend import Backend
from fuzzy_protos.methods import Asked, Given, Length, Method
from fuzzy_protos.wire import routes
from fuzzy_server.monitoring.metrics import record_call
from fuzzy_server.rpc.admission import Admission, Ticket

log = logging.getLogger(__name__)


@contextmanager
def admitted(
    admission: Admission,
    method: Method[Any, Any],
    cancel: Callable[[], object],
    query: str | None = None,
) -> Iterator[Ticket]:
    """Hold a place for one call, and record the call in the metrics and the log when it ends.

    An unexpected exception is logged, and replaced by a `FuzzyError` that is safe to show.
    """
    start, status = time.perf_counter(), "CANCELLED"
    try:
        with admission.admit(cancel) as ticket:
            if method.length == Length.LONG:
                admission.prolong(ticket)
            yield ticket
        status = "OK"
    except FuzzyError as error:
        status = error.status
        raise
    except Exception as error:
        status = FuzzyError.status
        log.exception("a call failed")
        raise FuzzyError("the server failed; its log has the cause") from error
    finally:
        record_call(method.name, status, time.perf_counter() - start, query)


def paced(
    admission: Admission, method: Method[Any, Any], ticket: Ticket, answers: Stream[Given]
) -> Stream[Given]:
    """Yield a call's answers. A growing call must win a long call's place to give a second."""
    with closing(answers):
        for number, answer in enumerate(answers):
            if number and method.length == Length.GROWING:
                admission.prolong(ticket)
            yield answer


def admitted_client(coordinator: Backend, admission: Admission) -> Client:
    """Make a client in the server's own process, whose calls are admitted and counted as RPCs.

    The text of its queries is never logged, since a search on the web page may be private.
    """
    return client_for(_AdmittedBackend(coordinator, admission))


class _AdmittedBackend:
    """Passes calls through admission to the coordinator, with no network and no protobuf."""

    def __init__(self, coordinator: Backend, admission: Admission) -> None:
        self._coordinator, self._admission = coordinator, admission
        self._streaming = {route.method for route in routes() if route.gives_stream}

    def call(self, method: Method[Asked, Given], request: Asked, deadline: Deadline) -> Given:
        if method in self._streaming:
            return self._stream(method, request, deadline)  # type: ignore[return-value]
        with admitted(self._admission, method, deadline.cancel):
            return self._coordinator.call(method, request, deadline)

    def close(self) -> None:
        """Do nothing: the coordinator belongs to the server, which closes it."""

    def _stream(self, method: Method[Any, Any], request: Any, deadline: Deadline) -> Stream[Any]:
        with admitted(self._admission, method, deadline.cancel) as ticket:
            answers = self._coordinator.call(method, request, deadline)
            with closing(paced(self._admission, method, ticket, answers)) as own:
                yield from ticket.answering(own)
