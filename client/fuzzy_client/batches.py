"""Sends many quotes or phrases, and keeps each bad one in its place among the answers."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from fuzzy_formats.batching import as_they_arrive
from fuzzy_formats.lists import Quote, checked
from fuzzy_protos.backend import Backend, Stream
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.queries import Query, QueryList, QuoteCheck
from fuzzy_protos.results import MatchBatch, Verification

_MOST_QUERIES = _MOST_UNANSWERED = 256
# With one more phrase of the greatest length, this keeps a message under gRPC's 4 MiB.
_MOST_CHARACTERS = 400_000


class RowMatches(NamedTuple):
    """A row and its matches, which must be read before the next reply is."""

    row: Quote
    batches: Iterable[MatchBatch] = ()


def as_rows(items: str | Quote | Iterable[str | Quote], first: int = 1) -> Iterator[Quote]:
    """One that has no id gets its position, from `first`."""
    for number, item in enumerate([items] if isinstance(items, str | Quote) else items, first):
        if not isinstance(item, str | Quote):
            item = Quote("", error=f"a {type(item).__name__} is neither a str nor a Quote")
        row = Quote(item) if isinstance(item, str) else item
        yield checked(row._replace(id=str(number if row.id in ("", None) else row.id)))


def verify(
    backend: Backend, rows: Iterable[Quote], template: QuoteCheck, deadline: Deadline
) -> Stream[Verification]:
    sent: deque[Quote] = deque()
    # gRPC's own flow control keeps widening, to tens of thousands of quotes.
    room, ended = threading.Semaphore(_MOST_UNANSWERED), threading.Event()

    def checks() -> Iterator[QuoteCheck]:
        for row in rows:
            sent.append(row)
            # A bad row goes as an empty one, so that its answer comes in turn without waiting.
            text = "" if row.error else row.text
            yield replace(template, id=row.id, text=text, claimed=row.source)
            room.acquire()
            if ended.is_set():
                return

    try:
        with closing(backend.verify(checks(), deadline)) as answers:
            for answer in answers:
                row = sent.popleft()
                room.release()
                yield answer._replace(quote=row.text, error=row.error) if row.error else answer
    finally:
        ended.set()
        room.release()


def search(
    backend: Backend, groups: Iterable[Sequence[Quote]], template: Query, deadline: Deadline
) -> Stream[RowMatches]:
    for group in groups:
        for bad, run in groupby(group, lambda row: bool(row.error)):
            if bad:
                yield from map(RowMatches, run)
                continue
            rows = list(run)
            queries = QueryList([replace(template, phrase=row.text) for row in rows])
            with closing(backend.search_many(queries, deadline)) as results:
                for (index, error), own in groupby(results, lambda each: (each.query, each.error)):
                    batches = (each.matches for each in own if each.matches)
                    yield RowMatches(rows[index]._replace(error=error), batches)


def in_groups(rows: Iterable[Quote], template: Query) -> Iterator[list[Quote]]:
    """Each group is small enough for one call."""
    group: list[Quote] = []
    size = 0
    for row in rows:
        group.append(row)
        size += len(row.text) + len(template.source)
        if len(group) == _MOST_QUERIES or size > _MOST_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def as_they_come(rows: Iterable[Quote], template: Query) -> Iterator[list[Quote]]:
    """As `in_groups`, but never waits to fill one: a pipe's writer may be waiting for an answer."""
    for arrived in as_they_arrive(rows, lambda _row: 1, _MOST_QUERIES):
        yield from in_groups(arrived, template)
