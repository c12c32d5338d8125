"""Picks the stretch of a document that best shows why it was ranked."""

from collections.abc import Sequence

import numpy as np

from fuzzy_engine.arrays import Bytes, Integers
from fuzzy_engine.kernels import posting_kernels
from fuzzy_engine.protocol.keyword_messages import MakeSnippets
from fuzzy_engine.protocol.messages import Hit, Read
from fuzzy_engine.search.matches import read_hits
from fuzzy_engine.segment.selection import Selection
from fuzzy_protos.results import Snippet

_WORDS, _LEAD_WORDS, _LONGEST = 32, 6, 600
# In a huge document, the snippet is chosen among this many of the first occurrences.
_MOST_OCCURRENCES = 100_000


def make_snippets(selections: Sequence[Selection], request: MakeSnippets) -> dict[str, Snippet]:
    snippets = {}
    for selection in selections:
        segment = selection.segment
        documents = {
            name: at for name in request.sources if (at := selection.find(name)) is not None
        }
        if not documents:
            continue
        ids, starts = segment.vocabulary.find(request.terms.terms, request.terms.lookup)
        # One more than a word's term. Terms past the 255th share the last number.
        marks = np.zeros(len(segment.vocabulary), np.uint8)
        marks[ids] = np.arange(1, len(starts)).clip(max=255).repeat(np.diff(starts))
        hits = {}
        for source, document in documents.items():
            first, end = segment.document_starts[document : document + 2].tolist()
            found = posting_kernels.find_marked(
                segment.word_ids, marks, first, end, _MOST_OCCURRENCES
            )
            word = _densest(found, marks[segment.word_ids[found]] - 1, request.weights) - first
            word = max(min(word - _LEAD_WORDS, end - first - _WORDS), 0)
            marked = marks[segment.word_ids[first + word : min(first + word + _WORDS, end)]]
            hits[Hit(source, word, _WORDS)] = marked.tolist()
        for hit, match in read_hits([selection], Read(list(hits))).items():
            text = match.excerpt[:_LONGEST]
            spans = zip(segment.analyzer.spans(text), hits[hit], strict=False)
            highlights = [edge for span, mark in spans if mark for edge in span]
            place = match.word, match.start, match.line, match.page
            snippets[hit.source] = Snippet(text, highlights, *place)
    return snippets


def _densest(positions: Integers, terms: Bytes, weights: Sequence[float]) -> int:
    """The occurrence that the most weight follows closely. A repeat adds only a little."""
    if not len(positions):
        return 0
    merit = np.zeros(len(positions))
    for term in np.unique(terms).tolist():
        own = positions[terms == term]
        nearby = own.searchsorted(positions + _WORDS - _LEAD_WORDS) - own.searchsorted(positions)
        merit += weights[term] * nearby / (nearby + 0.2)
    return int(positions[merit.argmax()])
