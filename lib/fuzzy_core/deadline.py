"""Tracks how long a call may still take, and whether its caller has cancelled it."""

import time

from fuzzy_core.errors import CancelledError, DeadlineError


class Deadline:
    """The time limit of one call, which can also be cancelled.

    With no `seconds`, it never expires.
    """

    def __init__(self, seconds: float | None = None) -> None:
        self._expiry = None if seconds is None else time.monotonic() + seconds
        self._cancelled = False

    def remaining(self) -> float | None:
        """The seconds that are left, or None if there is no limit."""
        return None if self._expiry is None else max(self._expiry - time.monotonic(), 0)

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        """Raise an error if the time is up or the call was cancelled."""
        if self.remaining() == 0:
            raise DeadlineError
        if self._cancelled:
            raise CancelledError("the call was cancelled")
