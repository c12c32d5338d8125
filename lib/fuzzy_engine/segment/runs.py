"""Lays documents out as runs of words: each body, then a copy of each of its notes and heads.

No window crosses from one run to the next. The asides inside a run stay in the stored text, and
are *hidden*: they are turned to spaces before that text is cut into words.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_core.asides import UNINDEXED, outermost
from fuzzy_core.results import Aside
from fuzzy_documents.documents import Document, side_runs
from fuzzy_engine.kernels.text_kernels import SPACE

# Encoding a huge text at once would hold it twice.
_PIECE_CHARACTERS = 1 << 20


class Runs(NamedTuple):
    """The text of a segment's documents, laid out as runs, and where each run is.

    Offsets are in bytes of `text`, which has a NUL after each run.
    """

    text: Bytes
    offsets: Integers  # of each run, and one past the last
    documents: Integers  # by run
    originals: Integers  # by run: the offset of what it is a copy of, or its own
    hidden: Integers  # the start and end of each hidden span, in turn


def lay_out(documents: Sequence[Document]) -> Runs:
    """Join documents into one UTF-8 text: each body, then a copy of each of its notes and heads."""
    text = bytearray()
    offsets = [0]
    owners: list[int] = []
    originals: list[int] = []
    hidden: list[int] = []
    for number, document in enumerate(documents):
        opening = len(text)
        for at in range(0, len(document.text), _PIECE_CHARACTERS):
            # JSON can spell a lone surrogate, which UTF-8 cannot; "?" keeps later offsets right.
            text += document.text[at : at + _PIECE_CHARACTERS].encode(errors="replace")
        runs: list[tuple[int, int, Sequence[Aside]]] = [(0, len(text) - opening, document.asides)]
        if document.asides:
            byte = _byte_offsets(document)
            runs += [
                (byte[run.start], byte[run.end], own) for run, own in side_runs(document.asides)
            ]
        for index, (start, end, asides) in enumerate(runs):
            size = offsets[-1]
            for aside in (
                outermost(each for each in asides if each.kind in UNINDEXED) if asides else ()
            ):
                hidden += size + byte[aside.start] - start, size + min(byte[aside.end], end) - start
            if index:  # the body is there already
                text += text[opening + start : opening + end]
            text.append(0)
            offsets.append(len(text))
            owners.append(number)
            originals.append(opening + start)
    columns = (np.array(each, np.int64) for each in (offsets, owners, originals, hidden))
    return Runs(np.frombuffer(text, np.uint8), *columns)


def hide(text: Bytes, edges: Integers) -> Bytes:
    """Give `text` with spaces in place of some spans, whose starts and ends are in `edges`."""
    if not len(edges):
        return text
    lengths = np.diff(np.concatenate(([0], edges, [len(text)])))
    shown = text.copy()
    shown[(np.arange(len(lengths)) % 2 == 1).repeat(lengths)] = SPACE
    return shown


def _byte_offsets(document: Document) -> dict[int, int]:
    """Map the start and end of each of a document's asides from characters to UTF-8 bytes."""
    edges = sorted({0, *(edge for aside in document.asides for edge in aside[:2])})
    sizes = (len(document.text[a:b].encode(errors="replace")) for a, b in pairwise(edges))
    return dict(zip(edges, accumulate(sizes, initial=0), strict=True))
