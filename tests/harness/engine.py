"""Builds and searches segments in memory, laid out as a test chooses."""

from dataclasses import replace

from fuzzy_client import Query
from fuzzy_coordinator import searching
from fuzzy_coordinator.corpus.generations import Generation
from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.deadline import Deadline
from fuzzy_documents.documents import Document
from fuzzy_engine.protocol.messages import Hold, SegmentView
from fuzzy_engine.segment.builder import build_in_memory
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.shard import Shard


class InlineShards:
    """Real shards, which answer on the caller's thread."""

    def __init__(self, views):
        self._shard = Shard()
        self._shard.answer(Hold(frozenset(view.place for view in views)))

    def send(self, _shard, request):
        return Answered(self._shard.answer(request))


class Answered:
    def __init__(self, answer):
        self.wait, self.cancel = lambda _deadline: answer, lambda: None


def deal(documents, count, analyzer="standard", hidden=frozenset()):
    """Share the documents among up to `count` segments in turn, and return a view of each."""
    items = [
        each if isinstance(each, Document) else Document(source, each)
        for source, each in sorted(documents.items())
    ]
    hands = filter(None, (items[first::count] for first in range(count)))
    return [SegmentView(build_in_memory(hand, ANALYZERS[analyzer]), hidden) for hand in hands]


def segment(view):
    return Segment(view.place.data)


def fanout(views, shards=1):
    generation = Generation({shard: tuple(views[shard::shards]) for shard in range(shards)})
    return Fanout(InlineShards(views), generation, Deadline())


def search(views, phrase, threshold, shards=1, sequence=False, **options):
    analyzer, query = segment(views[0]).analyzer, Query(phrase, threshold, **options)
    if sequence:
        request = searching.page_request(query, analyzer.words(phrase))
        batches = fanout(views, shards).stream(replace(request, sequence=True))
    else:
        batches = searching.search(fanout(views, shards), analyzer, query)
    return [match for batch in batches for match in batch.matches()]
