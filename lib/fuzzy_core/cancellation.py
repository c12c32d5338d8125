"""How a job on a thread learns that nobody awaits it any more."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import FuzzyError

# How often a wait for jobs sees whether they are still wanted.
PATIENCE_SECONDS = 0.1


class Flag(Protocol):
    def is_set(self) -> bool: ...


cancelled: ContextVar[Flag | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, which a reader would blame on its file."""


def stop_if_cancelled() -> None:
    if (event := cancelled.get()) and event.is_set():
        raise Cancelled


@contextmanager
def cancelled_by(deadline: Deadline) -> Iterator[None]:
    """Work inside ends with its call, and with the call's error."""
    token = cancelled.set(_Ended(deadline))
    try:
        yield
    except Cancelled:
        deadline.check()
        raise
    finally:
        cancelled.reset(token)


class _Ended(NamedTuple):
    deadline: Deadline

    def is_set(self) -> bool:
        try:
            self.deadline.check()
        except FuzzyError:
            return True
        return False
