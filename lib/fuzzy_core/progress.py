"""Defines the callback through which a long call reports its progress."""

from collections.abc import Callable

# Called with what is being done, how much of it is done, and the total if that is known.
ProgressReport = Callable[[str, int, int | None], None]


def no_progress(_task: str, _done: int, _total: int | None) -> None:
    pass
