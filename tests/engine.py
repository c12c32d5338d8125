"""Builds and searches segments in memory, laid out as a test chooses."""

from fuzzy_client import MatchBatch, Query
from fuzzy_engine.analyzers import ANALYZERS
from fuzzy_engine.builder import build_segment
from fuzzy_engine.documents import Document
from fuzzy_engine.merge import merge_pages
from fuzzy_engine.requests import Cursor, Search
from fuzzy_engine.search import search_page
from fuzzy_engine.segment import Segment
from fuzzy_engine.selection import Selection


def segment_of(documents, analyzer="standard"):
    built = build_segment([Document(*item) for item in documents.items()], ANALYZERS[analyzer])
    return Segment.view(b"".join(built.serialize()))


def deal(documents, count, analyzer="standard", hidden=frozenset()):
    """Selections of up to `count` segments, whose sources interleave."""
    items = sorted(documents.items())
    hands = [dict(items[first::count]) for first in range(count)]
    return [Selection(segment_of(hand, analyzer), hidden) for hand in hands if hand]


def search(selections, phrase, threshold, shards=1, **options):
    query = Query(phrase, threshold, **options)
    words = selections[0].segment.analyzer.words(phrase)

    def fetch(shard, cursor):
        return search_page(selections[shard::shards], Search((), query, words, cursor))

    merged = merge_pages([Cursor()] * shards, fetch)
    return [match for runs, _ in merged for match in MatchBatch.join(runs).matches()]
