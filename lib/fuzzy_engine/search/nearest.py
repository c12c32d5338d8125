"""Finds the nearest copies of a phrase in a shard, however many near copies it has."""

from collections.abc import Sequence

import numpy as np

from fuzzy_core.matches import Hit
from fuzzy_engine.kernels.nearest_kernels import EDIT_BITS, bucket_sizes, find_nearest
from fuzzy_engine.kernels.seed_kernels import SEED_WORDS
from fuzzy_engine.protocol.messages import Nearest
from fuzzy_engine.search.pages import FIRST_FETCH, find_exact
from fuzzy_engine.search.passages import hits_of
from fuzzy_engine.search.windows import Windows
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import as_vocabulary, hashes_of


def nearest_copies(selections: Sequence[Selection], request: Nearest) -> list[Hit]:
    """Find each segment's nearest copies of the phrase, in no order."""
    hits: list[Hit] = []
    for selection in selections:
        # The exact ones are sought apart, since the search for the others has a limit of work.
        own = _exact_copies(selection, request)
        wants_more = len(own) < request.most and not request.only_exact
        if wants_more and selection.words and len(request.words) > SEED_WORDS:
            own += (hit for hit in _near_copies(selection, request) if hit.score < 1)
        hits += own
    return hits


def _exact_copies(selection: Selection, request: Nearest) -> list[Hit]:
    hits, position = list[Hit](), 0
    while position < selection.end and len(hits) < request.most:
        limit = FIRST_FETCH if position else request.most
        found, position = find_exact(selection, request.words, position, limit)
        hits += hits_of(selection, found.take(slice(request.most - len(hits))))
    return hits


def _near_copies(selection: Selection, request: Nearest) -> list[Hit]:
    segment, hashes, size = selection.segment, hashes_of(request.words), len(request.words)
    handle = segment.saved.handle
    best = np.zeros((request.most, 3), np.int64)
    best[:, 0] = (size // 2 + 1) << EDIT_BITS
    find_nearest(
        segment.ids_of(hashes),
        *as_vocabulary(request.words),
        hashes,
        bucket_sizes(handle, hashes).argsort(kind="stable"),
        handle,
        segment.spellings,
        segment.spelling_starts,
        segment.run_starts,
        selection.run_flags,
        best,
    )
    distances, starts, ends = best[best[:, 2] > 0].T
    return hits_of(selection, Windows(starts, ends, 1 - distances / (size << EDIT_BITS)))
