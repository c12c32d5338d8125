"""Runs a reader in a process of its own, which is ended if it passes a limit.

A parser in C can crash, and cannot be interrupted in any other way. A process is started when one
is first needed, serves one file after another, and ends once it has been idle for a moment.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeVar

import psutil

from fuzzy_core.cancellation import Flag, cancelled, stop_if_cancelled
from fuzzy_core.machine import be_expendable, usable_memory
from fuzzy_documents.readers import limits
from fuzzy_documents.readers.errors import INTERRUPTED, NO_MEMORY, UnreadableError

T = TypeVar("T")
Work = Callable[[], Iterable[T]]

_TICK_SECONDS, _IDLE_SECONDS = 0.05, 2.0
# A process that still holds more memory than this is not reused, as the next file would be charged
# for it.
_MOST_KEPT_BYTES = 256 << 20
_FAULTS = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP")

_idle: list["_Process"] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


@dataclass
class _Task:
    size: int
    allowance: limits.Allowance
    cancelled: Flag | None
    seconds: float = 0
    verdict: str = ""  # why its process was ended

    def excess(self, seconds: float, memory: int) -> str:
        """Add `seconds` to the time used, and return the reason to stop the reader, or "" if none.

        The time is processor time, so a busy machine does not use it up.
        """
        self.seconds += seconds
        self.allowance.seconds -= seconds
        if self.cancelled and self.cancelled.is_set():
            return INTERRUPTED
        if self.seconds > (most := limits.most_seconds(self.size)):
            return f"oversized: takes more than {most:,.0f} s to read"
        if memory > (most_bytes := limits.most_memory(self.size)):
            return f"oversized: takes more than {most_bytes >> 20:,} MiB of memory to read"
        return NO_MEMORY if memory > usable_memory() * limits.MOST_MEMORY_SHARE else ""


def run_guarded(work: Work[T], size: int, allowance: limits.Allowance) -> Iterator[T]:
    """Run `work` in a separate process, and yield what it yields. It must be picklable.

    Raises `UnreadableError` if it crashes, or passes the time or memory limit for `size` bytes.
    """
    process, finished = _take(), False
    process.task = _Task(min(size, allowance.plausible), allowance, cancelled.get())
    try:
        process.send(work)
        del work
        while not isinstance(item := process.receive(), Exception | None):
            yield item
        finished = True
    finally:
        process.release(reusable=finished)
    if item:
        raise item


def _take() -> "_Process":
    with contextlib.suppress(IndexError):
        while not (process := _idle.pop()).is_fit():
            process.release(reusable=False)
        return process
    try:
        return _Process()
    except OSError as error:
        raise UnreadableError(f"{INTERRUPTED}: no reader could start: {error.strerror}") from error


class _Process:
    def __init__(self) -> None:
        self.task: _Task | None = None
        self._killed = False
        self._memory = 0
        self._used = time.monotonic()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._watch, args=[started], name="reader", daemon=True).start()
        self._child = started.result()

    def is_fit(self) -> bool:
        return not self._killed and self._memory < _MOST_KEPT_BYTES and self._child.poll() is None

    def send(self, work: Work[object]) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError):  # `receive` finds out why
            pickle.dump(work, self._child.stdin)
            self._child.stdin.flush()

    def receive(self) -> Any:
        assert self._child.stdout
        try:
            return pickle.load(self._child.stdout)
        except (EOFError, pickle.UnpicklingError):
            stop_if_cancelled()
            raise UnreadableError(self._cause_of_death()) from None

    def release(self, *, reusable: bool) -> None:
        self.task, self._used = None, time.monotonic()
        if reusable:
            _idle.append(self)
            return
        self._child.kill()
        with contextlib.suppress(OSError), self._child:  # closes the pipes, and waits
            pass

    def _cause_of_death(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(5)
        for name in _FAULTS:
            if hasattr(signal, name) and self._child.returncode == -getattr(signal, name):
                return f"crashed: its reader failed with {name}"
        verdict = self.task and self.task.verdict
        return verdict or f"{INTERRUPTED}: its reader was ended, perhaps for want of memory"

    def _watch(self, started: Future[subprocess.Popen[bytes]]) -> None:
        """Start the child process, and kill it if it passes a limit or stays idle.

        This thread starts it because Linux ends the child when the starting thread ends.
        """
        try:
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C reaches only the parent
            )
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(child)
        charged = 0.0
        with contextlib.suppress(psutil.NoSuchProcess):
            usage = psutil.Process(child.pid)
            while child.poll() is None:
                seconds, self._memory = sum(usage.cpu_times()[:2]), usage.memory_info().rss
                if task := self.task:
                    if verdict := task.excess(seconds - charged, self._memory):
                        task.verdict, self._killed = verdict, True
                        child.kill()
                elif time.monotonic() - self._used > _IDLE_SECONDS:
                    self._retire()
                charged = seconds
                time.sleep(_TICK_SECONDS)
        self._retire()

    def _retire(self) -> None:
        with contextlib.suppress(ValueError):  # it has just been taken
            _idle.remove(self)
            self.release(reusable=False)


def serve() -> None:
    """Run the child process's loop: read each piece of work, and send back what it yields.

    Each answer ends with None, or with an error.
    """
    be_expendable()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    with open(0, "rb") as requests:
        while requests.peek(1):
            _answer(requests, replies)


def _answer(requests: BinaryIO, replies: BinaryIO) -> None:
    ending: Exception | None = None
    try:
        for item in pickle.load(requests)():
            pickle.dump(item, replies)
    except (UnreadableError, ImportError) as error:
        ending = error
    except MemoryError:
        ending = UnreadableError(NO_MEMORY)
    except BaseException as error:  # such as a panic in Rust
        ending = UnreadableError(f"crashed: its reader failed with {type(error).__name__}")
    pickle.dump(ending, replies)
    replies.flush()
