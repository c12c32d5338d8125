"""The Python API."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from fuzzy_client.reading import ReadingCommands
from fuzzy_client.session import Globs, StrPath, choose_files
from fuzzy_client.writing import WritingCommands
from fuzzy_engine.sources.corpus import Corpus, to_path
from fuzzy_formats.terminal import ProgressReport, no_progress
from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT, Backend
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import (
    MOST_SOURCE_CHARACTERS,
    check_text,
)


class Client(ReadingCommands, WritingCommands):
    """A connection to `fuzzy-server`, or with `Client.local` a search in this process.

    Use it as a context manager. It is safe to share between threads. Every failure is a
    `FuzzyError`; an answer is never cut short without one.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        tls: bool | None = None,
        tls_ca: StrPath | None = None,
        timeout: float | None = None,
    ) -> None:
        """`server` is "host:port"; it defaults to `FUZZY_SERVER`, then to 127.0.0.1:50051.

        `token` defaults to `FUZZY_TOKEN`, and `tls_ca`, a PEM file, to `FUZZY_TLS_CA`. Unless `tls`
        says otherwise, TLS is used if there is a `tls_ca`, or a token for another machine.
        `timeout` is the most seconds that one call may take, reading its answer included.
        """
        from fuzzy_client.connection import Connection  # a local search needs no gRPC

        server = server or os.environ.get("FUZZY_SERVER") or f"{DEFAULT_HOST}:{DEFAULT_PORT}"
        self._backend, self._timeout = Connection(server, token, tls, tls_ca), timeout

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
        choice = choose_files(include, exclude, hidden, follow_links)
        saved_in = Path(data_dir) if data_dir else None
        corpus = replace(choice, path=to_path(path), analyzer=analyzer, data_dir=saved_in)
        return cls._open(corpus, timeout, progress)

    @classmethod
    def from_texts(
        cls,
        texts: Mapping[str, str] | Iterable[str] | str,
        *,
        analyzer: str = Corpus.analyzer,
        timeout: float | None = None,
    ) -> Self:
        """Search strings held in memory, with no server and no files.

        A mapping names their sources. In a list, a text's source is its index: "0", "1" and so on.
        """
        from fuzzy_engine.sources.documents import Document
        from fuzzy_server.coordinator.commands import Coordinator

        texts = [texts] if isinstance(texts, str) else texts
        named = texts.items() if isinstance(texts, Mapping) else enumerate(texts)
        by_source = {str(source): text for source, text in named}
        for source, text in by_source.items():
            check_text("source", source, MOST_SOURCE_CHARACTERS)
            if not isinstance(text, str):
                raise InvalidInputError(f"the text of {source!r} is not a str")
        return cls._around(
            Coordinator.in_memory([Document(*each) for each in by_source.items()], analyzer),
            timeout,
        )

    @classmethod
    def _open(cls, corpus: Corpus, timeout: float | None, progress: ProgressReport) -> Self:
        from fuzzy_server.coordinator.commands import Coordinator

        return cls._around(Coordinator.local(corpus, progress), timeout)

    @classmethod
    def _around(cls, backend: Backend, timeout: float | None) -> Self:
        client = cls.__new__(cls)
        client._backend, client._timeout = backend, timeout
        return client
