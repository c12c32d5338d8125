"""The Python API. What only some commands need is imported when they are first called."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from fuzzy_client.answers import (
    Answer,
    BatchedAnswer,
    PassageList,
    RankAnswer,
    RankedList,
    ReuseAnswer,
)
from fuzzy_client.keywords import (
    CloudOptions,
    FileOptions,
    RankOptions,
    SearchOptions,
    StrPath,
    given,
)
from fuzzy_client.reprints import Family, Pair, gather
from fuzzy_client.shared_passages import placed_in
from fuzzy_client.streams import collect, flatten, follow
from fuzzy_core import queries, results
from fuzzy_core.arguments import checked
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import ClosedError, naming_missing_parts
from fuzzy_core.hits import sole_hits
from fuzzy_core.progress import ProgressReport, no_progress
from fuzzy_core.queries import (
    MOST_SOURCE_CHARACTERS,
    RankRequest,
    ReuseRequest,
    Where,
    check_text,
    several,
)
from fuzzy_core.streams import Stream
from fuzzy_documents.corpus import Corpus, to_location, to_path
from fuzzy_protos import methods
from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT, Backend
from fuzzy_protos.methods import Asked, Given, Method

if TYPE_CHECKING:
    from fuzzy_client.row_calls import Rows

# Locks and gRPC overflow on far longer ones, such as infinity.
_LONGEST_TIMEOUT = 1e8


class Client:
    """A connection to `fuzzy-server`, or with `Client.local` a search in this process.

    Use it as a context manager. It is safe to share between threads. Every failure is a
    `FuzzyError`; an answer is never cut short without one.
    """

    _backend: Backend
    _closed = False

    @checked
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
    @naming_missing_parts()
    @checked
    def local(
        cls,
        path: StrPath,
        *,
        analyzer: str = Corpus.analyzer,
        data_dir: StrPath | None = None,
        timeout: float | None = None,
        progress: ProgressReport = no_progress,
        **options: Unpack[FileOptions],
    ) -> Self:
        """Search a folder, file or bucket as it is now, with no server. Its index is saved."""
        from fuzzy_coordinator.commands import Coordinator

        saved_in = to_location(data_dir) if data_dir else None
        corpus = Corpus(to_location(path), analyzer, saved_in, **given(options, FileOptions))
        return cls._around(Coordinator.local(corpus, progress), timeout)

    @classmethod
    @naming_missing_parts()
    @checked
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
        from fuzzy_coordinator.commands import Coordinator
        from fuzzy_documents.documents import Document
        from fuzzy_documents.furniture import plain_text_asides

        texts = [texts] if isinstance(texts, str) else texts
        named = texts.items() if isinstance(texts, Mapping) else enumerate(texts)
        by_source = {str(source): text for source, text in named}
        for source in by_source:
            check_text("source", source, MOST_SOURCE_CHARACTERS)
        return cls._around(
            Coordinator.in_memory(
                [Document(*each, asides=plain_text_asides(each[1])) for each in by_source.items()],
                analyzer,
            ),
            timeout,
        )

    def close(self) -> None:
        self._closed = True
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @checked
    def find(
        self,
        phrase: str,
        *,
        top: int | None = None,
        context: int | None = None,
        source: str | None = None,
        where: Where = (),
    ) -> list[results.Finding]:
        """Where the phrase is from: up to `top` passages (default 5), the likeliest first.

        If none `stands_out` from chance, they are only the nearest.
        """
        request = queries.FindRequest(phrase, top, context or 0, source or "", where)
        kind = results.Match if context is None else results.MatchInContext
        parts = self._call(methods.FIND, request)
        return [each._replace(match=kind(*each.match)) for own in parts for each in own.findings]

    @checked
    def search(
        self,
        phrase: str,
        threshold: float | None = None,
        *,
        allow_partial: bool = False,
        **options: Unpack[SearchOptions],
    ) -> Stream[results.Match]:
        """Every window that scores at least `threshold` (default 0.75), by source and position.

        `passages` keeps the best of overlapping windows, and `slack` also tries windows of that
        many words more or fewer. `top` gives that many passages, best first, with no default
        threshold. `context` is the number of words in each match's `before` and `after`.
        `source` is a glob, and `where` one or more conditions such as "date>=1850". With
        `allow_partial`, a shard that is down gives a `PartialAnswerWarning` in place of an error.
        """
        query = queries.Query(
            phrase, threshold, allow_partial=allow_partial, **given(options, SearchOptions)
        )
        return flatten(self.search_batches(query), options.get("context") is not None)

    @checked
    def search_batches(self, query: queries.Query) -> Stream[results.MatchBatch]:
        """As `search`, in columns: the faster way to read millions of matches."""
        return self._call(methods.SEARCH, query)

    @checked
    def search_many(
        self,
        phrases: "Rows",
        threshold: float | None = None,
        *,
        live: bool = False,
        **options: Unpack[SearchOptions],
    ) -> Stream[Answer]:
        """As `search`, for many phrases in few calls: one answer for each, in order.

        With `live`, `phrases` is read on another thread, and none waits for the next to come.
        """
        template = queries.Query("-", threshold, **given(options, SearchOptions))
        answers = self.search_many_batches(phrases, template, live=live)
        return collect(answers, options.get("context") is not None)

    @checked
    def search_many_batches(
        self, phrases: "Rows", template: queries.Query, *, live: bool = False
    ) -> Stream[BatchedAnswer]:
        """As `search_many`, in columns. Each phrase takes the place of the template's."""
        from fuzzy_client import batches

        phrases = batches.checked_rows("phrases", phrases)
        return batches.search(self._backend, phrases, template, self._deadline(), live=live)

    @checked
    def verify(
        self,
        quotes: "Rows",
        *,
        source: str | None = None,
        where: Where = (),
        max_gap: int | None = None,
        without: str | Iterable[str] = (),
        drafts: str | Iterable[str] = (),
        strict: bool = False,
    ) -> Stream[results.Verification]:
        """A verdict for each quote, in order. One that cannot be checked gets the verdict "error".

        `max_gap` is the most words that an ellipsis may leave out (default 50). `without` names
        files of the corpus to leave out, and `drafts` those that count last and with a caution.
        `strict` counts case and punctuation too. `quotes` is read as answers are taken, on another
        thread.
        """
        from fuzzy_client.batches import checked_rows
        from fuzzy_client.row_calls import verify_rows

        template = queries.QuoteCheck(
            id="",
            text="",
            source=source or "",
            where=where,
            max_gap=max_gap,
            without=several(without),
            drafts=several(drafts),
            strict=strict,
        )
        return verify_rows(
            self._backend, checked_rows("quotes", quotes), template, self._deadline()
        )

    @naming_missing_parts()
    @checked
    def copies_of(self, path: StrPath, *, encoding: str | None = None) -> list[str]:
        """A file's names in the corpus, for `without`: it would bear out its own quotes."""
        from fuzzy_client.inputs import first_document
        from fuzzy_client.row_calls import copies_of

        first = first_document(path, encoding)
        return copies_of(self._backend, first, self._deadline()) if first else []

    @naming_missing_parts()
    @checked
    def reuse(
        self,
        text: str | os.PathLike[str],
        *,
        name: str = "",
        asides: Sequence[results.Aside] = (),
        source: str | None = None,
        where: Where = (),
        min_words: int | None = None,
        every_holder: bool = False,
        encoding: str | None = None,
        progress: ProgressReport = no_progress,
    ) -> PassageList:
        """The passages that a text shares with the corpus, in its order, with boilerplate marked.

        That is given once, or with `every_holder` for each document that has it.
        A str is the text itself, with its path as `name` and its `asides` if it has those.
        A path names a file. Either way, the file is left out if the corpus holds it.
        """
        if not isinstance(text, str):
            from fuzzy_client.inputs import open_document, shown_name

            document, name = open_document(Path(text), encoding), shown_name(Path(text).absolute())
            text, asides = document.text, document.asides
        request = ReuseRequest(
            text,
            name=name,
            source=source or "",
            where=where,
            min_words=min_words,
            asides=asides,
            every_holder=every_holder,
        )
        updates = follow(self._call(methods.REUSE, request), "Comparing", progress)
        passages = PassageList(placed_in(text, updates))
        passages.itself = [each for update in updates for each in update.itself]
        passages.too_short = any(update.too_short for update in updates)
        return passages

    @checked
    def reuse_many(
        self,
        queries: "Rows",
        *,
        source: str | None = None,
        where: Where = (),
        min_words: int | None = None,
        every_holder: bool = False,
        live: bool = False,
    ) -> Stream[ReuseAnswer]:
        """How much of each row the corpus holds, and where. Rows are read as in `search_many`."""
        from fuzzy_client import batches

        template = ReuseRequest(
            "",
            rows=[""],
            source=source or "",
            where=where,
            min_words=min_words,
            every_holder=every_holder,
        )
        queries = batches.checked_rows("queries", queries)
        return batches.reuse(self._backend, queries, template, self._deadline(), live=live)

    @checked
    def reprints(
        self,
        *,
        pairs: bool = False,
        min_words: int | None = None,
        source: str | None = None,
        where: Where = (),
        progress: ProgressReport = no_progress,
    ) -> Stream[Family | Pair]:
        """The passages that documents share with each other: each `Family` of copies, or `Pair`.

        `min_words` is the fewest matching words that make a passage (default 15).
        """
        request = queries.ReprintRequest(pairs, min_words, source or "", where)
        return gather(self._call(methods.REPRINTS, request), pairs, progress)

    @checked
    def rank(
        self,
        words: str,
        *,
        snippets: bool = True,
        suggest: bool = False,
        **options: Unpack[RankOptions],
    ) -> RankedList:
        """The `top` documents (default 10) that are most about `words`, best first.

        `scorer` is "bm25" (the default), "tfidf" or "count". `prefix` matches every word that
        starts with a query word. `k1`, `b`, `no_stemming` and `keep_stop_words` are for "bm25".
        `suggest` fills the list's `suggestions`.
        """
        check_text("query", words, queries.MOST_PHRASE_CHARACTERS)
        request = RankRequest(
            [words], snippets=snippets, suggest=suggest, **given(options, RankOptions)
        )
        (ranking,) = self._call(methods.RANK, request)
        hits = RankedList(sole_hits(ranking, words))
        hits.suggestions = ranking.suggestions
        return hits

    @checked
    def rank_many(
        self,
        queries: "Rows",
        *,
        snippets: bool = False,
        live: bool = False,
        **options: Unpack[RankOptions],
    ) -> Stream[RankAnswer]:
        """As `rank`, for many queries in few calls, which are read as in `search_many`."""
        from fuzzy_client import batches

        template = RankRequest((), snippets=snippets, **given(options, RankOptions))
        queries = batches.checked_rows("queries", queries)
        return batches.rank(self._backend, queries, template, self._deadline(), live=live)

    @checked
    def locate(
        self,
        word: str,
        *,
        edits: int = 0,
        context: int = 5,
        source: str | None = None,
        where: Where = (),
    ) -> Stream[results.Match]:
        """Every occurrence of `word`, or of a spelling within `edits`, by source and position."""
        batches = self.locate_batches(
            word, edits=edits, context=context, source=source, where=where
        )
        return flatten(batches, context=True)

    @checked
    def locate_batches(
        self,
        word: str,
        *,
        edits: int = 0,
        context: int = 5,
        source: str | None = None,
        where: Where = (),
    ) -> Stream[results.MatchBatch]:
        """As `locate`, in columns."""
        request = queries.LocateRequest(
            word, edits=edits, context=context, source=source or "", where=where
        )
        return self._call(methods.LOCATE, request)

    @naming_missing_parts()
    @checked
    def explain(
        self, word: str, *, source: str | None = None, where: Where = ()
    ) -> results.Explanation:
        """How much of the corpus a columnar file's statistics could skip for `word`."""
        return self._call(
            methods.EXPLAIN, queries.LocateRequest(word, source=source or "", where=where)
        )

    @naming_missing_parts()
    @checked
    def cloud(
        self,
        term: str,
        *,
        starts: str | Iterable[str] = (),
        categories: Mapping[str, str | Iterable[str]] | None = None,
        progress: ProgressReport = no_progress,
        **options: Unpack[CloudOptions],
    ) -> results.Cloud:
        """The words around `term` and its category: in the corpus, or in a crawl from `starts`.

        `categories` gives your own names, each with one or more short descriptions.
        """
        own = queries.as_categories(categories or {})
        request = queries.CloudRequest(
            term, several(starts), categories=own, **given(options, CloudOptions)
        )
        method = methods.CRAWL_CLOUD if request.starts else methods.MAKE_CLOUD
        cloud = follow(self._call(method, request), "Exploring", progress)[-1].cloud
        assert cloud
        return cloud

    @checked
    def status(self, *, source: str | None = None, where: Where = ()) -> results.Status:
        return self._call(methods.GET_STATUS, queries.StatusRequest(source or "", where))

    @checked
    def unread(self, *, source: str | None = None, where: Where = ()) -> results.Unread:
        """Count the files and records in this scope that could not be read, and may hold text.

        An empty answer shows that the corpus lacks something only if the `total` is 0.
        """
        return self._call(methods.GET_UNREAD, queries.StatusRequest(source or "", where))

    @checked
    def documents(
        self, *, source: str | None = None, where: Where = ()
    ) -> Stream[results.DocumentInfo]:
        """Each document's source, title, URL and size, in order of source."""
        lists = self._call(methods.LIST_DOCUMENTS, queries.StatusRequest(source or "", where))
        return (each for listed in lists for each in listed.documents)

    @checked
    def add(
        self,
        *paths: StrPath,
        progress: ProgressReport = no_progress,
        **options: Unpack[FileOptions],
    ) -> list[results.Change]:
        """Upload files and folders. A file's source is its path as given, and replaces any other.

        Once this returns, what was added is searchable and safe on the server's disk.
        """
        from fuzzy_client.uploads import FileUploads

        uploads = FileUploads(map(to_path, paths), Corpus(**given(options, FileOptions)), progress)
        return list(self._call(methods.ADD, uploads)) + uploads.skipped

    @checked
    def add_content(self, source: str, content: str | bytes) -> list[results.Change]:
        """As `add`, for a file's content that is held in memory."""
        from fuzzy_client.uploads import content_parts

        return list(self._call(methods.ADD, content_parts(source, content)))

    @checked
    def remove(self, *sources: str, undo: bool = False) -> list[results.Change]:
        """Remove sources, named as matches name them, or whole files of records or folders.

        With `undo`, bring back sources of the served folder that were removed.
        """
        return list(self._call(methods.REMOVE, queries.Removal(sources, undo)))

    @checked
    def crawl(
        self,
        url: str,
        *,
        limit: int | None = None,
        rate: float | None = None,
        any_origin: bool = False,
        progress: ProgressReport = no_progress,
    ) -> list[results.Change]:
        """Have the server fetch up to `limit` pages (default 50) from `url` on, and add them.

        `rate` is the most requests a second to one host (default 10); 0 lifts the limit.
        A warning is logged if `limit` left links unfollowed.
        """
        request = queries.CrawlRequest(url, limit=limit, rate=rate, any_origin=any_origin)
        updates = follow(self._call(methods.CRAWL, request), "Crawling", progress)
        if updates and updates[-1].cut_off:
            logging.getLogger(__name__).warning(
                "the crawl was cut off at its limit of %s; a higher one follows the other links",
                f"{updates[-1].total:,}",
            )
        return [change for update in updates for change in update.changes]

    @classmethod
    def _around(cls, backend: Backend, timeout: float | None) -> Self:
        client = cls.__new__(cls)
        client._backend, client._timeout = backend, timeout
        return client

    def _call(self, method: Method[Asked, Given], request: Asked) -> Given:
        return self._backend.call(method, request, self._deadline())

    def _deadline(self) -> Deadline:
        if self._closed:
            raise ClosedError
        endless = self._timeout is None or self._timeout > _LONGEST_TIMEOUT
        return Deadline(None if endless else self._timeout)
