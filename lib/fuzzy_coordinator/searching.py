"""`search`, for one phrase or many, and `locate`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby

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


def search(fanout: Fanout, request: Search) -> Stream[MatchBatch]:
    if request.query.allow_partial:
        fanout = replace(fanout, missing=set())
    fanout = fanout.within(request.query.source, request.query.where)
    batches = _top(fanout, request) if request.query.top else fanout.stream(request)
    return batches if fanout.missing is None else _marked(batches, fanout.missing)


def locate(fanout: Fanout, analyzer: Analyzer, request: LocateRequest) -> Stream[MatchBatch]:
    words = phrase_words(analyzer, request.word, "word")
    exact = Search(Query(request.word, 1, context=request.context), words, sequence=True)
    if not request.edits:
        return fanout.stream(exact)
    if len(words) > 1:
        raise InvalidInputError(f"--edits needs one word, not {len(words)}; try `search --top`")
    from fuzzy_engine.protocol.keyword_messages import NearWords

    near = (word for own in fanout.ask(NearWords(words[0], request.edits)) for word in own)
    return fanout.stream(
        replace(exact, spellings={each: bigram_score(each, words[0]) for each in near})
    )


def _marked(batches: Stream[MatchBatch], missing: set[int]) -> Stream[MatchBatch]:
    told: list[int] = []
    with closing(batches):
        for batch in batches:
            yield batch._replace(missing_shards=(told := sorted(missing)))
    if told != sorted(missing):
        yield MatchBatch(missing_shards=sorted(missing))


def search_many(
    fanout: Fanout, analyzer: Analyzer, queries: Sequence[Query]
) -> Stream[QueryResult]:
    requests: list[Search | str] = []  # a string is an error
    for query in queries:
        try:
            requests.append(Search(query, phrase_words(analyzer, query.phrase)))
        except InvalidInputError as error:
            requests.append(str(error))
    answers = _answer_in_groups(fanout, [each for each in requests if isinstance(each, Search)])
    for index, request in enumerate(requests):
        if isinstance(request, str):
            yield QueryResult(index, error=request)
            continue
        batches = next(answers)
        yield QueryResult(index, next(batches, MatchBatch()))
        yield from (QueryResult(index, batch) for batch in batches)


def _answer_in_groups(fanout: Fanout, requests: list[Search]) -> Iterator[Stream[MatchBatch]]:
    """Neighbours with the same scope share their first round trip, which is all that most need."""

    def kind(request: Search) -> tuple[str, Where, bool]:
        query = request.query
        return query.source, query.where, bool(query.top or query.allow_partial)

    for (glob, where, singly), alike in groupby(requests, kind):
        group = list(alike)
        if singly:
            yield from (search(fanout, request) for request in group)
        else:
            scoped = fanout.within(glob, where)
            yield from map(scoped.stream, group, scoped.ask_each(group))


def _top(fanout: Fanout, request: Search) -> Stream[MatchBatch]:
    query = request.query
    (hits,) = fanout.best([Best(query, request.words)])
    step = _WORDS_PER_READ // (len(request.words) + 2 * query.context)
    for start in range(0, len(hits), step):
        matches = fanout.read(hits[start : start + step], query.context)
        fields = ("text",) if query.text_only else Match._fields if query.context else MATCH_FIELDS
        if matches:  # a shard may have been lost meanwhile
            yield MatchBatch.of(matches, fields)
