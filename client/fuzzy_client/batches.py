"""Sends many phrases or keyword queries, and gives an answer for each in turn."""

from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from fuzzy_client.answers import BatchedAnswer, RankAnswer
from fuzzy_formats.row_calls import Rows, in_groups
from fuzzy_protos import methods
from fuzzy_protos.backend import Backend
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.hits import NO_WORDS, hits_by_query
from fuzzy_protos.methods import Stream
from fuzzy_protos.queries import Query, QueryList, RankRequest

_PHRASES_A_CALL, _QUERIES_A_CALL = 256, 2_048


def search(
    backend: Backend, rows: Rows, template: Query, deadline: Deadline, *, live: bool
) -> Stream[BatchedAnswer]:
    for ids, texts, errors in in_groups(rows, _PHRASES_A_CALL, live=live):
        # A bad row goes as one with no words, which keeps its place.
        queries = QueryList([replace(template, phrase=text or "-") for text in texts])
        with closing(backend.call(methods.SEARCH_MANY, queries, deadline)) as results:
            for (at, error), own in groupby(results, attrgetter("query", "error")):
                batches = (each.matches for each in own if each.matches)
                yield BatchedAnswer(ids[at], texts[at], batches, errors[at] or error)


def rank(
    backend: Backend, rows: Rows, template: RankRequest, deadline: Deadline, *, live: bool
) -> Stream[RankAnswer]:
    for group in in_groups(rows, _QUERIES_A_CALL, live=live):
        request, done = replace(template, queries=group.texts), 0
        with closing(backend.call(methods.RANK, request, deadline)) as rankings:
            for ranking in rankings:
                own = slice(done, done := done + len(ranking.counts))
                ids, errors = group.ids[own], group.errors[own]
                if min(ranking.counts, default=0) < 0:
                    pairs = zip(errors, ranking.counts, strict=True)
                    errors = [error or NO_WORDS * (count < 0) for error, count in pairs]
                yield from map(RankAnswer, ids, hits_by_query(ranking, ids), errors)
