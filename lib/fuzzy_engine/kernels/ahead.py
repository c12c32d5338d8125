"""Compiles a search's kernels in a second process, while this one compiles those that index.

Their argument types are only known once there is an index, so `scripts/record-kernels` lists them.
A line that is out of date costs time, and nothing else.
"""

import atexit
import importlib
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fuzzy_core.machine import usable_cores

LIST = Path(__file__).with_suffix(".txt")
_POLL_SECONDS, _LONGEST_WAIT_SECONDS = 0.01, 60

_allowed = False
_process: subprocess.Popen[bytes] | None = None


def allow() -> None:
    """For a process that both indexes and searches. Nothing starts until a kernel is missing."""
    global _allowed
    _allowed = usable_cores() > 1


def before_compiling(saved: Any, signature: Any) -> None:
    """Starts the other process or, if it has this kernel to compile, waits for that."""
    global _allowed, _process
    if not _allowed and not _process:
        return
    if any(kernel._cache is saved and listed == signature for kernel, listed in _listed()):
        expiry = time.monotonic() + _LONGEST_WAIT_SECONDS
        while _process and _process.poll() is None and time.monotonic() < expiry:
            if saved.holds(signature):
                return
            time.sleep(_POLL_SECONDS)
    elif _allowed and not any(kernel._cache.holds(listed) for kernel, listed in _listed()):
        _allowed, nowhere = False, subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__]
        try:
            _process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
        except OSError:
            return
        atexit.register(_process.wait)
        atexit.register(_process.kill)


@cache
def _listed() -> list[tuple[Any, tuple[Any, ...]]]:
    listed = []
    for line in LIST.read_text().splitlines():
        module, name, signature = line.split(" ", 2)
        if kernel := getattr(importlib.import_module(module), name, None):
            with suppress(NameError):
                listed.append((kernel, eval(signature, _types_by_name())))
    return listed


def _types_by_name() -> dict[str, Any]:
    """Numba's, and those that the kernels imported so far define."""
    from numba import types

    ours = [each for name, each in sys.modules.copy().items() if name.startswith(__package__)]
    values = [value for module in (types, *ours) for value in vars(module).values()]
    return {**vars(types), **{each.name: each for each in values if isinstance(each, types.Type)}}


if __name__ == "__main__":
    import gc

    gc.disable()
    for each, arguments in _listed():
        each.compile(arguments)
