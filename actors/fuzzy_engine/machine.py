"""What this process may use."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
from functools import cache
from pathlib import Path

_M_ARENA_MAX = -8
_PR_SET_PDEATHSIG = 1
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def usable_memory() -> int:
    """In bytes: the machine's, or its container's."""
    import psutil

    sizes = [int(psutil.virtual_memory().total)]
    for name in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            sizes.append(int(Path(name).read_text()))
    return min(sizes)


def be_expendable() -> None:
    """Have Linux end this process with the thread that started it, and first if memory runs out."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def allow_open_files() -> None:
    """Every pack and mapped segment keeps a file open, and the usual limit is as low as 256."""
    import resource  # Windows has none

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def release_build_memory() -> None:
    """Give back what indexing leaves: 27 MB of chardet's models, and what glibc has kept."""
    for name in [name for name in sys.modules if name.startswith("chardet.")]:
        for member in vars(sys.modules[name]).values():
            if hasattr(member, "cache_clear"):
                member.cache_clear()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def settle_garbage_collector() -> None:
    """Call once loaded. Otherwise each large answer has it walk every library's objects again."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


def share_heaps() -> None:
    """glibc gives each thread a heap that keeps its own peak, so memory would creep up."""
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
