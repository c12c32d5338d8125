"""Reduces matching windows to passages: those that no better match overlaps."""

import math
import time
from collections.abc import Sequence

import numpy as np

from fuzzy_core.matches import Hit
from fuzzy_engine.kernels.passage_kernels import unbeaten
from fuzzy_engine.protocol.messages import Best, BestPage, Cursor
from fuzzy_engine.search.windows import PAGE_SECONDS, Phrase, Windows, find_windows
from fuzzy_engine.segment.selection import Selection

# Of all lengths together, in one step. It bounds a step's memory, and the wait to cancel.
_MOST_WINDOWS = 1 << 18


def find_passages(
    selection: Selection, phrase: Phrase, threshold: float, start: int, limit: int
) -> tuple[Windows, int]:
    """Find some passages from `start` on, and give the word up to which that is all of them."""
    slack = phrase.slack
    lengths = range(max(phrase.length - slack, 1), phrase.length + slack + 1)
    # A window's fate depends on those that start this near it.
    reach = lengths[-1] - 1
    first, stop = max(start - reach, 0), selection.end + reach
    limit = min(limit, _MOST_WINDOWS // len(lengths))
    found = []
    for length in lengths:
        windows, stop = find_windows(
            selection, phrase, threshold, length, first, stop, limit + 2 * reach, 2 * reach + 1
        )
        found.append(windows)
    windows = found[0]
    if slack:
        windows = Windows(*map(np.concatenate, zip(*found, strict=True)))
        windows = windows.take(windows.starts.argsort(kind="stable"))
    if len(windows.starts):
        windows = windows.take(unbeaten(*windows, phrase.length, reach, start, stop - reach))
    return windows, stop - reach


def best_page(selections: Sequence[Selection], request: Best) -> BestPage:
    """The best passages from the request's position on, for as long as a page may take.

    Whether a window is a passage depends only on better ones, so the threshold can rise to the
    worst score kept as the scan goes.
    """
    searched_before = [each.segment.is_searched for each in selections]
    try:
        return _best_page(selections, request)
    finally:
        for selection, was_searched in zip(selections, searched_before, strict=True):
            if request.in_passing and selection.segment.is_searched and not was_searched:
                selection.segment.page_out()


def _best_page(selections: Sequence[Selection], request: Best) -> BestPage:
    phrase, best = Phrase(request.words, request.slack), list[Hit]()
    count = request.top
    limit = max(64, 8 * count)
    expiry = time.monotonic() + PAGE_SECONDS
    first, position = request.position
    for index, selection in enumerate(selections[first:], first):
        while cursor := selection.cursor(position):
            threshold = request.threshold
            if len(best) == count:
                worst = best[-1]
                loses_ties = cursor > Cursor(worst.source, worst.word)
                threshold = math.nextafter(worst.score, 2) if loses_ties else worst.score
            if threshold > 1:
                break
            start = selection.position(cursor)
            found, position = find_passages(selection, phrase, threshold, start, limit)
            if len(found.starts):
                found = found.take((-found.scores).argsort(kind="stable")[:count])
                best = sorted(best + hits_of(selection, found), key=Hit.rank)[:count]
            if time.monotonic() > expiry:
                return BestPage(best, (index, position))
        position = 0
    return BestPage(best, None)


def hits_of(selection: Selection, windows: Windows) -> list[Hit]:
    """Turn windows of a segment into hits, which count words within their documents."""
    segment = selection.segment
    documents = segment.document_starts.searchsorted(windows.starts, "right") - 1
    sources = map(segment.sources.__getitem__, documents.tolist())
    words = (windows.starts - segment.document_starts[documents]).tolist()
    lengths = (windows.ends - windows.starts).tolist()
    return list(map(Hit, sources, words, lengths, windows.scores.tolist()))
