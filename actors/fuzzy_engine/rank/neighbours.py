"""Counts the words around a term in some documents."""

from collections.abc import Sequence

import numpy as np

from fuzzy_engine.arrays import Integers
from fuzzy_engine.kernels.posting_kernels import find_marked
from fuzzy_engine.protocol.keyword_messages import WordsAround
from fuzzy_engine.segment.selection import Selection

# Of a document's occurrences, this many are used, evenly spread: one book must not drown the rest.
_SAMPLED = 300
_MOST_OCCURRENCES = 1_000_000


def words_around(
    selections: Sequence[Selection], request: WordsAround
) -> dict[str, tuple[int, dict[str, int]]]:
    found: dict[str, tuple[int, dict[str, int]]] = {}
    reach = np.arange(-request.radius, len(request.stems) + request.radius)
    for selection in selections:
        segment, taken = selection.segment, 0
        ids, starts = segment.vocabulary.find(request.stems, "stem")
        marks = np.zeros((len(request.stems), len(segment.vocabulary)), np.uint8)
        marks[np.arange(len(request.stems)).repeat(np.diff(starts)), ids] = 1
        for source in request.sources:
            if taken == request.most or (document := selection.find(source)) is None:
                continue
            first, end = segment.document_starts[document : document + 2].tolist()
            last = end - len(request.stems) + 1
            at: Integers = find_marked(segment.word_ids, marks[0], first, last, _MOST_OCCURRENCES)
            for offset in range(1, len(request.stems)):
                at = at[marks[offset][segment.word_ids[at + offset]] > 0]
            if len(at):
                near = np.unique(
                    (at[:: -(-len(at) // _SAMPLED), None] + reach).clip(first, end - 1)
                )
                words, counts = np.unique(segment.word_ids[near], return_counts=True)
                found[source] = (
                    len(at),
                    dict(zip(segment.vocabulary.spell(words), counts.tolist(), strict=True)),
                )
                taken += 1
    return found
