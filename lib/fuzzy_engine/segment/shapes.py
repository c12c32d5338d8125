"""Records what a text has beyond its cleaned words, such as punctuation; see `shape_kernels`."""

from typing import NamedTuple

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels import shape_kernels
from fuzzy_engine.kernels.shape_kernels import BLANK, LITERAL, TEXT_BLOCK
from fuzzy_engine.kernels.text_kernels import SPACE
from fuzzy_engine.segment.tokenizer import Numbering, number_words, spelling_starts


class StoredText(NamedTuple):
    """The arrays from which, with the word ids, a segment's original text can be rebuilt."""

    shapes: Bytes
    edges: Integers
    stream: Bytes
    block_starts: Integers


class ShapeWriter:
    """Collects the shape (the gap before it, and its capitals) of every word of a text."""

    def __init__(self, text: Bytes) -> None:
        self._text, self._numbering = text, Numbering()
        self._done = self._words = 0
        self._block_offsets = [np.zeros(1, np.int64)]

    def add(self, edges: Integers, ids: Ids, originals: Bytes, cleaned: Bytes) -> None:
        """Record the shapes of the words in the next piece of the text.

        `edges` has each word's start and end in bytes. `ids` index both of the piece's
        vocabularies: its `originals` and their `cleaned` spellings.
        """
        if len(ids):
            both = originals, spelling_starts(originals), cleaned, spelling_starts(cleaned)
            self._add(edges, shape_kernels.find_forms(*both).take(ids))
            last_words = slice(~self._words % TEXT_BLOCK, None, TEXT_BLOCK)
            self._block_offsets.append(edges[1::2][last_words].copy())
            self._words += len(ids)

    def close(self) -> Integers:
        """Record the end of the text, and release it.

        Returns the byte offset of each block of words in the text, and then the text's length.
        """
        end = np.full(2, len(self._text))
        self._add(end, np.full(1, LITERAL, np.uint8))
        del self._text
        return np.concatenate([*self._block_offsets, end[1:]])

    def finish(self) -> StoredText:
        """Number the shapes, commonest first, and return the arrays that the segment stores."""
        ids, shapes, counts = self._numbering.finish()
        edges = np.append(np.flatnonzero((shapes == SPACE) | (shapes > BLANK)), len(shapes))
        shapes[shapes == BLANK] = SPACE
        stream = np.empty(
            len(ids) + sum(counts[1 << bits :].sum() for bits in (7, 14, 21, 28)), "u1"
        )
        return StoredText(shapes, edges, stream, shape_kernels.write_stream(ids, stream))

    def _add(self, edges: Integers, forms: Bytes) -> None:
        shapes, own = shape_kernels.spell_shapes(self._text, self._done, edges, forms)
        self._numbering.add(*number_words(shapes, own))
        self._done = int(edges[-1])
