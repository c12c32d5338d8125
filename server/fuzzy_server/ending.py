"""Ends the process even if a thread is stuck, as one is in a call to a dead Ray node.

Nothing is lost: the data on disk is always consistent, and the reaper ends Ray's processes.
"""

import atexit
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from fuzzy_client.console.programs import TROUBLE
from fuzzy_core.errors import FuzzyError

log = logging.getLogger(__name__)

_CLEAN_UP_SECONDS = 15.0
_CHECK_SECONDS = 1.0


def exit_now(status: int) -> NoReturn:
    """Run the exit handlers and end the process, without waiting for other threads."""
    atexit._run_exitfuncs()
    os._exit(status)


def exit_within(seconds: float, status: int, reason: str) -> None:
    """Start a timer that logs `reason` and ends the process if it has not ended by itself.

    The timer allows `seconds`, plus time for cleaning up.
    """

    def leave() -> None:
        log.error("%s", reason)
        os._exit(status)

    timer = threading.Timer(seconds + _CLEAN_UP_SECONDS, leave)
    timer.daemon = True
    timer.start()


@contextmanager
def exiting_if_lost(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` every second during the block, and end the process soon after it fails.

    This works even if the main thread is stuck.
    """
    left = threading.Event()

    def lost() -> bool:
        try:
            check()
        except FuzzyError as error:
            exit_within(0, TROUBLE, str(error))
            return True
        return False

    def watch() -> None:
        while not (left.wait(_CHECK_SECONDS) or lost()):
            pass

    threading.Thread(target=watch, name="cluster", daemon=True).start()
    try:
        yield
    finally:
        left.set()
        lost()
