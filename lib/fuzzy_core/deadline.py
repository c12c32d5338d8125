"""How long a call may take, and whether its caller still wants it."""

import time

from fuzzy_core.errors import CancelledError, DeadlineError


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._expiry = None if seconds is None else time.monotonic() + seconds
        self._cancelled = False

    def remaining(self) -> float | None:
        return None if self._expiry is None else max(self._expiry - time.monotonic(), 0)

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self.remaining() == 0:
            raise DeadlineError
        if self._cancelled:
            raise CancelledError("the call was cancelled")
