"""Lays documents out as runs of words: each body, then a copy of each of its notes and heads.

No window crosses from one run to the next. The asides inside a run stay in the stored text, and
are *hidden*: they are turned to spaces wherever that text is cut into words.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from fuzzy_engine.arrays import Bytes, Integers, view_bytes
from fuzzy_engine.kernels.text_kernels import SPACE
from fuzzy_engine.sources.documents import Document, side_runs
from fuzzy_protos.asides import UNINDEXED, outermost
from fuzzy_protos.results import Aside


class Runs(NamedTuple):
    """Offsets are in bytes of `text`, which has a NUL after each run."""

    text: Bytes
    offsets: Integers  # of each run, and one past the last
    documents: Integers  # by run
    originals: Integers  # by run: the offset of what it is a copy of, or its own
    hidden: Integers  # the start and end of each hidden span, in turn


def lay_out(documents: Sequence[Document]) -> Runs:
    texts: list[bytes] = []
    owners: list[int] = []
    originals: list[int] = []
    hidden: list[int] = []
    size = 0
    for number, document in enumerate(documents):
        # JSON can spell a lone surrogate, which UTF-8 cannot; "?" keeps the offsets after it right.
        data, opening = document.text.encode(errors="replace"), size
        runs: list[tuple[int, int, Sequence[Aside]]] = [(0, len(data), document.asides)]
        if document.asides:
            byte = _byte_offsets(document)
            runs += [
                (byte[run.start], byte[run.end], own) for run, own in side_runs(document.asides)
            ]
        for start, end, asides in runs:
            for aside in (
                outermost(each for each in asides if each.kind in UNINDEXED) if asides else ()
            ):
                hidden += size + byte[aside.start] - start, size + min(byte[aside.end], end) - start
            texts.append(data[start:end])
            owners.append(number)
            originals.append(opening + start)
            size += end - start + 1
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    columns = (np.array(each, np.int64) for each in (owners, originals, hidden))
    return Runs(view_bytes(b"\0".join([*texts, b""])), offsets, *columns)


def hide(text: Bytes, edges: Integers) -> Bytes:
    """`text` with spaces between each pair of ascending `edges`."""
    if not len(edges):
        return text
    lengths = np.diff(np.concatenate(([0], edges, [len(text)])))
    shown = text.copy()
    shown[(np.arange(len(lengths)) % 2 == 1).repeat(lengths)] = SPACE
    shown.flags.writeable = False  # as kernels are compiled for
    return shown


def _byte_offsets(document: Document) -> dict[int, int]:
    edges = sorted({0, *(edge for aside in document.asides for edge in aside[:2])})
    sizes = (len(document.text[a:b].encode(errors="replace")) for a, b in pairwise(edges))
    return dict(zip(edges, accumulate(sizes, initial=0), strict=True))
