"""Counts the words around a term in some documents."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from fuzzy_core.arrays import Integers
from fuzzy_core.browsing import SAMPLED_USES
from fuzzy_engine.kernels.posting_kernels import find_marked
from fuzzy_engine.protocol.keyword_messages import UsesAround, WordsAround
from fuzzy_engine.segment.selection import Selection

_MOST_OCCURRENCES = 1_000_000


def words_around(
    selections: Sequence[Selection], request: WordsAround
) -> dict[str, tuple[int, dict[str, int]]]:
    """For each document that uses a term, count its uses and the words near them."""
    found: dict[str, tuple[int, dict[str, int]]] = {}
    for selection in selections:
        segment = selection.segment
        for source, bounds, at in islice(_occurrences(selection, request), request.most):
            near = _near(at[:: -(-len(at) // SAMPLED_USES)], bounds, request)
            words, counts = np.unique(segment.word_ids[near], return_counts=True)
            spelt = segment.vocabulary.spell(words)
            found[source] = len(at), dict(zip(spelt, counts.tolist(), strict=True))
    return found


def uses_around(selections: Sequence[Selection], request: UsesAround) -> dict[str, Integers]:
    """For each document, find the positions at which a word occurs near a term."""
    found = {}
    for selection in selections:
        ids, _ = selection.segment.vocabulary.find([request.word], "word")
        for source, bounds, at in _occurrences(selection, request):
            near = _near(at, bounds, request)
            found[source] = near[np.isin(selection.segment.word_ids[near], ids)] - bounds.start
    return found


def _occurrences(
    selection: Selection, request: WordsAround | UsesAround
) -> Iterator[tuple[str, range, Integers]]:
    """Find where the request's term occurs in each of its documents.

    Yields the source, the range of its words, and the term's positions, both in the segment.
    """
    segment = selection.segment
    ids, starts = segment.vocabulary.find(request.stems, "stem")
    marks = np.zeros((len(request.stems), len(segment.vocabulary)), np.uint8)
    marks[np.arange(len(request.stems)).repeat(np.diff(starts)), ids] = 1
    for source in request.sources:
        if (document := selection.find(source)) is None:
            continue
        first, end = segment.document_starts[document : document + 2].tolist()
        last = end - len(request.stems) + 1
        at: Integers = find_marked(segment.word_ids, marks[0], first, last, _MOST_OCCURRENCES)
        for offset in range(1, len(request.stems)):
            at = at[marks[offset][segment.word_ids[at + offset]] > 0]
        if len(at):
            yield source, range(first, end), at


def _near(at: Integers, bounds: range, request: WordsAround | UsesAround) -> Integers:
    """List the word positions within the request's radius of the uses `at`, inside `bounds`."""
    reach = np.arange(-request.radius, len(request.stems) + request.radius)
    return np.unique((at[:, None] + reach).clip(bounds[0], bounds[-1]))
