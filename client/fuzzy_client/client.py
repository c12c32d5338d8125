"""The Python API."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, TypedDict, Unpack

from fuzzy_client import ranking
from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT, Backend, Stream
from fuzzy_protos.corpus import Corpus, to_path
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import InvalidInputError, PartialAnswerWarning
from fuzzy_protos.queries import (
    MOST_SOURCE_CHARACTERS,
    Category,
    CloudRequest,
    CrawlRequest,
    LocateRequest,
    Query,
    QuoteCheck,
    RankRequest,
    Removal,
    ReuseRequest,
    StatusRequest,
    check_text,
)
from fuzzy_protos.results import (
    Change,
    Cloud,
    Explanation,
    Match,
    MatchBatch,
    ReuseUpdate,
    SharedPassage,
    Status,
    Suggestion,
    Verification,
)
from fuzzy_protos.terminal import ProgressReport, no_progress

if TYPE_CHECKING:
    from fuzzy_client.batches import Reply
    from fuzzy_protos.rows import Quote

    Quotes = str | Quote | Iterable[str | Quote]

StrPath = str | Path
Globs = str | Iterable[str]


class Answer(NamedTuple):
    """What one phrase of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    matches: list[Match]
    error: str = ""


class CloudOptions(TypedDict, total=False):
    strategy: str
    words: int
    limit: int
    branching: int
    depth: int
    width: int
    rate: float
    rules: str
    source: str


