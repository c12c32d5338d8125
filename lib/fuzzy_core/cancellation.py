"""Lets work on a thread notice that its caller has given up, and stop."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import FuzzyError

# How often a thread that is waiting for jobs checks whether they have been cancelled.
PATIENCE_SECONDS = 0.1


class Flag(Protocol):
    """Anything that can say whether it is set, such as a `threading.Event`."""

    def is_set(self) -> bool: ...


cancelled: ContextVar[Flag | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Raised inside work that is no longer wanted.

    It is not an `Exception`, so that a file reader does not catch it and report the file as
    damaged.
    """


def stop_if_cancelled() -> None:
    """Raise `Cancelled` if the caller of the current work has given up."""
    if (event := cancelled.get()) and event.is_set():
        raise Cancelled


@contextmanager
def cancelled_by(deadline: Deadline) -> Iterator[None]:
    """Cancel the work in this block when `deadline` passes or is cancelled, and raise its error."""
    token = cancelled.set(_Ended(deadline))
    try:
        yield
    except Cancelled:
        deadline.check()
        raise
    finally:
        cancelled.reset(token)


class _Ended(NamedTuple):
    """A `Flag` that is set once a deadline has passed or been cancelled."""

    deadline: Deadline

    def is_set(self) -> bool:
        try:
            self.deadline.check()
        except FuzzyError:
            return True
        return False
