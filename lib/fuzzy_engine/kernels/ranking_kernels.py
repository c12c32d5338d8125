"""Compiled search for the documents of one segment that score best, and for their snippets."""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.word_ids import WordIds

# A term is common if one document in this many holds it. At most `_MOST_COMMON` get a table.
_COMMON, _MOST_COMMON = 6, 256
# Keeps a bound above the sum that it bounds, however each is rounded.
_SAFETY = 1 + 1e-9
_LEVELS = 254
# Equal scores go by their first word, shifted by this, plus their document.
_DOCUMENT_BITS = 16
# The tie-breaker of a hit from an earlier segment, which loses every tie.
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
    word_ids: WordIds,
    document_starts: Integers,
    lists: Integers,
    term_starts: Integers,
    marks: Bytes,
) -> tuple[Integers, Floats]:
    """Find the documents of a segment that score best for each of several keyword queries.

    Returns an array of shape (hits, 3), in no order, of query, document and first matching word;
    and each hit's score. It changes `counts` and `bests`.

    The first three arrays are from `gather_terms`. Query i is the `terms` and `weights` from
    `query_starts[i]`. With `norms`, each count is first changed to count / (count + norm).
    `bests[i]` is a heap of the query's top scores so far, with 0 for an empty place. Equal scores
    go by the first matching word if `marks` has a zero for each word id, and then by document.
    """
    size = len(document_starts) - 1
    peaks, slots, places, levels = _prepare_terms(documents, counts, starts, norms, size)
    scores, scored_for = np.zeros(size, np.float64), np.zeros(size, np.int64)
    top = bests.shape[1]
    rows = np.empty((len(bests) * min(top, size), 3), np.int64)
    row_scores, found = np.empty(len(rows), np.float64), 0
    ties = np.empty(top, np.int64)
    tables, steps = np.empty(len(terms), np.int64), np.empty(len(terms), np.float64)
    for query in range(len(bests)):
        low, high = query_starts[query], query_starts[query + 1]
        tabled = high  # the terms from this one on all have tables
        while tabled > low and slots[terms[tabled - 1]] >= 0:
            tabled -= 1
            tables[tabled] = slots[terms[tabled]] * size
            steps[tabled] = weights[tabled] * peaks[terms[tabled]] / _LEVELS
        _mark(marks, lists, term_starts, terms[low:high], 1)
        best = bests[query]
        for place in range(top):
            ties[place] = _ELSEWHERE
        for index in range(low, tabled):
            weight = weights[index]
            for at in range(starts[terms[index]], starts[terms[index] + 1]):
                scores[documents[np.uint64(at)]] += weight * counts[np.uint64(at)]
        # A document is first met in its weightiest term. If met again, it seems to score less.
        for index in range(low, high):
            at, end = starts[terms[index]], starts[terms[index] + 1]
            if _most(peaks, terms[index:high], weights[index:high]) < best[0]:
                for passed in range(at, end if index < tabled else at):
                    scores[documents[np.uint64(passed)]] = 0
                continue
            rest, weight = max(tabled, index + 1), weights[index] * (index >= tabled)
            floor = best[0] / _SAFETY
            for posting in range(at, end):
                document = documents[np.uint64(posting)]
                bound = score = scores[document] + weight * counts[np.uint64(posting)]
                scores[document] = 0
                for later in range(np.uint64(rest), np.uint64(high)):
                    bound += steps[later] * levels[np.uint64(tables[later] + document)]
                if bound < floor or scored_for[document] > query:
                    continue
                scored_for[document] = query + 1
                for other in range(rest, high):
                    at = starts[terms[other]] + places[tables[other] + document]
                    score += weights[other] * counts[at] * (documents[at] == document)
                if score >= best[0]:
                    first = 0
                    while len(marks) and not marks[word_ids[document_starts[document] + first]]:
                        first += 1
                    _offer(best, ties, score, first << _DOCUMENT_BITS | document)
                    floor = best[0] / _SAFETY
        _mark(marks, lists, term_starts, terms[low:high], 0)
        for place in range(top):
            if ties[place] != _ELSEWHERE:
                rows[found, 0], row_scores[found] = query, best[place]
                rows[found, 2], rows[found, 1] = divmod(ties[place], 1 << _DOCUMENT_BITS)
                found += 1
    return rows[:found], row_scores[:found]