class Client:
    """A connection to `fuzzy-server`, or with `Client.local` a search in this process.

    Use it as a context manager. It is safe to share between threads. Every failure is a
    `FuzzyError`; an answer is never cut short without one.
    """

    _backend: Backend
    _closed = False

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
        choice = _choose_files(include, exclude, hidden, follow_links)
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
        from fuzzy_engine.documents import Document
        from fuzzy_server.coordinator import Coordinator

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
        from fuzzy_server.coordinator import Coordinator

        return cls._around(Coordinator.local(corpus, progress), timeout)

    @classmethod
    def _around(cls, backend: Backend, timeout: float | None) -> Self:
        client = cls.__new__(cls)
        client._backend, client._timeout = backend, timeout
        return client

    def search(
        self,
        phrase: str,
        threshold: float | None = None,
        *,
        passages: bool = False,
        slack: int | None = None,
        top: int | None = None,
        context: int = 0,
        source: str | None = None,
        allow_partial: bool = False,
    ) -> Stream[Match]:
        """Every window that scores at least `threshold` (default 0.75), by source and position.

        `passages` keeps the best of overlapping windows, and `slack` also tries windows of that
        many words more or fewer. `top` gives that many passages, best first, with no default
        threshold. `context` is the number of words in each match's `before` and `after`.
        `source` is a glob. With `allow_partial`, a shard that is down gives a
        `PartialAnswerWarning` in place of an error.
        """
        query = Query(phrase, threshold, False, context, passages, slack, top, source or "")
        return _flatten(
            self.search_batches(replace(query, allow_partial=True) if allow_partial else query)
        )

    def search_batches(self, query: Query) -> Stream[MatchBatch]:
        """As `search`, in columns: the faster way to read millions of matches."""
        return self._backend.search(query, self._deadline())

    def search_many(
        self,
        phrases: "Quotes",
        threshold: float | None = None,
        *,
        passages: bool = False,
        slack: int | None = None,
        top: int | None = None,
        context: int = 0,
        source: str | None = None,
    ) -> Stream[Answer]:
        """As `search`, for many phrases in few calls: one answer for each, in order."""
        from fuzzy_client.batches import as_rows, in_groups

        template = Query("-", threshold, False, context, passages, slack, top, source or "")
        return _collect(self._search_groups(in_groups(as_rows(phrases), template), template))

    def _search_groups(
        self, groups: Iterable[Sequence["Quote"]], template: Query
    ) -> Stream["Reply"]:
        from fuzzy_client import batches

        return batches.search(self._backend, groups, template, self._deadline())

    def verify(
        self, quotes: "Quotes", *, source: str | None = None, max_gap: int | None = None
    ) -> Stream[Verification]:
        """A verdict for each quote, in order. One that cannot be checked gets the verdict "error".

        `max_gap` is the most words that an ellipsis may leave out (default 50). `quotes` is read
        as answers are taken, on another thread.
        """
        from fuzzy_client import batches

        template = QuoteCheck("", "", source=source or "", max_gap=max_gap)
        return batches.verify(self._backend, batches.as_rows(quotes), template, self._deadline())

    def reuse(
        self,
        text: str | os.PathLike[str],
        *,
        source: str | None = None,
        min_words: int | None = None,
        progress: ProgressReport = no_progress,
    ) -> list[SharedPassage]:
        """The passages that a text shares with the corpus, in its order, with boilerplate marked.

        A str is the text itself. A path names a file, which is left out if the corpus holds it.
        """
        name = ""
        if not isinstance(text, str):
            from fuzzy_client.inputs import read_document, shown_name

            text, name = read_document(Path(text)), shown_name(Path(text).absolute())
        request = ReuseRequest(text, name, source or "", min_words)
        return list(self._reuse(request, progress).passages)

    def _reuse(self, request: ReuseRequest, progress: ProgressReport) -> ReuseUpdate:
        """All the updates as one."""
        passages: list[SharedPassage] = []
        itself: list[str] = []
        with closing(self._backend.reuse(request, self._deadline())) as updates:
            for update in updates:
                progress("Comparing", update.done, update.total)
                passages += update.passages
                itself += update.itself
        return ReuseUpdate(1, 1, passages, itself)

    def rank(
        self,
        words: str,
        *,
        scorer: str | None = None,
        top: int | None = None,
        prefix: bool = False,
        k1: float | None = None,
        b: float | None = None,
        no_stemming: bool = False,
        keep_stop_words: bool = False,
        snippets: bool = True,
        source: str | None = None,
    ) -> list[ranking.Ranked]:
        """The `top` documents (default 10) that are most about `words`, best first.

        `scorer` is "bm25" (the default), "tfidf" or "count". `prefix` matches every word that
        starts with a query word. `k1`, `b`, `no_stemming` and `keep_stop_words` are for "bm25".
        """
        options = scorer, top, prefix, k1, b, no_stemming, keep_stop_words, snippets
        template = RankRequest((), *options, source=source or "")
        return self._rank(words, template)[0]

    def rank_many(
        self,
        queries: "Quotes",
        *,
        scorer: str | None = None,
        top: int | None = None,
        prefix: bool = False,
        k1: float | None = None,
        b: float | None = None,
        no_stemming: bool = False,
        keep_stop_words: bool = False,
        snippets: bool = False,
        source: str | None = None,
    ) -> Stream[ranking.RankAnswer]:
        """As `rank`, for many queries in few calls: one answer for each, in order."""
        options = scorer, top, prefix, k1, b, no_stemming, keep_stop_words, snippets
        template = RankRequest((), *options, source=source or "")
        return self._rank_groups(ranking.in_groups(queries), template)

    def _rank(
        self, words: str, template: RankRequest
    ) -> tuple[list[ranking.Ranked], list[Suggestion]]:
        return ranking.rank_one(self._backend, words, template, self._deadline())

    def _rank_groups(
        self, groups: Iterable[ranking.Group], template: RankRequest
    ) -> Stream[ranking.RankAnswer]:
        return ranking.rank_groups(self._backend, groups, template, self._deadline())

    def locate(
        self, word: str, *, edits: int = 0, context: int = 5, source: str | None = None
    ) -> Stream[Match]:
        """Every occurrence of `word`, or of a spelling within `edits`, by source and position."""
        return _flatten(self._locate(LocateRequest(word, edits, context, source or "")))

    def _locate(self, request: LocateRequest) -> Stream[MatchBatch]:
        return self._backend.locate(request, self._deadline())

    def explain(self, word: str, *, source: str | None = None) -> Explanation:
        """How much of the corpus a columnar file's statistics could skip for `word`."""
        return self._explain(LocateRequest(word, source=source or ""))

    def _explain(self, request: LocateRequest) -> Explanation:
        return self._backend.explain(request, self._deadline())

    def cloud(
        self,
        term: str,
        *,
        starts: str | Iterable[str] = (),
        categories: Mapping[str, str | Iterable[str]] | None = None,
        progress: ProgressReport = no_progress,
        **options: Unpack[CloudOptions],
    ) -> Cloud:
        """The words around `term` and its category: in the corpus, or in a crawl from `starts`.

        `categories` gives your own names, each with one or more short descriptions.
        """
        own = [
            Category(name, each)
            for name, texts in (categories or {}).items()
            for each in _several(texts)
        ]
        return self._cloud(
            CloudRequest(term, _several(starts), categories=own, **options), progress
        )

    def _cloud(self, request: CloudRequest, progress: ProgressReport) -> Cloud:
        with closing(self._backend.cloud(request, self._deadline())) as updates:
            for update in updates:
                progress("Exploring", update.done, update.total)
        assert update.cloud
        return update.cloud

    def status(self, *, source: str | None = None) -> Status:
        return self._backend.status(StatusRequest(source or ""), self._deadline())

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

    def remove(self, *sources: str, undo: bool = False) -> list[Change]:
        """Remove sources, named as matches name them, or whole files of records or folders.

        With `undo`, bring back sources of the served folder that were removed.
        """
        return list(self._backend.remove(Removal(sources, undo), self._deadline()))

    def crawl(
        self,
        url: str,
        *,
        limit: int | None = None,
        rate: float | None = None,
        any_origin: bool = False,
        progress: ProgressReport = no_progress,
    ) -> list[Change]:
        """Have the server fetch up to `limit` pages (default 50) from `url` on, and add them.

        `rate` is the most requests a second to one host (default 10); 0 lifts the limit.
        """
        changes: list[Change] = []
        request = CrawlRequest(url, limit, rate, any_origin)
        with closing(self._backend.crawl(request, self._deadline())) as updates:
            for update in updates:
                progress("Crawling", update.done, update.total)
                changes += update.changes
        return changes

    def close(self) -> None:
        self._closed = True
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _deadline(self) -> Deadline:
        if self._closed:
            raise InvalidInputError("the client is closed")
        return Deadline(self._timeout)


def _several(texts: str | Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _choose_files(include: Globs, exclude: Globs, hidden: bool, follow_links: bool) -> Corpus:
    return Corpus(
        include=_several(include),
        exclude=_several(exclude),
        hidden=hidden,
        follow_links=follow_links,
    )


def _collect(replies: Stream["Reply"]) -> Stream[Answer]:
    with closing(replies):
        for row, batches in replies:
            yield Answer(row.id, [each for batch in batches for each in batch.matches()], row.error)


def _flatten(batches: Stream[MatchBatch]) -> Stream[Match]:
    with closing(batches):
        for batch in batches:
            if batch.missing_shards:
                warnings.warn(PartialAnswerWarning(batch.missing_shards), stacklevel=2)
            yield from batch.matches()
