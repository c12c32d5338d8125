"""Sends many phrases or keyword queries, and gives an answer for each in turn."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from fuzzy_client.answers.lists import BatchedAnswer, RankAnswer, ReuseAnswer
from fuzzy_client.answers.shared_passages import SharedPassage
from fuzzy_client.calls.row_calls import Rows, in_groups
from fuzzy_core.arguments import check_type, is_iterable, wrong_type
from fuzzy_core.deadline import Deadline
from fuzzy_core.hits import NO_WORDS, hits_by_query
from fuzzy_core.queries import (
    FEWEST_REUSE_WORDS,
    NO_PHRASE,
    Query,
    QueryList,
    RankRequest,
    ReuseRequest,
)
from fuzzy_core.streams import Stream
from fuzzy_protos import methods
from fuzzy_protos.backend import Backend
from fuzzy_quotes.lists import Quote

_PHRASES_A_CALL, _QUERIES_A_CALL = 256, 2_048
_TOO_SHORT = f"too short to check, with under {FEWEST_REUSE_WORDS} words; use `verify` for it"


def checked_rows(name: str, rows: Rows) -> Rows:
    """Check the types of a caller's quotes or queries, and return them ready to send.

    A `Quote` with a field of the wrong type raises. Any other bad row gets an error as its answer.
    """
    if isinstance(rows, str | Quote):
        return rows if isinstance(rows, str) else _checked_quote(name, rows)
    if not is_iterable(rows):
        raise wrong_type(name, "a str, a Quote or an iterable of them", rows)
    if not isinstance(rows, list | tuple):
        return _checked_items(name, rows)
    return rows if set(map(type, rows)) == {str} else list(_checked_items(name, rows))


def _checked_items(name: str, rows: Iterable[Any]) -> Iterator[Any]:
    for at, row in enumerate(rows):
        yield _checked_quote(f"{name}[{at}]", row) if isinstance(row, Quote) else row


def _checked_quote(name: str, quote: Quote) -> Quote:
    """Check the types of a quote's fields. Its id may be anything, and its page may be a number."""
    for field in ("text", "source", "error", "citation", "pages"):
        if type(value := getattr(quote, field)) is not str:
            check_type(f"{name}.{field}", value, str | int if field == "pages" else str)
    return quote if type(quote.pages) is str else quote._replace(pages=str(quote.pages))


def search(
    backend: Backend, rows: Rows, template: Query, deadline: Deadline, *, live: bool
) -> Stream[BatchedAnswer]:
    """Search for each row with the options of `template`, and yield the answers in order."""
    for group in in_groups(rows, _PHRASES_A_CALL, live=live):
        # A bad row goes as one with no words, which keeps its place.
        queries = QueryList([replace(template, phrase=text or NO_PHRASE) for text in group.texts])
        with closing(backend.call(methods.SEARCH_MANY, queries, deadline)) as results:
            for (at, error), own in groupby(results, attrgetter("query", "error")):
                batches = (each.matches for each in own if each.matches)
                yield BatchedAnswer(
                    query=group.ids[at],
                    phrase=group.texts[at],
                    batches=batches,
                    error=group.errors[at] or error,
                )


def rank(
    backend: Backend, rows: Rows, template: RankRequest, deadline: Deadline, *, live: bool
) -> Stream[RankAnswer]:
    """Rank documents for each row with `template`'s options, and yield the answers in order."""
    for group in in_groups(rows, _QUERIES_A_CALL, live=live):
        request, done = replace(template, queries=group.texts), 0
        with closing(backend.call(methods.RANK, request, deadline)) as rankings:
            for ranking in rankings:
                own = slice(done, done := done + len(ranking.counts))
                ids, errors = group.ids[own], group.errors[own]
                if min(ranking.counts, default=0) < 0:
                    pairs = zip(errors, ranking.counts, strict=True)
                    errors = [error or (NO_WORDS if count < 0 else "") for error, count in pairs]
                yield from map(RankAnswer, ids, hits_by_query(ranking, ids), errors)


def reuse(
    backend: Backend, rows: Rows, template: ReuseRequest, deadline: Deadline, *, live: bool
) -> Stream[ReuseAnswer]:
    """Find what each row shares with the corpus, and yield the answers in order."""
    from fuzzy_quotes.essays import line_finder

    for group in in_groups(rows, _QUERIES_A_CALL, live=live):
        ids, texts, errors = group.ids, group.texts, list(group.errors)
        coverages, passages = list[float](), [list[SharedPassage]() for _ in ids]
        with closing(backend.call(methods.REUSE, replace(template, rows=texts), deadline)) as own:
            for update in own:
                coverages += update.coverages
                for row in update.too_short:
                    errors[row] = errors[row] or _TOO_SHORT
                for each in update.passages:
                    text = texts[each.row]
                    line, excerpt = line_finder(text)(each.start), text[each.start : each.end]
                    passages[each.row].append(SharedPassage.placed(each, line, excerpt))
        for query, coverage, found, error in zip(ids, coverages, passages, errors, strict=True):
            yield ReuseAnswer(query=query, coverage=coverage, passages=found, error=error)
