"""Gathers a term's associated words, from the corpus or from the web."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import quote

from fuzzy_coordinator.fanout import Fanout
from fuzzy_coordinator.ranking import rank
from fuzzy_coordinator.topics.categories import UNSURE, WORDS_READ, NoModelError, categorize
from fuzzy_core.analysis.analyzers import Analyzer
from fuzzy_core.analysis.term import RADIUS, Term
from fuzzy_core.deadline import Deadline
from fuzzy_core.hits import sole_hits
from fuzzy_core.matches import Hit
from fuzzy_core.queries import MOST_RANKED, CloudRequest, RankRequest
from fuzzy_core.results import Cloud, CloudSource, CloudUpdate
from fuzzy_core.streams import Stream
from fuzzy_engine.protocol.keyword_messages import UsesAround, WordsAround

if TYPE_CHECKING:
    from fuzzy_coordinator.crawl.fetcher import Rules

_DOCUMENTS = 20
# A document may have a term's words but not as a phrase. So for a phrase, look at this many
# documents, and multiply that by `_WIDENING` until enough of them have it.
_CANDIDATES_FOR_A_PHRASE, _WIDENING = 200, 20


def from_corpus(fanout: Fanout, analyzer: Analyzer, request: CloudRequest) -> CloudUpdate:
    term = Term(request.term, analyzer)
    return CloudUpdate(1, 1, _cloud(term, *_gather(fanout, term, request), request))


def uses(
    fanout: Fanout, analyzer: Analyzer, request: CloudRequest, word: str, wanted: slice
) -> tuple[int, list[Hit]]:
    """Find the uses of `word` near the cloud's term. Returns their count and the `wanted` slice."""
    term = Term(request.term, analyzer)
    sources = [each.source for each in _gather(fanout, term, request)[1]]
    answers = fanout.ask(UsesAround(analyzer.clean(word), term.stems, sources, RADIUS))
    found = {source: each for own in answers for source, each in own.items()}
    hits = (Hit(source, int(at), 1) for source in sources for at in found[source])
    return sum(map(len, found.values())), list(islice(hits, wanted.start, wanted.stop))


def _gather(
    fanout: Fanout, term: Term, request: CloudRequest
) -> tuple[Counter[str], list[CloudSource]]:
    top = _DOCUMENTS if len(term.stems) == 1 else _CANDIDATES_FOR_A_PHRASE
    scores: dict[str, float] = {}
    found: dict[str, tuple[int, dict[str, int]]] = {}
    while True:
        asked = RankRequest([request.term], top=top, source=request.source, where=request.where)
        (ranking,) = rank(fanout, term.analyzer, asked)
        hits, seen = sole_hits(ranking, request.term), len(scores)
        scores = dict(zip(hits.sources, hits.scores, strict=True))
        for own in fanout.ask(WordsAround(term.stems, list(scores)[seen:], RADIUS, _DOCUMENTS)):
            found.update(own)
        if len(found) >= _DOCUMENTS or len(scores) < top or top == MOST_RANKED:
            break
        top = min(top * _WIDENING, MOST_RANKED)
    words, sources = Counter[str](), []
    for source in [source for source in scores if source in found][:_DOCUMENTS]:
        occurrences, around = found[source]
        words.update(around)
        sources.append(CloudSource(source, scores[source], 0, occurrences))
    return words, sources


def from_web(
    analyzer: Analyzer,
    request: CloudRequest,
    rules_for: Callable[[list[str], float | None], "Rules"],
    deadline: Deadline,
) -> Stream[CloudUpdate]:
    from fuzzy_coordinator.crawl.loop import crawl
    from fuzzy_coordinator.crawl.pages import start_address
    from fuzzy_coordinator.topics.frontier import Focused

    term, query = Term(request.term, analyzer), quote(request.term.strip(), safe="")
    starts = [start_address(each.replace("{query}", query)) for each in request.starts]
    frontier = Focused(starts, term, request)
    rules = rules_for([start.raw_host or "" for start in starts], request.rate)
    with closing(crawl(frontier, rules, deadline)) as visits:
        for done, _ in enumerate(visits, 1):
            yield CloudUpdate(done, request.limit)
    yield CloudUpdate(1, 1, _cloud(term, frontier.words, frontier.visited, request))


def _cloud(
    term: Term, counts: Counter[str], sources: list[CloudSource], request: CloudRequest
) -> Cloud:
    words = term.commonest(counts, max(request.words, WORDS_READ))
    cloud = Cloud(words[: request.words], UNSURE, 0.0, sources)
    if not words:
        return cloud
    try:
        category, confidence = categorize(
            [request.term, *(word for word, _ in words)], request.categories
        )
    except NoModelError as error:
        return cloud._replace(category=None, confidence=None, notice=str(error))
    return cloud._replace(category=category, confidence=confidence)