@kernel
def _prepare_terms(
    documents: Ids, counts: Floats, starts: Integers, norms: Floats, size: int
) -> tuple[Floats, Integers, NDArray[np.uint16], Bytes]:
    """Apply `norms` to `counts` in place, and build look-up tables for the common terms.

    Returns each term's highest count; each term's row in the two tables, or -1 if it is not common;
    and the tables. A row has an item for each of the `size` documents. The first table has the
    document's index among the term's own, or else 0. The second has its count in `_LEVELS`ths of
    the highest, rounded up.
    """
    peaks, slots, rows = np.zeros(len(starts) - 1), np.empty(len(starts) - 1, np.int64), 0
    for term in range(len(slots)):
        common = (starts[term + 1] - starts[term]) * _COMMON > size and rows < _MOST_COMMON
        slots[term] = rows if common else -1
        rows += common
    places, levels = np.zeros(rows * size, np.uint16), np.zeros(rows * size, np.uint8)
    for term in range(len(slots)):
        peak = 0.0
        for at in range(starts[term], starts[term + 1]):
            count = counts[np.uint64(at)]
            if len(norms):
                count = counts[np.uint64(at)] = count / (count + norms[documents[np.uint64(at)]])
            peak = max(peak, count)
        peaks[term] = peak
        if slots[term] >= 0:
            row, opening, scale = slots[term] * size, starts[term], _LEVELS / peak
            for at in range(opening, starts[term + 1]):
                item = np.uint64(row + documents[np.uint64(at)])
                places[item] = at - opening
                levels[item] = np.int64(counts[np.uint64(at)] * scale) + 1
    return peaks, slots, places, levels


@inlined
def _offer(best: Floats, ties: Integers, score: float, tie: int) -> None:
    """Put a score in the heap `best` in place of its worst, unless it loses a tie with that one.

    `ties` is updated beside it. Of equal scores, the one with the greater tie-breaker is worse.
    """
    if score == best[0] and tie > ties[0]:
        return
    place, child = np.uint64(0), np.uint64(1)
    while child < np.uint64(len(best)):
        other = min(child + np.uint64(1), np.uint64(len(best) - 1))
        child = other if _worse(best[other], ties[other], best[child], ties[child]) else child
        if not _worse(best[child], ties[child], score, tie):
            break
        best[place], ties[place] = best[child], ties[child]
        place, child = child, child + child + np.uint64(1)
    best[place], ties[place] = score, tie


@inlined
def _worse(score: float, tie: int, other_score: float, other_tie: int) -> bool:
    """Whether the first hit ranks below the other: by a lower score, or a greater tie-breaker."""
    return (score < other_score) | (score == other_score) & (tie > other_tie)


@inlined
def _most(peaks: Floats, terms: Integers, weights: Floats) -> float:
    """An upper bound on what these terms can add to a document's score."""
    total = 0.0
    for index in range(len(terms)):
        total += weights[index] * peaks[terms[index]]
    return total * _SAFETY


@inlined
def _mark(
    marks: Bytes, lists: Integers, term_starts: Integers, terms: Integers, value: int
) -> None:
    """Set `marks` to `value` for every word id of these terms. Does nothing if `marks` is empty."""
    for term in terms[: len(terms) if len(marks) else 0]:
        for word in lists[term_starts[term] : term_starts[term + 1]]:
            marks[word] = value


@kernel
def densest(word_ids: WordIds, marks: Bytes, places: Integers, weights: Floats, reach: int) -> int:
    """Pick the position in `places` whose next `reach` words hold the greatest weight of terms.

    `marks` has one more than each word id's term, and `weights` is by term. A repeated term adds
    only a little. Of equal positions, the first wins.
    """
    nearby = np.zeros(min(len(weights), 255), np.int64)
    best, most, ahead = places[0], -1.0, 0
    for place in places:
        while ahead < len(places) and places[ahead] < place + reach:
            nearby[marks[word_ids[places[ahead]]] - 1] += 1
            ahead += 1
        merit = 0.0
        for term in range(len(nearby)):
            merit += weights[term] * nearby[term] / (nearby[term] + 0.2)
        if merit > most:
            best, most = place, merit
        nearby[marks[word_ids[place]] - 1] -= 1
    return int(best)
