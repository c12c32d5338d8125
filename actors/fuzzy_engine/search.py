"""Answers a search from a shard's segments, a page at a time."""

import time
from collections.abc import Sequence

from fuzzy_engine.matches import describe_windows
from fuzzy_engine.merge import merge_pages
from fuzzy_engine.requests import Cursor, Page, Search
from fuzzy_engine.selection import Selection
from fuzzy_engine.windows import Phrase, find_windows
from fuzzy_protos.results import MatchBatch, Run

# A page ends at the first of these limits. They bound memory, and how long it takes to cancel.
PAGE_MATCHES = 16_384
PAGE_BYTES = 1 << 19
PAGE_SECONDS = 0.1
# A kernel cannot be interrupted, so one call scans at most this many words.
SLICE_WORDS = 3_000_000
# What a segment finds beyond the page's end is wasted, so each starts with little and doubles.
FIRST_FETCH = 512
# Each match may need a block of text of its own.
_MOST_LOCATED = 4_096


def search_page(selections: Sequence[Selection], request: Search) -> Page:
    query, phrase = request.query, Phrase(request.words)
    limits = [FIRST_FETCH] * len(selections)
    most = PAGE_MATCHES if query.text_only else _MOST_LOCATED

    def fetch(index: int, cursor: Cursor) -> Page:
        selection = selections[index]
        start = selection.position(cursor)
        end = min(start + SLICE_WORDS, selection.end)
        windows, stop = find_windows(
            selection, phrase, query.least_score, phrase.length, start, end, limits[index]
        )
        limits[index] = min(limits[index] * 2, most)
        batch = describe_windows(
            selection.segment, windows, PAGE_BYTES, text_only=query.text_only, context=query.context
        )
        if len(batch.text) < len(windows.starts):
            stop = int(windows.starts[len(batch.text)])
        return Page(batch, selection.cursor(stop))

    cursors = [each.cursor(each.position(request.cursor)) for each in selections]
    runs: list[Run] = []
    matches = size = 0
    expiry = time.monotonic() + PAGE_SECONDS
    for settled, resume in merge_pages(cursors, fetch):
        runs += settled
        matches += sum(run.end - run.start for run in settled)
        size += sum(map(_characters, settled))
        if matches >= PAGE_MATCHES or size >= PAGE_BYTES or time.monotonic() > expiry:
            return Page(MatchBatch.join(runs), resume)
    return Page(MatchBatch.join(runs), None)


def _characters(run: Run) -> int:
    columns = run.batch.text, run.batch.before, run.batch.after
    return sum(sum(map(len, column[run.start : run.end])) for column in columns if column)
