"""Finds where a document uses a query's terms, for snippets and marks to show."""

import unicodedata
from itertools import compress

import numpy as np

from fuzzy_core.arrays import Integers
from fuzzy_engine.kernels.posting_kernels import find_marked
from fuzzy_engine.protocol.keyword_messages import Terms
from fuzzy_engine.search.matches import NO_BUDGET, describe_windows
from fuzzy_engine.search.windows import Windows
from fuzzy_engine.segment.layout import Segment

# In a huge document, only this many of the first uses are looked at.
_MOST_USES = 100_000


class Uses:
    """Finds the positions in a segment at which a query's terms are used.

    The characters of a word such as 中国 are highlighted only where they stand together, if the
    document has them together anywhere.
    """

    def __init__(self, segment: Segment, terms: Terms) -> None:
        self._segment = segment
        ids, starts = segment.vocabulary.find(terms.terms, terms.lookup)
        # One more than a word's term. Terms past the 255th share the last number.
        self.marks = np.zeros(len(segment.vocabulary), np.uint8)
        self.marks[ids] = np.arange(1, len(starts)).clip(max=255).repeat(np.diff(starts))
        self._pairs: list[int] = []
        if words := [word for term in terms.terms if " " in term for word in term.split(" ")]:
            ids, starts = segment.vocabulary.find(words, "word")
            held = np.where(np.diff(starts) > 0, np.append(ids, 0)[starts[:-1]], -1)
            self._pairs = (held[::2] << 32 | held[1::2]).tolist()
            self._whole_words = self.marks.copy()
            self._whole_words[ids] = 0

    def within(self, first: int, end: int, most: int = _MOST_USES) -> Integers:
        """Give the sorted positions of the terms' words in the document that spans [first, end).

        It gives at least the first `most` uses, if there are so many.
        """
        word_ids = self._segment.word_ids
        if self._pairs and len(pairs := self._pairs_within(first, end)):
            others = find_marked(word_ids, self._whole_words, first, end, most)
            return np.unique(np.concatenate((others, pairs, pairs + 1)))
        return find_marked(word_ids, self.marks, first, end, most)

    def _pairs_within(self, first: int, end: int) -> Integers:
        """Find where the query's pairs of adjacent words start in [first, end).

        A line break may come between the two words, but punctuation may not.
        """
        segment = self._segment
        ids = segment.word_ids[first:end].astype(np.int64)
        at = first + np.flatnonzero(np.isin(ids[:-1] << 32 | ids[1:], self._pairs))
        at = at[~np.isin(at + 1, segment.run_starts)][:_MOST_USES]
        texts = describe_windows(segment, Windows(at, at + 2, np.ones(len(at))), NO_BUDGET).excerpt
        whole = {
            text for text in set(texts) if all(unicodedata.category(c)[0] != "P" for c in text)
        }
        return np.fromiter(compress(at, map(whole.__contains__, texts)), np.int64)
