"""`search`, for one phrase or many."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from fuzzy_engine.analyzers import Analyzer
from fuzzy_engine.requests import Best, Search
from fuzzy_protos.backend import Stream
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import MOST_PHRASE_WORDS, Query
from fuzzy_protos.results import MatchBatch, QueryResult
from fuzzy_server.fanout import Fanout

# The best passages are read back about this many words at a time.
_WORDS_PER_READ = 50_000


def phrase_words(analyzer: Analyzer, phrase: str, noun: str = "phrase") -> list[str]:
    words = analyzer.words(phrase)
    if not words:
        raise InvalidInputError(f"the {noun} has no words, by the {analyzer.name} analyzer")
    if len(words) > MOST_PHRASE_WORDS:
        raise InvalidInputError(
            f"the {noun} has {len(words):,} words; the limit is {MOST_PHRASE_WORDS:,}"
        )
    return words


def search(fanout: Fanout, request: Search) -> Stream[MatchBatch]:
    fanout = fanout.within(request.query.source)
    return _top(fanout, request) if request.query.top else fanout.stream(request)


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
    for (glob, top), alike in groupby(requests, lambda each: (each.query.source, each.query.top)):
        scoped, group = fanout.within(glob), list(alike)
        if top:
            yield from (_top(scoped, request) for request in group)
        else:
            yield from map(scoped.stream, group, scoped.ask_each(group))


def _top(fanout: Fanout, request: Search) -> Stream[MatchBatch]:
    query = request.query
    assert query.top
    (hits,) = fanout.best([Best(request.words, query.least_score, query.top, query.slack or 0)])
    step = _WORDS_PER_READ // (len(request.words) + 2 * query.context)
    for start in range(0, len(hits), step):
        matches = fanout.read(hits[start : start + step], query.context)
        wanted = 1 if query.text_only else None if query.context else -2
        sources, *columns = zip(*matches, strict=True)
        yield MatchBatch(sources, [1] * len(sources), *columns[:wanted])
