"""Reads a segment's original text back."""

from collections.abc import Iterator

import numpy as np
import zstandard

from fuzzy_engine.arrays import Integers
from fuzzy_engine.kernels.text_kernels import BYTE
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.sources.documents import Document


def read_blocks(segment: Segment, blocks: Integers) -> bytes:
    """The text of ascending blocks, with a NUL where they skip, lest two words run together."""
    frames, bounds = segment.text_blocks.data, segment.block_starts.data
    decompress = zstandard.ZstdDecompressor(segment.dictionary).decompress
    texts, previous = list[bytes](), 0
    for block in blocks.tolist():
        if texts and block > previous + 1:
            texts.append(b"\0")
        texts.append(decompress(frames[bounds[block] : bounds[block + 1]]))
        previous = block
    return b"".join(texts)


def read_documents(selection: Selection) -> Iterator[Document]:
    """The selected documents, as they were given to the builder."""
    segment = selection.segment
    text = read_blocks(segment, np.arange(len(segment.block_starts) - 1))
    offsets = segment.document_positions[:, BYTE].tolist()
    for index in np.flatnonzero(selection.flags).tolist():
        body = text[offsets[index] : offsets[index + 1] - 1].decode()
        yield Document(segment.origin(index), body, *segment.details[index])
