"""How both programs speak to a terminal: usage errors, notices and progress."""

import argparse
import contextlib
import logging
import re
import sys
import threading
from typing import NoReturn, Self

from fuzzy_protos.errors import InvalidInputError

# These come in pairs, and one that an excerpt has parted from its mate reorders the rest of a line.
# The single marks (LRM, RLM and ALM) act only as a letter would, so they are not among them.
DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Control codes but tab, line feed and carriage return.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_PROGRESS_DELAY_SECONDS, _REDRAW_SECONDS = 0.4, 0.1
_BAR = "{desc} {bar:30} {percentage:3.0f}% {elapsed}"


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey, but tabs and line ends."""
    if not text.isascii():
        text = DIRECTION_MARKS.sub("", text)
    return _CONTROL.sub("\ufffd", text.replace("\f", "\n"))


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # most is, and this is several times as quick
        return text
    text = " ".join(f".{text}.".split())[1:-1]  # the stops keep a space at either end
    return text if text.isprintable() else printable(text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


class ArgumentParser(argparse.ArgumentParser):
    """Raises usage errors, so that they are reported in one line like any other."""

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
    """A bar on standard error, drawn only on a terminal and only once the work proves slow."""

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
