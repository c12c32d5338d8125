"""How a job on a thread learns that nobody awaits it any more."""

import threading
from contextvars import ContextVar

cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, which a reader would blame on its file."""


def stop_if_cancelled() -> None:
    if (event := cancelled.get()) and event.is_set():
        raise Cancelled
