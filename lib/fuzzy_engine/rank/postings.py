"""Finds the posting lists of some terms in a segment."""

from typing import NamedTuple

import numpy as np

from fuzzy_core.arrays import Ids, Integers
from fuzzy_engine.kernels.posting_kernels import build_postings
from fuzzy_engine.protocol.keyword_messages import Terms
from fuzzy_engine.segment.layout import Segment


class TermLists(NamedTuple):
    """The posting lists of some terms, in the form that the kernels take.

    Term i has the lists numbered `lists[term_starts[i] : term_starts[i + 1]]`.
    """

    postings: Ids
    posting_starts: Ids
    lists: Integers
    term_starts: Integers


def find_lists(segment: Segment, terms: Terms) -> TermLists:
    """Find the posting lists of each term in a segment."""
    lists, starts = segment.vocabulary.find(terms.terms, terms.lookup)
    if terms.titles and segment.title_lengths.any():
        lists = np.column_stack((lists, lists + len(segment.vocabulary))).ravel()
        starts = 2 * starts
    found = TermLists(segment.postings, segment.posting_starts, lists, starts)
    return _with_pairs(segment, terms, found) if terms.has_pairs else found


def _with_pairs(segment: Segment, terms: Terms, found: TermLists) -> TermLists:
    """Add to `found` a posting list for each term that is a pair of adjacent words.

    Pairs are too many to index, so these lists are made now, in one pass over the words.
    """
    pairs = [at for at, term in enumerate(terms.terms) if " " in term]
    words = [word for at in pairs for word in terms.terms[at].split(" ")]
    ids, starts = segment.vocabulary.find(words, "word")
    held = np.where(np.diff(starts) > 0, np.append(ids, 0)[starts[:-1]], len(segment.vocabulary))
    keys = held[::2] << 32 | held[1::2]
    opens = np.zeros(len(segment.vocabulary) + 1, np.bool_)
    opens[held[::2]] = True
    at = np.flatnonzero(opens[segment.word_ids[:-1]])
    seen = segment.word_ids[at].astype(np.int64) << 32 | segment.word_ids[at + 1]
    order = keys.argsort()
    which = order[keys.searchsorted(seen, sorter=order).clip(max=len(keys) - 1)]
    real = (keys[which] == seen) & ~np.isin(at + 1, segment.run_starts)
    postings, posting_starts = build_postings(
        which[real].astype(np.uint32), at[real].searchsorted(segment.document_starts), len(keys)
    )
    postings = np.concatenate((found.postings, postings))
    posting_starts = np.append(found.posting_starts, posting_starts[1:] + len(found.postings))
    # Read-only like a segment's arrays, or the kernels would be compiled a second time.
    postings.flags.writeable = posting_starts.flags.writeable = False
    new_lists = np.arange(len(keys)) + len(found.posting_starts) - 1
    return TermLists(
        postings,
        posting_starts,
        np.insert(found.lists, found.term_starts[pairs], new_lists),
        found.term_starts + np.searchsorted(pairs, np.arange(len(found.term_starts))),
    )
