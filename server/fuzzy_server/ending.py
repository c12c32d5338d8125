"""Ends the process although a thread is stuck, as one is for ever in a call to a dead Ray node.

That loses nothing: what is on disk is whole at every moment, and the reaper ends Ray's processes.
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
    """Python's own exit would first wait for the thread of every call."""
    atexit._run_exitfuncs()
    os._exit(status)


def exit_within(seconds: float, status: int, reason: str) -> None:
    """Unless the process has ended by itself after `seconds` and the time for cleaning up."""

    def leave() -> None:
        log.error("%s", reason)
        os._exit(status)

    timer = threading.Timer(seconds + _CLEAN_UP_SECONDS, leave)
    timer.daemon = True
    timer.start()


@contextmanager
def exiting_if_lost(check: Callable[[], None]) -> Iterator[None]:
    """Once `check` fails, the process ends even if its main thread is the one that is stuck."""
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
