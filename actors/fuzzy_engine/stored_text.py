"""Reads a segment's original text back, and finds where its words lie in it."""

from collections.abc import Iterator

import numpy as np
import zstandard

from fuzzy_engine import text_kernels, tokenizer
from fuzzy_engine.arrays import Integers, view_bytes
from fuzzy_engine.documents import Document
from fuzzy_engine.segment import BYTE, TEXT_BLOCK, Segment
from fuzzy_engine.selection import Selection


class StoredText:
    """As `data`, the blocks of text that hold the words `firsts[i]` to `lasts[i]`, for each i."""

    def __init__(self, segment: Segment, firsts: Integers, lasts: Integers) -> None:
        self._segment = segment
        firsts, lasts = firsts // TEXT_BLOCK, lasts // TEXT_BLOCK
        steps = np.arange((lasts - firsts).max() + 1)[:, None]
        self._blocks = np.unique(np.minimum(firsts + steps, lasts))
        texts = _decompress(segment, self._blocks)
        for gap in (self._blocks[1:] - self._blocks[:-1] > 1).nonzero()[0].tolist():
            texts[gap] += b"\0"  # or the words on either side could run together
        self.data = b"".join(texts)
        self._offsets = np.array([0, *map(len, texts)]).cumsum()
        self._edges = tokenizer.word_edges(view_bytes(self.data), segment.analyzer)

    def word_starts(self, words: Integers) -> Integers:
        """Offsets in `data`."""
        return self._edges.take(self._edge_indexes(words))

    def word_ends(self, words: Integers) -> Integers:
        return self._edges.take(self._edge_indexes(words) + 1)

    def positions(self, words: Integers) -> Integers:
        """Where each of the ascending `words` starts in the whole segment's text."""
        data = view_bytes(self.data)
        blocks = self._offsets[self._ranks(words)]
        positions = text_kernels.count_positions(data, blocks, self.word_starts(words))
        positions += self._segment.block_positions[words // TEXT_BLOCK]
        return positions

    def _edge_indexes(self, words: Integers) -> Integers:
        return 2 * (self._ranks(words) * TEXT_BLOCK + words % TEXT_BLOCK)

    def _ranks(self, words: Integers) -> Integers:
        return self._blocks.searchsorted(words // TEXT_BLOCK)


def read_documents(selection: Selection) -> Iterator[Document]:
    """The selected documents, as they were given to the builder."""
    segment = selection.segment
    text = b"".join(_decompress(segment, np.arange(len(segment.block_starts) - 1)))
    offsets = segment.document_positions[:, BYTE].tolist()
    for index in np.flatnonzero(selection.flags).tolist():
        body = text[offsets[index] : offsets[index + 1] - 1].decode()
        yield Document(segment.origin(index), body, *segment.details[index])


def _decompress(segment: Segment, blocks: Integers) -> list[bytes]:
    frames = segment.text_blocks.data
    decompress = zstandard.ZstdDecompressor(segment.dictionary).decompress
    starts, ends = segment.block_starts[blocks].tolist(), segment.block_starts[blocks + 1].tolist()
    return [decompress(frames[start:end]) for start, end in zip(starts, ends, strict=True)]
