"""Turns a program's outcome into its exit status."""

import logging
import sys
from collections.abc import Callable

from fuzzy_client.console.terminal import NoticeHandler
from fuzzy_core.errors import FuzzyError, naming_missing_parts

log = logging.getLogger(__name__)

TROUBLE = 2


def exit_status(
    program: str, run: Callable[[], int | None], *, interrupted: int = 130, cut_off: int = 0
) -> int:
    """Call `run`, report any error on standard error, and return the program's exit status.

    `interrupted` is the status after Ctrl-C, and `cut_off` the status if the output pipe closes
    early.
    """
    logging.getLogger().handlers = [NoticeHandler(program)]
    try:
        with naming_missing_parts():
            try:
                return run() or 0
            finally:
                sys.stdout.flush()
    except KeyboardInterrupt:
        return interrupted
    except BrokenPipeError:
        return cut_off
    except FuzzyError as error:
        log.error("%s", error)
    except OSError as error:
        log.error("%s: %s", error.filename or "cannot write the output", error.strerror)
    except Exception:  # Python's own exit status would read as "nothing found"
        sys.excepthook(*sys.exc_info())
    return TROUBLE
