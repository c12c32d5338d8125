"""`rank`: gathers the corpus's statistics, then has the shards score with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, filterfalse, pairwise

import numpy as np

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis import english
from fuzzy_core.analysis.analyzers import Analyzer
from fuzzy_core.arrays import Floats, Integers
from fuzzy_core.queries import DEFAULT_RANKED, RankRequest
from fuzzy_core.results import Ranking, Snippet, Suggestion
from fuzzy_core.streams import Stream
from fuzzy_documents.composer import SOFT_HYPHEN
from fuzzy_engine.protocol.keyword_messages import (
    CountTerms,
    FindTerms,
    Lookup,
    MakeSnippets,
    NearWords,
    Score,
    Scored,
    Terms,
    merge_scored,
)
from fuzzy_engine.protocol.messages import Best

K1, B = 1.2, 0.75
# Queries are ranked in batches that can give at most this many hits, or hits with snippets.
_HITS_AT_ONCE, _SNIPPETS_AT_ONCE = 10_000, 500
_MOST_SUGGESTIONS, _SPELLINGS_READ = 5, 9
# The weight of a single character (as in Chinese) that the query has within a longer word.
_STRAY_SHARE = 0.1


def rank(fanout: Fanout, analyzer: Analyzer, request: RankRequest) -> Stream[Ranking]:
    top = request.top or DEFAULT_RANKED
    step = max((_SNIPPETS_AT_ONCE if request.snippets else _HITS_AT_ONCE) // top, 1)
    for start in range(0, len(request.queries), step):
        batch = _Batch(request.queries[start : start + step], analyzer, request)
        yield _rank_some(replace(fanout, heavy=start > 0), batch, request, top)


def find_keywords(
    fanout: Fanout, analyzer: Analyzer, request: RankRequest, source: str, most: int
) -> list[tuple[int, int]]:
    terms = _Batch(request.queries, analyzer, request).terms
    return list(chain.from_iterable(fanout.ask(FindTerms(terms, source, most))))


class _Batch:
    """Several queries, converted into one list of distinct terms and each query's indexes in it.

    A term that a query repeats counts each time, except with the `count` scorer.
    """

    def __init__(self, texts: Sequence[str], analyzer: Analyzer, request: RankRequest) -> None:
        self._texts, self._analyzer = texts, analyzer
        queries = list(map(analyzer.words, texts))
        self.scorer = request.scorer or "bm25"
        bm25 = self.scorer == "bm25"
        stop = english.stop_words() if bm25 and not request.keep_stop_words else frozenset()
        # A query that has only stop words keeps them.
        queries = [list(filterfalse(stop.__contains__, words)) or words for words in queries]
        if self.scorer == "count":
            queries = [list(dict.fromkeys(words)) for words in queries]
        shares = []
        if bm25 and not all(map(str.isascii, texts)):
            for text, words in zip(texts, queries, strict=True):
                if text.isascii():
                    shares += [1.0] * len(words)
                    continue
                pairs = _pairs(text, analyzer)
                paired = {word for pair in pairs for word in pair}
                words += map(" ".join, pairs)
                shares += [_STRAY_SHARE if word in paired else 1 for word in words]
        self.shares = np.array(shares or 1.0)  # a factor for each query term's weight
        asked = list(chain.from_iterable(queries))
        self.words = list(dict.fromkeys(asked))
        stemmed = bm25 and not request.no_stemming
        lookup: Lookup = "prefix" if request.prefix else "stem" if stemmed else "word"
        numbers: dict[str, int] = {}
        keys = english.stems(self.words) if lookup == "stem" else self.words
        self.term_of = {
            word: numbers.setdefault(key, len(numbers))
            for word, key in zip(self.words, keys, strict=True)
        }
        self.terms = Terms(list(numbers), lookup, titles=bm25, stop_words=bool(stop))
        self.indexes = np.fromiter(map(self.term_of.__getitem__, asked), np.int64, len(asked))
        self.starts = np.array([0, *accumulate(map(len, queries))])

    def as_typed(self, word: str) -> str:
        typed = (text[a:b] for text in self._texts for a, b in self._analyzer.spans(text))
        return next(each.lower() for each in typed if self._analyzer.clean(each) == word)


def _pairs(text: str, analyzer: Analyzer) -> list[tuple[str, str]]:
    """Return the pairs of words with nothing between them, such as Chinese or Thai characters."""
    return [
        (analyzer.clean(text[start:middle]), analyzer.clean(text[middle:end]))
        for (start, middle), (following, end) in pairwise(analyzer.spans(text))
        if middle == following
    ]


def _rank_some(fanout: Fanout, batch: _Batch, request: RankRequest, top: int) -> Ranking:
    statistics = fanout.ask(CountTerms(batch.terms))
    documents = sum(each.documents for each in statistics)
    holding = sum((each.holding for each in statistics), np.zeros(len(batch.terms.terms), np.int64))
    weights, saturation = np.ones(len(batch.indexes)), None
    if batch.scorer == "bm25":
        k1, b = K1 if request.k1 is None else request.k1, B if request.b is None else request.b
        mean_length = sum(each.length for each in statistics) / max(documents, 1)
        saturation = k1 * (1 - b), k1 * b / (mean_length or 1)
        weights = (k1 + 1) * _idf(documents, holding)[batch.indexes] * batch.shares
    elif batch.scorer == "tfidf":
        weights = 1 / holding.clip(1)[batch.indexes] ** 2
    # Put each query's heaviest terms first, so that the shards can stop early on the rest.
    order = np.lexsort((-weights, np.arange(len(batch.starts) - 1).repeat(np.diff(batch.starts))))
    by_first = batch.scorer == "count"
    scoring = Score(
        batch.terms, batch.indexes[order], weights[order], batch.starts, top, saturation, by_first
    )
    hits = merge_scored(
        list(chain(*fanout.within(request.source, request.where).ask(scoring))), top
    )
    counts = np.bincount(hits.queries, minlength=len(batch.starts) - 1)
    unknown = (
        [word for word in batch.words if not holding[batch.term_of[word]] and " " not in word]
        if request.suggest
        else []
    )
    return Ranking(
        counts=np.where(np.diff(batch.starts), counts, -1).tolist(),
        documents=hits.documents.tolist(),
        scores=hits.scores.tolist(),
        first_words=hits.first_words.tolist() if by_first else (),
        snippets=list(_snippets(fanout, batch, hits, _idf(documents, holding)))
        if request.snippets
        else (),
        sources=hits.sources,
        ids=hits.ids,
        titles=hits.titles,
        suggestions=[
            Suggestion(batch.as_typed(word), _nearest(fanout, word))
            for word in unknown[:_MOST_SUGGESTIONS]
        ],
    )


def _idf(documents: int, holding: Integers) -> Floats:
    """Return each term's inverse document frequency. `holding` counts the documents with it.

    It stays positive even for a term that every document has.
    """
    return np.log1p((documents - holding + 0.5) / (holding + 0.5))


def _snippets(fanout: Fanout, batch: _Batch, hits: Scored, idf: Floats) -> Iterator[Snippet]:
    bounds = hits.queries.searchsorted(np.arange(len(batch.starts)))
    requests = []
    for query in range(len(bounds) - 1):
        own = np.unique(batch.indexes[batch.starts[query] : batch.starts[query + 1]])
        terms = batch.terms._replace(terms=[batch.terms.terms[term] for term in own])
        sources = [hits.sources[at] for at in hits.documents[bounds[query] : bounds[query + 1]]]
        requests.append(MakeSnippets(terms, idf[own].tolist(), sources))
    for request, answers in zip(requests, fanout.ask_each(requests), strict=True):
        found = {
            source: each for own_shard in answers.values() for source, each in own_shard.items()
        }
        yield from (found.get(source, Snippet()) for source in request.sources)


def _nearest(fanout: Fanout, word: str) -> str:
    """Suggest the corpus's closest word to `word`, or return "" if none is close.

    The suggestion is spelt as in a document, with the accents that the analyzer removes.
    """
    near = Counter[tuple[int, str]]()
    for own in fanout.ask(NearWords(word, min(len(word) // 2, 4), typed=True)):
        near.update({(edits, each): count for each, (edits, count) in own.items()})
    if not near:
        return ""
    _, nearest = min(near, key=lambda each: (each[0], -near[each], each[1]))
    (hits,) = fanout.best([Best([nearest], _SPELLINGS_READ, 1)])
    spelt = Counter(
        match.excerpt.lower().replace(SOFT_HYPHEN, "")
        for match in fanout.read(hits)
        if match.text == nearest
    )
    return max(spelt, key=spelt.__getitem__, default=nearest)
