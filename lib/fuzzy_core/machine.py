"""Measures the cores and memory that this process may use, and tunes its use of them."""

import contextlib
import ctypes
import gc
import math
import os
import signal
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_M_ARENA_MAX = -8
_PR_SET_PDEATHSIG = 1
_ROOT = Path("/")


def usable_cores() -> int:
    """The number of cores that this process may run on, within its container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_quotas(_ROOT)])


@cache
def usable_memory() -> int:
    """The bytes of memory that this process may use: the machine's, or its container's limit."""
    import psutil

    sizes = [int(psutil.virtual_memory().total)]
    for group, version in _control_groups(_ROOT, "memory"):
        name = "memory.max" if version == 2 else "memory.limit_in_bytes"
        with contextlib.suppress(OSError, ValueError):
            sizes.append(int((group / name).read_text()))
    return min(sizes)


@cache
def _cpu_quotas(root: Path) -> list[int]:
    """The CPU quota of each control group that has one, rounded up to whole cores."""
    quotas = []
    for group, version in _control_groups(root, "cpu"):
        names = ["cpu.max"] if version == 2 else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        with contextlib.suppress(OSError, ValueError):  # no limit is "max", or -1
            quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
            if quota > 0 and period > 0:
                quotas.append(math.ceil(quota / period))
    return quotas


def _control_groups(root: Path, controller: str) -> Iterator[tuple[Path, int]]:
    """The folders of this process's cgroup and of those above it, each with its cgroup version.

    A container may be told its group's path on the host, yet have that group mounted at the top.
    """
    paths = {1: "", 2: ""}
    with contextlib.suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                paths[1 if controllers else 2] = path
    for version, path in paths.items():
        top = root / "sys/fs/cgroup" / (controller if version == 1 else "")
        own = Path(path.lstrip("/"))
        yield from ((top / each, version) for each in (own, *own.parents))


def be_expendable() -> None:
    """Ask Linux to kill this process when its parent thread ends, and first if memory runs out."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def allow_open_files() -> None:
    """Raise this process's limit on open files as far as is allowed.

    Every pack and mapped segment keeps a file open, and the usual limit is as low as 256.
    """
    import resource  # Windows has none

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def release_build_memory() -> None:
    """Free what indexing leaves in memory: 27 MB of chardet's models, and glibc's spare heap."""
    for name in [name for name in sys.modules if name.startswith("chardet.")]:
        for member in vars(sys.modules[name]).values():
            if hasattr(member, "cache_clear"):
                member.cache_clear()
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def settle_garbage_collector() -> None:
    """Make the garbage collector skip all existing objects, and run less often.

    Call this once everything is loaded. Otherwise each large answer makes the collector walk every
    library's objects again.
    """
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


def share_heaps() -> None:
    """Make all threads share two glibc heaps, to keep memory from creeping up.

    By default each thread gets its own heap, which stays as large as it has ever been.
    """
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
