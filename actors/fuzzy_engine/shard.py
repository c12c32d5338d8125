"""A set of segments in one process, and the requests that it answers."""

import contextlib
from typing import Any

from fuzzy_engine import packs, requests
from fuzzy_engine.analyzers import ANALYZERS
from fuzzy_engine.builder import build_segment
from fuzzy_engine.documents import Document
from fuzzy_engine.requests import Answer, Cursor, Request, SegmentPlace, SegmentView
from fuzzy_engine.search import search_page
from fuzzy_engine.segment import Segment
from fuzzy_engine.selection import Selection
from fuzzy_protos.errors import UnavailableError
from fuzzy_protos.queries import Query


class Shard:
    """Safe to call from many threads."""

    def __init__(self) -> None:
        self._segments: dict[SegmentPlace, Segment] = {}
        self._selections: dict[SegmentView, Selection] = {}

    def answer(self, request: Request[Answer]) -> Answer:
        answer: Any
        match request:
            case requests.Search():
                answer = search_page(self._select(request.views), request)
            case requests.Count():
                selections = self._select(request.views)
                answer = (
                    sum(selection.documents for selection in selections),
                    sum(selection.words for selection in selections),
                )
            case requests.FindRecords():
                selections = self._select(request.views)
                answer = [
                    source
                    for source in request.sources
                    if any(selection.holds_record(source) for selection in selections)
                ]
            case requests.Hold():
                answer = self._hold(request.places)
        return answer  # type: ignore[no-any-return]

    def _hold(self, places: frozenset[SegmentPlace]) -> list[SegmentPlace]:
        segments = {place: self._segments[place] for place in places & self._segments.keys()}
        for place in places - segments.keys():
            with contextlib.suppress(packs.DamagedPackError):
                segments[place] = Segment.view(packs.read_segment(place))
                segments[place].prepare()
        self._segments = segments
        selections = self._selections.copy()
        self._selections = {view: each for view, each in selections.items() if view.place in places}
        return list(places - segments.keys())

    def _select(self, views: tuple[SegmentView, ...]) -> list[Selection]:
        known, segments = self._selections, self._segments
        for view in views:
            if view.place not in segments:
                raise UnavailableError("the corpus changed in mid-answer; ask again")
            if view not in known:
                known[view] = Selection(segments[view.place], view.hidden)
        return [known[view] for view in views]


def warm_up() -> None:
    """Compile or load every kernel that a query uses, with the types that it will use."""
    built = build_segment([Document("sample", "warm words")], ANALYZERS["standard"])
    selection = Selection(Segment.view(b"".join(built.serialize())))
    search_page([selection], requests.Search((), Query("warm"), ["warm"], Cursor()))
