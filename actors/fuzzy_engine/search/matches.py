"""Turns windows into the matches that users see."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fuzzy_engine.arrays import Integers, view_bytes
from fuzzy_engine.kernels import excerpt_kernels
from fuzzy_engine.protocol.messages import Hit, Read
from fuzzy_engine.search.windows import Windows
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.original_text import read_blocks
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import word_edges
from fuzzy_protos.results import Match, MatchBatch

NO_BUDGET = 1 << 60
_END_OF_PIECE = bytes([excerpt_kernels.END_OF_PIECE])


def describe_windows(
    segment: Segment, windows: Windows, budget: int, *, text_only: bool = False, context: int = 0
) -> MatchBatch:
    """Matches for the first of the ascending `windows`: about `budget` bytes, and at least one."""
    if not len(windows.starts):
        return MatchBatch()
    spelled, count = excerpt_kernels.spell_windows(
        segment.word_ids,
        segment.spellings,
        segment.spelling_starts,
        windows.starts,
        windows.ends,
        budget,
    )
    text = spelled[1:].tobytes().decode().split("\n")
    windows = windows.take(slice(count))
    documents = segment.document_starts.searchsorted(windows.starts, "right") - 1
    columns = [] if text_only else _locate(segment, windows, documents, budget, context)
    count = len(columns[0]) if columns else count
    runs = Counter(documents[:count].tolist())
    sources = [segment.sources[document] for document in runs]
    return MatchBatch(sources, list(runs.values()), text[:count], *columns)


def read_hits(selections: Sequence[Selection], request: Read) -> dict[Hit, Match]:
    found: dict[Hit, Match] = {}
    for selection in selections:
        bounds, own = selection.segment.document_starts, []
        for hit in request.hits:
            if (document := selection.find(hit.source)) is not None:
                start = int(bounds[document]) + hit.word
                end = min(start + hit.length, int(bounds[document + 1]))
                own += [(start, end, hit.score, hit)] * (start < end)
        if own:
            *columns, hits = zip(*sorted(own), strict=True)
            windows = Windows(*map(np.array, columns))
            batch = describe_windows(selection.segment, windows, NO_BUDGET, context=request.context)
            found.update(zip(hits, batch.matches(), strict=True))
    return found


def _locate(
    segment: Segment, windows: Windows, documents: Integers, budget: int, context: int
) -> list[list[Any]]:
    """The columns of a `MatchBatch` from `score` on."""
    starts, ends, scores = windows
    blocks = excerpt_kernels.blocks_holding(starts, ends, context, len(segment.word_ids))
    data = view_bytes(read_blocks(segment, blocks))
    places, pieces = excerpt_kernels.cut_windows(
        data,
        word_edges(data, segment.analyzer),
        blocks,
        segment.block_positions,
        segment.document_starts,
        segment.document_positions,
        documents,
        starts,
        ends,
        context,
        2 * budget,
    )
    texts = list(map(bytes.decode, pieces.tobytes().split(_END_OF_PIECE)))
    cuts = (texts[1::3], texts[::3], texts[2::3]) if context else (texts,)
    return [scores[: len(cuts[0])].tolist(), *places.tolist(), *cuts]
