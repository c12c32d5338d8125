"""Tells the user when kernels are being compiled, and puts other cores to work on them.

This module does not import Numba.
"""

import atexit
import logging
import subprocess
import sys
import threading
from contextlib import suppress

from fuzzy_core.machine import usable_cores

log = logging.getLogger(__name__)

# These take longer to compile than all the kernels that build an index. See `ahead`.
SLOW_KERNELS = "find_windows", "cut_windows"

# Set once this process has had to wait for a kernel to be compiled.
announced = threading.Event()
_announcing = threading.Lock()
_helpers_allowed = False


def announce() -> None:
    """Tell the user that they are waiting for the compiler. Only the first call says anything."""
    with _announcing:
        if not announced.is_set():
            announced.set()
            log.warning("compiling the search code for this machine; its first use takes longer")


def keep_quiet() -> None:
    """Leave the notice to the process that started this one."""
    announced.set()


def allow_helpers() -> None:
    """Let `start_helpers` act. This is for a process that both builds an index and searches it."""
    global _helpers_allowed
    _helpers_allowed = usable_cores() > 1


def start_helpers() -> None:
    """Start a process to compile each of the slow kernels, if allowed and not already done."""
    global _helpers_allowed
    if not _helpers_allowed:
        return
    _helpers_allowed, nowhere = False, subprocess.DEVNULL
    for name in SLOW_KERNELS:
        command = [sys.executable, "-P", "-m", f"{__package__}.ahead", name]
        with suppress(OSError):  # this process then compiles the kernel itself
            helper = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            atexit.register(helper.wait)
            atexit.register(helper.kill)
