"""Answers keyword requests from a shard's segments."""

from collections.abc import Sequence

import numpy as np

from fuzzy_core.analysis import english
from fuzzy_core.arrays import Floats, Ids, Integers
from fuzzy_engine.kernels import posting_kernels
from fuzzy_engine.kernels.ranking_kernels import best_documents
from fuzzy_engine.protocol.keyword_messages import (
    CountTerms,
    Score,
    Scored,
    Statistics,
    Terms,
    renumber,
)
from fuzzy_engine.rank.postings import TermLists, find_lists
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.selection import Selection


def count_terms(selections: Sequence[Selection], request: CountTerms) -> Statistics:
    """Count the selected documents, their words, and the documents that hold each term."""
    holding, length = np.zeros(len(request.terms.terms), np.int64), 0
    for selection in selections:
        found = find_lists(selection.segment, request.terms)
        known = _holders_by_stem(selection, request.terms)
        holding += posting_kernels.count_holders(*found, selection.flags, known)
        length += int(_lengths(selection, request.terms).sum())
    return Statistics(
        documents=sum(each.documents for each in selections), length=length, holding=holding
    )


def score(selections: Sequence[Selection], request: Score) -> list[Scored]:
    """Score the selected documents for each query, and return each segment's best hits."""
    top = min(request.top, sum(each.documents for each in selections) + 1)
    bests = np.zeros((len(request.starts) - 1, top))
    parts = []
    for selection in selections:
        segment = selection.segment
        found = find_lists(segment, request.terms)
        norms = np.empty(0)
        if request.saturation:
            base, slope = request.saturation
            norms = base + slope * _lengths(selection, request.terms)
        rows, scores = best_documents(
            *_gather(selection, found),
            norms,
            request.indexes,
            request.weights,
            request.starts,
            bests,
            segment.word_ids,
            segment.document_starts,
            found.lists,
            found.term_starts,
            np.zeros(len(segment.vocabulary) if request.by_first_word else 0, np.uint8),
        )
        parts.append((segment, rows, scores))
    return [_name(*part, floors=bests[:, 0]) for part in parts]


def _name(segment: Segment, rows: Integers, scores: Floats, floors: Floats) -> Scored:
    """Attach sources, ids and titles to a segment's hits; drop those below their query's floor."""
    kept = scores >= floors[rows[:, 0]]  # later segments may have raised them
    queries, documents, firsts = rows[kept].T
    used, documents = renumber(documents, len(segment.sources))
    sources, ids, titles = segment.names.take(used, 1).tolist() if len(used) else ([], [], [])
    return Scored(
        queries=queries.copy(),
        documents=documents,
        scores=scores[kept],
        first_words=firsts.copy(),
        sources=sources,
        ids=ids,
        titles=titles,
    )


def _gather(selection: Selection, found: TermLists) -> tuple[Ids, Floats, Integers]:
    """List the selected documents that hold each term, with the term's count in each."""
    return posting_kernels.gather_terms(*found, selection.flags)


def _holders_by_stem(selection: Selection, terms: Terms) -> Ids:
    """Give the array in which `count_holders` caches its counts, or an empty one if it cannot.

    The array is indexed by a term's first word, which works because no two stems share a word.
    """
    if terms.lookup != "stem" or terms.has_pairs:
        return np.empty(0, np.uint32)
    if terms.titles not in selection.holders:
        selection.holders[terms.titles] = np.zeros(len(selection.segment.vocabulary), np.uint32)
    return selection.holders[terms.titles]


def _lengths(selection: Selection, terms: Terms) -> Integers:
    """Give each document's length in words for scoring, or 0 if it is not selected.

    `terms` says whether titles and stop words count.
    """
    known = selection.lengths
    if (kind := (terms.titles, terms.stop_words)) not in known:
        segment = selection.segment
        lengths = np.diff(segment.document_starts)
        if terms.titles:
            lengths += segment.title_lengths
        lengths[selection.flags == 0] = 0
        if terms.stop_words:
            words = Terms(list(english.stop_words()), "word", titles=terms.titles, stop_words=False)
            each = find_lists(segment, words)
            as_one = each._replace(term_starts=np.array([0, len(each.lists)]))
            documents, counts, _ = _gather(selection, as_one)
            lengths[documents] -= counts.astype(np.int64)
        known[kind] = lengths
    return known[kind]
