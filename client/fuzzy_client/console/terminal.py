"""Shows usage errors, notices and progress on a terminal, for all of fuzzygrid's programs."""

import argparse
import contextlib
import logging
import sys
import threading
from typing import NoReturn, Self

from fuzzy_core.display import one_line, printable
from fuzzy_core.errors import InvalidInputError

_PROGRESS_DELAY_SECONDS, _REDRAW_SECONDS = 0.4, 0.1
_BAR = "{desc} {bar:30} {percentage:3.0f}% {elapsed}"


class ArgumentParser(argparse.ArgumentParser):
    """An argument parser that raises its usage errors, so that they are reported in one line."""

    def error(self, message: str) -> NoReturn:
        raise InvalidInputError(f"{message} (see `{self.prog} --help`)")


class NoticeHandler(logging.Handler):
    """Writes each log record to standard error as one printable line."""

    def __init__(self, program: str) -> None:
        super().__init__()
        self._program = program

    def emit(self, record: logging.LogRecord) -> None:
        text = f"{self._program}: {one_line(record.getMessage())}\n"
        if record.exc_info:
            text += printable(logging.Formatter().formatException(record.exc_info)) + "\n"
        with contextlib.suppress(OSError):  # losing the log must not end the thread that wrote it
            sys.stderr.write(text)


class ProgressBar:
    """A progress bar on standard error, drawn only on a terminal and only if the work is slow."""

    def __init__(self, task: str) -> None:
        self._state: tuple[str, int, int | None] = (task, 0, None)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        self._state = task, done, total

    def close(self) -> None:
        self._ended.set()
        if self._thread.is_alive():
            self._thread.join()

    def _draw(self) -> None:
        if self._ended.wait(_PROGRESS_DELAY_SECONDS):
            return
        from tqdm import tqdm

        tqdm.set_lock(threading.RLock())  # its own would start a process on some platforms
        with tqdm(bar_format="{desc}", leave=False, dynamic_ncols=True) as bar:
            while True:
                bar.desc, bar.n, bar.total = self._state
                bar.bar_format = _BAR if bar.total else "{desc} {elapsed}"
                bar.refresh()
                if self._ended.wait(_REDRAW_SECONDS):
                    return
