"""Compiled work on postings: which documents hold each word, and how often.

A posting is a document in its upper 16 bits and a count in its lower. A larger count goes on in
the next posting. A *term* is a set of posting lists, such as those of the words with one stem.
"""

import heapq

import numpy as np

from fuzzy_engine.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.intrinsics import inlined, kernel

COUNT_BITS = 16
_FULL = (1 << COUNT_BITS) - 1
# A term is common if one document in this many holds it. Only so many get a table.
_COMMON, _MOST_COMMON = 10, 96
# Keeps a bound above the sum that it bounds, however each is rounded.
_SAFETY = 1 + 1e-9


@kernel
def build_postings(word_ids: Ids, document_starts: Integers, words: int) -> tuple[Ids, Ids]:
    """The lists of `words` word ids, one after another, and where each starts."""
    starts = np.zeros(words + 1, np.uint32)
    latest = np.zeros(words, np.uint32)  # each word's last posting so far
    # The first pass counts the postings of each word, and the second writes them.
    for document in range(len(document_starts) - 1):
        for word in word_ids[document_starts[document] : document_starts[document + 1]]:
            fresh = _is_fresh(latest[word], document)
            latest[word] = (document << COUNT_BITS | 1) if fresh else latest[word] + 1
            starts[word + 1] += fresh
    for word in range(words):
        starts[word + 1] += starts[word]
        latest[word] = 0
    postings, ends = np.empty(starts[-1], np.uint32), starts.copy()
    for document in range(len(document_starts) - 1):
        for word in word_ids[document_starts[document] : document_starts[document + 1]]:
            fresh = _is_fresh(latest[word], document)
            latest[word] = (document << COUNT_BITS | 1) if fresh else latest[word] + 1
            ends[word] += fresh
            postings[np.uint64(ends[word] - 1)] = latest[word]
    return postings, starts


@inlined
def _is_fresh(latest: int, document: int) -> bool:
    count = np.int64(latest) & _FULL
    return bool((np.int64(latest) >> COUNT_BITS != document) | (count == 0) | (count == _FULL))


@kernel
def gather_terms(
    postings: Ids,
    posting_starts: Ids,
    lists: Integers,
    term_starts: Integers,
    searched: Bytes,
) -> tuple[Ids, Floats, Integers]:
    """For each term, the searched documents that hold it and its total count in each.

    Term i is `lists[term_starts[i] : term_starts[i + 1]]`. Also returns where each term's
    documents start.
    """
    size = 0
    for each in lists:
        size += int(np.int64(posting_starts[each + 1]) - np.int64(posting_starts[each]))
    documents, counts = np.empty(size + 1, np.uint32), np.empty(size + 1, np.float64)
    starts, totals = np.zeros(len(term_starts), np.int64), np.zeros(len(searched), np.int64)
    size = 0
    for term in range(len(term_starts) - 1):
        for each in lists[term_starts[term] : term_starts[term + 1]]:
            for posting in postings[posting_starts[each] : posting_starts[each + 1]]:
                document = np.uint64(posting >> COUNT_BITS)
                documents[np.uint64(size)] = document
                size += (totals[document] == 0) & (searched[document] != 0)
                totals[document] += (posting & _FULL) * (searched[document] != 0)
        for at in range(starts[term], size):
            document = np.uint64(documents[np.uint64(at)])
            counts[np.uint64(at)], totals[document] = totals[document], 0
        starts[term + 1] = size
    return documents[:size], counts[:size], starts


