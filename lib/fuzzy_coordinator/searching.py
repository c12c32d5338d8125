"""`search`, for one phrase or many, and `locate`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis.analyzers import Analyzer, phrase_words
from fuzzy_core.analysis.similarity import bigram_score
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import LocateRequest, Query, Where
from fuzzy_core.results import MATCH_FIELDS, Match, MatchBatch, QueryResult
from fuzzy_core.streams import Stream
from fuzzy_engine.protocol.messages import Best, Search

# The best passages are read back about this many words at a time.
_WORDS_PER_READ = 50_000


class _Cleaned(NamedTuple):
    query: Query
    words: list[str]  # of its phrase


def search(fanout: Fanout, analyzer: Analyzer, query: Query) -> Stream[MatchBatch]:
    return _search(fanout, query, phrase_words(analyzer, query.phrase))


def page_request(query: Query, words: list[str]) -> Search:
    """The request for a query's first page. `words` are the cleaned words of its phrase."""
    return Search(
        words,
        query.least_score,
        text_only=query.text_only,
        context=query.context,
        passages=query.passages,
        slack=query.slack,
    )


def _search(fanout: Fanout, query: Query, words: list[str]) -> Stream[MatchBatch]:
    if query.allow_partial:
        fanout = replace(fanout, missing=set())
    fanout = fanout.within(query.source, query.where)
    batches = _top(fanout, query, words) if query.top else fanout.stream(page_request(query, words))
    return batches if fanout.missing is None else _marked(batches, fanout.missing)


def locate(fanout: Fanout, analyzer: Analyzer, request: LocateRequest) -> Stream[MatchBatch]:
    words = phrase_words(analyzer, request.word, "word")
    exact = Search(words, context=request.context, sequence=True)
    if not request.edits:
        return fanout.stream(exact)
    if len(words) > 1:
        raise InvalidInputError(f"--edits needs one word, not {len(words)}; try `search --top`")
    from fuzzy_engine.protocol.keyword_messages import NearWords  # which loads NumPy

    near = (word for own in fanout.ask(NearWords(words[0], request.edits)) for word in own)
    return fanout.stream(
        replace(exact, spellings={each: bigram_score(each, words[0]) for each in near})
    )


def _marked(batches: Stream[MatchBatch], missing: set[int]) -> Stream[MatchBatch]:
    """Name in each batch the shards that have failed so far. A last one names any others."""
    told: list[int] = []
    with closing(batches):
        for batch in batches:
            yield batch._replace(missing_shards=(told := sorted(missing)))
    if told != sorted(missing):
        yield MatchBatch(missing_shards=sorted(missing))


def search_many(
    fanout: Fanout, analyzer: Analyzer, queries: Sequence[Query]
) -> Stream[QueryResult]:
    requests: list[_Cleaned | str] = []  # a string is an error
    for query in queries:
        try:
            requests.append(_Cleaned(query, phrase_words(analyzer, query.phrase)))
        except InvalidInputError as error:
            requests.append(str(error))
    answers = _answer_in_groups(fanout, [each for each in requests if isinstance(each, _Cleaned)])
    for index, request in enumerate(requests):
        if isinstance(request, str):
            yield QueryResult(index, error=request)
            continue
        batches = next(answers)
        yield QueryResult(index, next(batches, MatchBatch()))
        yield from (QueryResult(index, batch) for batch in batches)


def _answer_in_groups(fanout: Fanout, requests: list[_Cleaned]) -> Iterator[Stream[MatchBatch]]:
    """Give each query's matches in turn.

    Neighbours with the same scope share their first round trip, which is all that most need.
    """

    def kind(request: _Cleaned) -> tuple[str, Where, bool]:
        query = request.query
        return query.source, query.where, bool(query.top or query.allow_partial)

    for (glob, where, singly), alike in groupby(requests, kind):
        group = list(alike)
        if singly:
            yield from (_search(fanout, each.query, each.words) for each in group)
        else:
            scoped = fanout.within(glob, where)
            firsts = [page_request(each.query, each.words) for each in group]
            yield from map(scoped.stream, firsts, scoped.ask_each(firsts))


def _top(fanout: Fanout, query: Query, words: list[str]) -> Stream[MatchBatch]:
    """The query's `top` best passages, best first."""
    (hits,) = fanout.best([Best(words, query.top or 1, query.least_score, query.slack or 0)])
    step = _WORDS_PER_READ // (len(words) + 2 * query.context)
    for start in range(0, len(hits), step):
        matches = fanout.read(hits[start : start + step], query.context)
        fields = ("text",) if query.text_only else Match._fields if query.context else MATCH_FIELDS
        if matches:  # a shard may have been lost meanwhile
            yield MatchBatch.of(matches, fields)
