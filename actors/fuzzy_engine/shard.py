"""A set of segments in one process, and the requests that it answers."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from fuzzy_engine import keyword_requests, keywords, packs, requests
from fuzzy_engine.analyzers import ANALYZERS
from fuzzy_engine.builder import build_in_memory
from fuzzy_engine.documents import Document
from fuzzy_engine.machine import usable_cores
from fuzzy_engine.matches import read_hits
from fuzzy_engine.neighbours import words_around
from fuzzy_engine.passages import best_page
from fuzzy_engine.requests import Answer, Request, Scope, SegmentPlace, SegmentView
from fuzzy_engine.search import search_page
from fuzzy_engine.segment import Segment
from fuzzy_engine.selection import Selection
from fuzzy_engine.snippets import make_snippets
from fuzzy_protos.errors import UnavailableError
from fuzzy_protos.queries import Query

_REMEMBERED_SCOPES = 16


def _count(selections: Sequence[Selection], _request: requests.Count) -> tuple[int, int]:
    return sum(each.documents for each in selections), sum(each.words for each in selections)


def _find_records(selections: Sequence[Selection], request: requests.FindRecords) -> list[str]:
    return [name for name in request.sources if any(each.holds_record(name) for each in selections)]


def _list_documents(
    selections: Sequence[Selection], request: requests.ListDocuments
) -> list[requests.DocumentInfo]:
    return [info for each in selections for info in each.list_from(request.start, request.count)]


_HANDLERS: dict[type, Callable[[Sequence[Selection], Any], Any]] = {
    requests.Search: search_page,
    requests.Best: best_page,
    requests.Read: read_hits,
    keyword_requests.CountTerms: keywords.count_terms,
    keyword_requests.Score: keywords.score,
    keyword_requests.NearWords: keywords.near_words,
    keyword_requests.MakeSnippets: make_snippets,
    keyword_requests.WordsAround: words_around,
    requests.ListDocuments: _list_documents,
    requests.Count: _count,
    requests.FindRecords: _find_records,
}


class Shard:
    """Safe to call from many threads."""

    def __init__(self) -> None:
        self._segments: dict[SegmentPlace, Segment] = {}
        self._select = lru_cache(_REMEMBERED_SCOPES)(self._selections)
        # Heavy calls queue for these, so however many there are, a light one gets a core's share.
        self._heavy_turns = threading.Semaphore(max(usable_cores() // 2, 1))
        # More at once would be no quicker, and each needs memory.
        self._light_turns = threading.Semaphore(2 * usable_cores())

    def answer(self, request: Request[Answer]) -> Answer:
        answer: Any
        if isinstance(request, requests.Hold):
            answer = self._hold(request.places, copy=request.copy)
        else:
            assert isinstance(request, requests.Within)
            selections = self._select(request.scope)
            with self._heavy_turns if request.heavy else self._light_turns:
                answer = [_HANDLERS[type(each)](selections, each) for each in request.requests]
        return answer  # type: ignore[no-any-return]

    def _hold(self, places: frozenset[SegmentPlace], *, copy: bool) -> list[SegmentPlace]:
        segments = {place: self._segments[place] for place in places & self._segments.keys()}
        for place in places - segments.keys():
            with contextlib.suppress(packs.DamagedPackError):
                segments[place] = Segment.view(place.data or packs.read_segment(place, copy=copy))
                segments[place].prepare()
        self._segments = segments
        self._select.cache_clear()
        return list(places - segments.keys())

    def _selections(self, scope: Scope) -> list[Selection]:
        segments = self._segments
        if any(view.place not in segments for view in scope.views):
            raise UnavailableError("the corpus changed in mid-answer; ask again")
        return [Selection(segments[place], hidden, scope.globs) for place, hidden in scope.views]


def warm_up() -> None:
    """Compile or load every kernel that a query uses, with the types that it will use."""
    place = build_in_memory([Document("sample", "warm words")], ANALYZERS["standard"])
    shard = Shard()
    shard.answer(requests.Hold(frozenset([place])))
    terms = keyword_requests.Terms(["warm"], "word", titles=False, stop_words=False)
    one_query = np.array([0]), np.ones(1), np.array([0, 1])
    samples: list[Request[Any]] = [
        requests.Search(Query("warm", passages=True), ["warm"]),
        requests.Search(Query("warm " * 100), ["warm"] * 100),  # long enough to need units
        keyword_requests.CountTerms(terms),
        keyword_requests.Score(terms, *one_query, top=1, saturation=None, by_first_word=False),
        keyword_requests.MakeSnippets(terms, [1], ["sample"]),
    ]
    shard.answer(requests.Within(Scope((SegmentView(place),)), samples))
