"""What every command of the Python API needs: a backend, and a time limit."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from fuzzy_engine.sources.corpus import Corpus
from fuzzy_protos.backend import Backend
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import ClosedError

StrPath = str | Path
Globs = str | Iterable[str]


class Session:
    _backend: Backend
    _timeout: float | None
    _closed = False

    def close(self) -> None:
        self._closed = True
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _deadline(self) -> Deadline:
        if self._closed:
            raise ClosedError
        return Deadline(self._timeout)


def several(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def choose_files(include: Globs, exclude: Globs, hidden: bool, follow_links: bool) -> Corpus:
    return Corpus(
        include=several(include),
        exclude=several(exclude),
        hidden=hidden,
        follow_links=follow_links,
    )
