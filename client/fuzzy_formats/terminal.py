"""How both programs speak to a terminal: usage errors, notices and progress."""

import argparse
import contextlib
import logging
import re
import sys
import threading
from typing import TYPE_CHECKING, NoReturn, Self

from fuzzy_protos.errors import InvalidInputError

if TYPE_CHECKING:
    import rich.progress

# Control codes but tab, line feed and carriage return, and the marks that reorder a line.
_CONTROL = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_WHITESPACE = re.compile(r"\s+")
_PROGRESS_DELAY_SECONDS = 0.4


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey, but tabs and line ends."""
    return _CONTROL.sub("\ufffd", text.replace("\f", "\n"))


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # most is, and this is several times as quick
        return text
    return printable(_WHITESPACE.sub(" ", text))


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
        self._bar: rich.progress.Progress | None = None
        self._timer = threading.Timer(_PROGRESS_DELAY_SECONDS, self._show)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._timer.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __call__(self, task: str, done: int, total: int | None) -> None:
        self._state = task, done, total
        if bar := self._bar:
            bar.update(bar.task_ids[0], description=task, completed=done, total=total)

    def close(self) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if bar := self._bar:
            self._bar = None
            bar.stop()

    def _show(self) -> None:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=None)
        self._bar = bar
        self(*self._state)
        bar.start()
