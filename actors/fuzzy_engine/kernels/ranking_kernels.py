"""Compiled search for the documents of one segment that score best."""

import heapq

import numpy as np
from numpy.typing import NDArray

from fuzzy_engine.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel

# A term is common if one document in this many holds it. Only so many get a table.
_COMMON, _MOST_COMMON = 6, 256
# Keeps a bound above the sum that it bounds, however each is rounded.
_SAFETY = 1 + 1e-9
# As a first word, this makes a hit from an earlier segment lose every tie.
_ELSEWHERE = 1 << 62


@kernel
def best_documents(
    documents: Ids,
    counts: Floats,
    starts: Integers,
    norms: Floats,
    terms: Integers,
    weights: Floats,
    query_starts: Integers,
    bests: Floats,
    word_ids: Ids,
    document_starts: Integers,
    lists: Integers,
    term_starts: Integers,
    marks: Bytes,
) -> tuple[Integers, Floats]:
    """The top documents of each query, unordered: rows of query, document, first word; scores.

    The first three arrays are from `gather_terms`. Query i is the `terms` and `weights` from
    `query_starts[i]`. With `norms`, each count is first changed to count / (count + norm).
    `bests[i]` is a heap of its top scores so far, with 0 for an empty place, and is updated.
    Equal scores go by the first matching word if `marks` has a zero for each word id, and then
    by document.
    """
    size = len(document_starts) - 1
    peaks, slots, places = _prepare_terms(documents, counts, starts, norms, size)
    scores, touched = np.zeros(size, np.float64), np.empty(size + 1, np.uint32)
    rows = np.empty((len(bests) * min(bests.shape[1], size), 3), np.int64)
    row_scores, found = np.empty(len(rows), np.float64), 0
    for query in range(len(bests)):
        own = terms[query_starts[query] : query_starts[query + 1]]
        own_weights = weights[query_starts[query] : query_starts[query + 1]]
        tabled = len(own)  # the terms from this one on all have tables
        while tabled and slots[own[tabled - 1]] >= 0:
            tabled -= 1
        _mark(marks, lists, term_starts, own, 1)
        worst_first = [(score, -_ELSEWHERE, 0) for score in bests[query]]
        floor, reached, finished = bests[query, 0], 0, 0
        for index, term in enumerate(own):
            if index >= tabled and _most(peaks, own[index:], own_weights[index:]) < floor:
                break  # no document that is not yet reached can get into the top
            weight = own_weights[index]
            for at in range(starts[term], starts[term + 1]):
                document = documents[np.uint64(at)]
                touched[np.uint64(reached)] = document
                reached += scores[document] == 0
                scores[document] += weight * counts[np.uint64(at)]
            if index + 1 < tabled:
                continue
            # The newly reached get the rest of their scores from the tables, in the same order.
            rest = _most(peaks, own[index + 1 :], own_weights[index + 1 :])
            for document in touched[finished:reached]:
                score = scores[document]
                if score * _SAFETY + rest < floor:
                    continue
                for later in range(index + 1, len(own)):
                    at = starts[own[later]] + places[slots[own[later]], document]
                    score += own_weights[later] * counts[at] * (documents[at] == document)
                if score >= floor:
                    first = 0
                    while len(marks) and not marks[word_ids[document_starts[document] + first]]:
                        first += 1
                    heapq.heappushpop(worst_first, (score, -first, -int(np.int64(document))))
                    floor = worst_first[0][0]
            finished = reached
        for document in touched[:reached]:
            scores[document] = 0
        _mark(marks, lists, term_starts, own, 0)
        for place, (score, first, negated) in enumerate(worst_first):
            bests[query, place] = score
            if first != -_ELSEWHERE:
                rows[found, 0], rows[found, 1], rows[found, 2] = query, -negated, -first
                row_scores[found] = score
                found += 1
    return rows[:found], row_scores[:found]


@kernel
def _prepare_terms(
    documents: Ids, counts: Floats, starts: Integers, norms: Floats, size: int
) -> tuple[Floats, Integers, NDArray[np.uint16]]:
    """Applies `norms`. Gives each term's highest count and, for a common one, its row in a table;
    -1 for the others. That row has each document's place among the term's own, or else 0."""
    peaks, slots, rows = np.zeros(len(starts) - 1), np.empty(len(starts) - 1, np.int64), 0
    for term in range(len(slots)):
        peak = 0.0
        for at in range(starts[term], starts[term + 1]):
            count = counts[np.uint64(at)]
            if len(norms):
                count = counts[np.uint64(at)] = count / (count + norms[documents[np.uint64(at)]])
            peak = max(peak, count)
        common = (starts[term + 1] - starts[term]) * _COMMON > size and rows < _MOST_COMMON
        peaks[term], slots[term] = peak, rows if common else -1
        rows += common
    places = np.zeros((rows, size), np.uint16)
    for term in range(len(slots)):
        own = documents[starts[term] : starts[term + 1]]
        for place in range(len(own) if slots[term] >= 0 else 0):
            places[slots[term], own[place]] = place
    return peaks, slots, places


@inlined
def _most(peaks: Floats, terms: Integers, weights: Floats) -> float:
    """What these terms can add to a score, at most."""
    total = 0.0
    for index in range(len(terms)):
        total += weights[index] * peaks[terms[index]]
    return total * _SAFETY


@inlined
def _mark(
    marks: Bytes, lists: Integers, term_starts: Integers, terms: Integers, value: int
) -> None:
    for term in terms[: len(terms) if len(marks) else 0]:
        for word in lists[term_starts[term] : term_starts[term + 1]]:
            marks[word] = value