@kernel
def best_documents(
    documents: Ids,
    counts: Floats,
    starts: Integers,
    norms: Floats,
    terms: Integers,
    weights: Floats,
    query_starts: Integers,
    top: int,
    floors: Floats,
    word_ids: Ids,
    document_starts: Integers,
    lists: Integers,
    term_starts: Integers,
    marks: Bytes,
) -> tuple[Integers, Floats]:
    """The `top` documents of each query, unordered: rows of query, document, first word; scores.

    The first three arrays are from `gather_terms`. Query i is the `terms` and `weights` from
    `query_starts[i]`. With `norms`, each count is first changed to count / (count + norm).
    Documents under a query's floor are left out, and the floor is raised where that is safe.
    Equal scores go by the first matching word if `marks` has a zero for each word id, and then
    by document.
    """
    size = len(document_starts) - 1
    peaks, slots, dense = _prepare_terms(documents, counts, starts, norms, size)
    scores, touched = np.zeros(size, np.float64), np.empty(size + 1, np.uint32)
    rows = np.empty(((len(query_starts) - 1) * min(top, size), 3), np.int64)
    row_scores, found = np.empty(len(rows), np.float64), 0
    for query in range(len(query_starts) - 1):
        own = terms[query_starts[query] : query_starts[query + 1]]
        own_weights = weights[query_starts[query] : query_starts[query + 1]]
        reached, floor = 0, floors[query]
        for index, term in enumerate(own):
            weight = own_weights[index]
            if slots[term] >= 0 and reached < starts[term + 1] - starts[term]:
                # If the remaining terms cannot lift a new document to the floor, only those
                # reached so far need this one's count.
                rest = 0.0
                for later in range(index, len(own)):
                    rest += own_weights[later] * peaks[own[later]] * _SAFETY
                if rest < floor or _count_above(scores, touched[:reached], rest) >= top:
                    for document in touched[:reached]:
                        scores[document] += weight * dense[slots[term], document]
                    continue
            for at in range(starts[term], starts[term + 1]):
                document = documents[np.uint64(at)]
                touched[np.uint64(reached)] = document
                reached += scores[document] == 0
                scores[document] += weight * counts[np.uint64(at)]
        _mark(marks, lists, term_starts, own, 1)
        worst_first = [(0.0, 0, 0) for _ in range(0)]
        for document in touched[:reached]:
            score, scores[document] = scores[document], 0
            if score < floor:
                continue
            first = 0
            while len(marks) and not marks[word_ids[document_starts[document] + first]]:
                first += 1
            hit = score, -first, -int(np.int64(document))
            if len(worst_first) < top:
                heapq.heappush(worst_first, hit)
            else:
                heapq.heappushpop(worst_first, hit)
            if len(worst_first) == top:
                floor = worst_first[0][0]
        _mark(marks, lists, term_starts, own, 0)
        floors[query] = floor
        for score, first, negated in worst_first:
            rows[found, 0], rows[found, 1], rows[found, 2] = query, -negated, -first
            row_scores[found] = score
            found += 1
    return rows[:found], row_scores[:found]


@kernel
def _prepare_terms(
    documents: Ids, counts: Floats, starts: Integers, norms: Floats, size: int
) -> tuple[Floats, Integers, Floats]:
    """Applies `norms`. Gives each term's highest count and, for a common one, its row in a table
    of counts by document; -1 for the others."""
    peaks, slots, rows = np.zeros(len(starts) - 1), np.empty(len(starts) - 1, np.int64), 0
    for term in range(len(slots)):
        for at in range(starts[term], starts[term + 1]):
            if len(norms):
                counts[at] /= counts[at] + norms[documents[at]]
            peaks[term] = max(peaks[term], counts[at])
        common = (starts[term + 1] - starts[term]) * _COMMON > size and rows < _MOST_COMMON
        slots[term] = rows if common else -1
        rows += common
    dense = np.zeros((rows, size))
    for term in range(len(slots)):
        for at in range(starts[term], starts[term + 1] if slots[term] >= 0 else 0):
            dense[slots[term], documents[at]] = counts[at]
    return peaks, slots, dense


@inlined
def _count_above(scores: Floats, documents: Ids, least: float) -> int:
    count = 0
    for document in documents:
        count += scores[document] > least
    return count


@inlined
def _mark(
    marks: Bytes, lists: Integers, term_starts: Integers, terms: Integers, value: int
) -> None:
    for term in terms[: len(terms) if len(marks) else 0]:
        for word in lists[term_starts[term] : term_starts[term + 1]]:
            marks[word] = value


@kernel
def find_marked(word_ids: Ids, marks: Bytes, start: int, end: int, limit: int) -> Integers:
    """The first `limit` positions in [start, end) whose word is marked."""
    positions, found = np.empty(limit, np.int64), 0
    for at in range(start, end):
        if marks[word_ids[np.uint64(at)]]:
            positions[found] = at
            found += 1
            if found == limit:
                break
    return positions[:found]
