"""The commands of the Python API that only read."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from fuzzy_client import ranking
from fuzzy_client.session import Session, several
from fuzzy_formats.terminal import ProgressReport, no_progress
from fuzzy_protos.backend import Stream
from fuzzy_protos.errors import PartialAnswerWarning
from fuzzy_protos.queries import (
    Category,
    CloudRequest,
    LocateRequest,
    Query,
    QuoteCheck,
    RankRequest,
    ReuseRequest,
    StatusRequest,
)
from fuzzy_protos.results import (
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

if TYPE_CHECKING:
    from fuzzy_client.batches import RowMatches
    from fuzzy_formats.lists import Quote

    Quotes = str | Quote | Iterable[str | Quote]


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


class ReadingCommands(Session):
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
    ) -> Stream["RowMatches"]:
        from fuzzy_client import batches

        return batches.search(self._backend, groups, template, self._deadline())

    def verify(
        self,
        quotes: "Quotes",
        *,
        source: str | None = None,
        max_gap: int | None = None,
        without: str | Iterable[str] = (),
    ) -> Stream[Verification]:
        """A verdict for each quote, in order. One that cannot be checked gets the verdict "error".

        `max_gap` is the most words that an ellipsis may leave out (default 50). `without` names
        files of the corpus to leave out. `quotes` is read as answers are taken, on another thread.
        """
        from fuzzy_client import batches

        template = QuoteCheck("", "", "", source or "", max_gap, several(without))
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
            from fuzzy_formats.inputs import read_document, shown_name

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
            for each in several(texts)
        ]
        return self._cloud(CloudRequest(term, several(starts), categories=own, **options), progress)

    def _cloud(self, request: CloudRequest, progress: ProgressReport) -> Cloud:
        with closing(self._backend.cloud(request, self._deadline())) as updates:
            for update in updates:
                progress("Exploring", update.done, update.total)
        assert update.cloud
        return update.cloud

    def status(self, *, source: str | None = None) -> Status:
        return self._backend.status(StatusRequest(source or ""), self._deadline())


def _collect(replies: Stream["RowMatches"]) -> Stream[Answer]:
    with closing(replies):
        for row, batches in replies:
            yield Answer(row.id, [each for batch in batches for each in batch.matches()], row.error)


def _flatten(batches: Stream[MatchBatch]) -> Stream[Match]:
    with closing(batches):
        for batch in batches:
            if batch.missing_shards:
                warnings.warn(PartialAnswerWarning(batch.missing_shards), stacklevel=2)
            yield from batch.matches()
