"""Compiled work on postings: which documents hold each word, and how often.

A posting is a document in its upper 16 bits and a count in its lower. A larger count goes on in
the next posting. A *term* is a set of posting lists, such as those of the words with one stem.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Floats, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel
from fuzzy_engine.kernels.word_ids import WordIds

COUNT_BITS = 16
_FULL = (1 << COUNT_BITS) - 1


@kernel
def build_postings(word_ids: Ids, document_starts: Integers, words: int) -> tuple[Ids, Ids]:
    """Build a posting list for each of `words` word ids, from a segment's words.

    Returns the lists, one after another, and the `words + 1` offsets at which they start and end.
    """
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
    """Whether a word in `document` needs a new posting, given its `latest` posting so far."""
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
    """List, for each term, the searched documents that hold it and its total count in each.

    Term i is the posting lists `lists[term_starts[i] : term_starts[i + 1]]`, and `searched` has a
    flag for each document. Returns the documents, their counts, and where each term's start.
    """
    size = 0
    for each in lists:
        size += int(np.int64(posting_starts[each + 1]) - np.int64(posting_starts[each]))
    documents, counts = np.empty(size, np.uint32), np.empty(size, np.float64)
    # `latest` has, by document, one more than its last index in `documents`.
    starts, latest = np.zeros(len(term_starts), np.int64), np.zeros(len(searched), np.uint32)
    size = 0
    for term in range(len(term_starts) - 1):
        opening = size
        for index in range(term_starts[term], term_starts[term + 1]):
            low, high = posting_starts[lists[index]], posting_starts[lists[index] + 1]
            for at in range(np.uint64(low), np.uint64(high)):
                document, count = np.uint64(postings[at] >> COUNT_BITS), postings[at] & _FULL
                if latest[document] > opening:
                    counts[np.uint64(latest[document] - 1)] += count
                elif searched[document]:
                    documents[np.uint64(size)], counts[np.uint64(size)] = document, count
                    latest[document] = size = size + 1
        starts[term + 1] = size
    return documents[:size], counts[:size], starts


@kernel
def count_holders(
    postings: Ids,
    posting_starts: Ids,
    lists: Integers,
    term_starts: Integers,
    searched: Bytes,
    known: Ids,
) -> Integers:
    """Count, for each term, the searched documents that hold it. See `gather_terms`.

    Unless `known` is empty, it is a cache that this reads and updates: each term's count, at the
    index of the term's first list, or 0 if not yet counted.
    """
    holders = np.zeros(len(term_starts) - 1, np.int64)
    latest = np.zeros(len(searched), np.uint32)  # one more than the last term seen in each
    for term in range(len(holders)):
        kept = len(known) > 0 and term_starts[term] < term_starts[term + 1]
        if kept and known[lists[term_starts[term]]]:
            holders[term] = known[lists[term_starts[term]]]
            continue
        count = 0
        for each in lists[term_starts[term] : term_starts[term + 1]]:
            for posting in postings[posting_starts[each] : posting_starts[each + 1]]:
                document = np.uint64(posting >> COUNT_BITS)
                count += (latest[document] <= term) & (searched[document] != 0)
                latest[document] = term + 1
        holders[term] = count
        if kept:
            known[lists[term_starts[term]]] = count
    return holders


@kernel
def find_marked(word_ids: WordIds, marks: Bytes, start: int, end: int, limit: int) -> Integers:
    """Find the first `limit` positions in [start, end) whose word id is flagged in `marks`."""
    positions, found = np.empty(limit, np.int64), 0
    for at in range(start, end):
        if marks[np.uint64(word_ids[at])]:
            positions[found] = at
            found += 1
            if found == limit:
                break
    return positions[:found]
