"""Reads a segment's original text back."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import zstandard

from fuzzy_engine.arrays import Integers, ranges
from fuzzy_engine.kernels.text_kernels import BYTE, CHARACTER, LINE, PAGE
from fuzzy_engine.protocol.messages import ReadText, Stretch
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.sources.documents import Document

# If one block in this many is wanted, one read takes them all.
_DENSE = 8


def read_blocks(segment: Segment, blocks: Integers) -> bytes:
    """The text of ascending blocks, with a NUL where they skip, lest two words run together."""
    bounds = segment.block_starts.data
    decompress = zstandard.ZstdDecompressor(segment.dictionary).decompress
    texts, previous, frames, origin = list[bytes](), 0, b"", 0
    dense = len(blocks) and _DENSE * len(blocks) > blocks[-1] - blocks[0]
    for block in blocks.tolist():
        if texts and block > previous + 1:
            texts.append(b"\0")
        start, end = bounds[block], bounds[block + 1]
        if end > origin + len(frames):
            stop = bounds[blocks[-1] + 1] if dense else end
            frames, origin = segment.read_frames(start, stop), start
        texts.append(decompress(frames[start - origin : end - origin]))
        previous = block
    return b"".join(texts)


def hidden_in(segment: Segment, blocks: Integers) -> Integers:
    """The edges of the hidden spans in what `read_blocks` gives. No block starts inside one."""
    if not len(edges := segment.hidden_edges):
        return edges
    lows, highs = (segment.block_positions[at, BYTE] for at in (blocks, blocks + 1))
    sizes = highs - lows + (np.diff(blocks, append=0) > 1)
    firsts, lasts = (edges.searchsorted(at, "right") // 2 * 2 for at in (lows, highs))
    shifts = (sizes.cumsum() - sizes - lows).repeat(lasts - firsts)
    return np.asarray(edges[ranges(firsts, lasts)] + shifts)


def read_documents(selection: Selection) -> Iterator[Document]:
    """The selected documents, as they were given to the builder."""
    segment = selection.segment
    text = read_blocks(segment, np.arange(len(segment.block_starts) - 1))
    offsets = segment.run_positions[:, BYTE].tolist()
    for index in np.flatnonzero(selection.flags).tolist():
        run = segment.body_run(index)
        whole = text[offsets[run] : offsets[run + 1] - 1].decode()
        asides = segment.asides.of_document(index) if segment.asides else ()
        every = segment.fields.of_document(index)
        own = {name: every[name] for name in every.keys() - {"title", "url"}}
        yield Document(segment.origin(index), whole, *segment.details[index], asides, fields=own)


def read_text(selections: Sequence[Selection], request: ReadText) -> Stretch | None:
    for selection in selections:
        if (document := selection.find(request.source)) is not None:
            return _stretch(selection, document, request)
    return None


def _stretch(selection: Selection, document: int, request: ReadText) -> Stretch:
    segment, run = selection.segment, selection.segment.body_run(document)
    opening, following = segment.run_positions[run : run + 2].tolist()
    length = following[CHARACTER] - opening[CHARACTER] - 1  # a NUL ends each run
    start, end = min(request.start, length), min(request.end, length)
    low, high = opening[CHARACTER] + start, opening[CHARACTER] + end
    first, last = segment.block_positions[:, CHARACTER].searchsorted([low, high], "right") - 1
    block = segment.block_positions[first].tolist()
    text = read_blocks(segment, np.arange(first, last + 1)).decode()
    passed = text[: low - block[CHARACTER]]
    asides = segment.asides.overlapping(document, start, end)
    labels = segment.asides.page_labels(np.array([document]), np.array([start]))
    return Stretch(
        next(selection.list_from(request.source, 1)),
        length,
        text[len(passed) : high - block[CHARACTER]],
        start,
        block[LINE] - opening[LINE] + len(re.findall(r"\r\n?|\n", passed)) + 1,
        block[PAGE] - opening[PAGE] + passed.count("\f") + 1,
        labels[0] if labels else "",
        asides,
    )
