"""The Python API."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Self

from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT, Backend, Stream
from fuzzy_protos.corpus import Corpus, to_path
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import Query, Removal, StatusRequest
from fuzzy_protos.results import Change, Match, MatchBatch, Status
from fuzzy_protos.terminal import ProgressReport, no_progress

StrPath = str | Path
Globs = str | Iterable[str]


class Client:
    """A connection to `fuzzy-server`, or with `Client.local` a search in this process.

    Use it as a context manager. It is safe to share between threads. Every failure is a
    `FuzzyError`; an answer is never cut short without one.
    """

    _backend: Backend

    def __init__(self, server: str | None = None, *, timeout: float | None = None) -> None:
        """`server` is "host:port"; it defaults to `FUZZY_SERVER`, then to 127.0.0.1:50051.

        `timeout` is the most seconds that one call may take, reading its answer included.
        """
        from fuzzy_client.connection import Connection  # a local search needs no gRPC

        server = server or os.environ.get("FUZZY_SERVER") or f"{DEFAULT_HOST}:{DEFAULT_PORT}"
        self._backend, self._timeout = Connection(server), timeout

    @classmethod
    def local(
        cls,
        path: StrPath,
        *,
        analyzer: str = Corpus.analyzer,
        data_dir: StrPath | None = None,
        include: Globs = (),
        exclude: Globs = (),
        hidden: bool = False,
        follow_links: bool = False,
        timeout: float | None = None,
        progress: ProgressReport = no_progress,
    ) -> Self:
        """Search a folder or file as it is now, with no server. Its index is saved."""
        choice = _choose_files(include, exclude, hidden, follow_links)
        saved_in = Path(data_dir) if data_dir else None
        corpus = replace(choice, path=to_path(path), analyzer=analyzer, data_dir=saved_in)
        return cls._open(corpus, timeout, progress)

    @classmethod
    def _open(cls, corpus: Corpus, timeout: float | None, progress: ProgressReport) -> Self:
        from fuzzy_server.coordinator import Coordinator

        client = cls.__new__(cls)
        client._backend, client._timeout = Coordinator.local(corpus, progress), timeout
        return client

    def search(
        self, phrase: str, threshold: float | None = None, *, context: int = 0
    ) -> Stream[Match]:
        """Every window that scores at least `threshold` (default 0.75), by source and position.

        `context` is the number of words to give in each match's `before` and `after`.
        """
        return _flatten(self.search_batches(Query(phrase, threshold, context=context)))

    def search_batches(self, query: Query) -> Stream[MatchBatch]:
        """As `search`, in columns: the faster way to read millions of matches."""
        return self._backend.search(query, self._deadline())

    def status(self) -> Status:
        return self._backend.status(StatusRequest(), self._deadline())

    def add(
        self,
        *paths: StrPath,
        include: Globs = (),
        exclude: Globs = (),
        hidden: bool = False,
        follow_links: bool = False,
        progress: ProgressReport = no_progress,
    ) -> list[Change]:
        """Upload files and folders. A file's source is its path as given, and replaces any other.

        Once this returns, what was added is searchable and safe on the server's disk.
        """
        from fuzzy_client.uploads import FileUploads

        choice = _choose_files(include, exclude, hidden, follow_links)
        uploads = FileUploads(map(to_path, paths), choice, progress)
        return list(self._backend.add(uploads, self._deadline())) + uploads.skipped

    def add_content(self, source: str, content: str | bytes) -> list[Change]:
        """As `add`, for a file's content that is held in memory."""
        from fuzzy_client.uploads import content_parts

        return list(self._backend.add(content_parts(source, content), self._deadline()))

    def remove(self, *sources: str) -> list[Change]:
        """Remove sources, named as matches name them, or whole files of records."""
        return list(self._backend.remove(Removal(sources), self._deadline()))

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _deadline(self) -> Deadline:
        return Deadline(self._timeout)


def _choose_files(include: Globs, exclude: Globs, hidden: bool, follow_links: bool) -> Corpus:
    def several(globs: Globs) -> tuple[str, ...]:
        return (globs,) if isinstance(globs, str) else tuple(globs)

    return Corpus(
        include=several(include), exclude=several(exclude), hidden=hidden, follow_links=follow_links
    )


def _flatten(batches: Stream[MatchBatch]) -> Stream[Match]:
    with closing(batches):
        for batch in batches:
            yield from batch.matches()
