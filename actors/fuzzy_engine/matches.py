"""Turns windows into the matches that users see."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fuzzy_engine import text_kernels
from fuzzy_engine.arrays import Integers
from fuzzy_engine.requests import Hit, Read
from fuzzy_engine.segment import BYTE, CHARACTER, LINE, PAGE, Segment
from fuzzy_engine.selection import Selection
from fuzzy_engine.stored_text import StoredText
from fuzzy_engine.windows import Windows
from fuzzy_protos.results import Match, MatchBatch

NO_BUDGET = 1 << 60

# However long the words or the gaps between them, context stays short.
_CONTEXT_BYTES_PER_WORD = 40


def describe_windows(
    segment: Segment, windows: Windows, budget: int, *, text_only: bool = False, context: int = 0
) -> MatchBatch:
    """Matches for the first of the ascending `windows`: about `budget` bytes, and at least one."""
    if not len(windows.starts):
        return MatchBatch()
    spelled, count = text_kernels.spell_windows(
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
    batch = MatchBatch() if text_only else _locate(segment, windows, documents, budget, context)
    count = len(batch.excerpt) or count
    runs = Counter(documents[:count].tolist())
    sources = [segment.sources[document] for document in runs]
    return batch._replace(sources=sources, counts=list(runs.values()), text=text[:count])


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
) -> MatchBatch:
    starts, ends, scores = windows
    margin = context and context + 1
    last_word = len(segment.word_ids) - 1
    firsts, lasts = np.maximum(starts - margin, 0), np.minimum(ends - 1 + margin, last_word)
    text = StoredText(segment, firsts, lasts)
    lefts, rights = text.word_starts(starts), text.word_ends(ends - 1)
    sizes = rights - lefts + 2 * context * _CONTEXT_BYTES_PER_WORD
    count = int(sizes.cumsum().searchsorted(2 * budget)) + 1
    positions = text.positions(starts) - segment.document_positions[documents]

    def cut(lefts: Integers, rights: Integers) -> list[str]:
        spans = zip(lefts[:count].tolist(), rights[:count].tolist(), strict=True)
        # Context that is cut short may end in half a character.
        return [text.data[left:right].decode(errors="ignore") for left, right in spans]

    excerpts = cut(lefts, rights)
    offsets = positions[:count, CHARACTER]
    batch = MatchBatch(
        score=scores[:count].tolist(),
        word=(starts - segment.document_starts[documents])[:count].tolist(),
        start=offsets.tolist(),
        end=(offsets + list(map(len, excerpts))).tolist(),
        line=(positions[:count, LINE] + 1).tolist(),
        page=(positions[:count, PAGE] + 1).tolist(),
        excerpt=excerpts,
    )
    if not context:
        return batch
    bounds = segment.document_positions[:, BYTE]
    opening = lefts - positions[:, BYTE]
    closing = opening + bounds[documents + 1] - bounds[documents] - 1
    earlier = np.where(starts >= context, text.word_starts(np.maximum(starts - context, 0)), 0)
    later = np.where(ends + context <= last_word, text.word_starts(lasts), len(text.data))
    reach = context * _CONTEXT_BYTES_PER_WORD
    before = cut(np.maximum.reduce([earlier, opening, lefts - reach]), lefts)
    after = cut(rights, np.minimum.reduce([later, closing, rights + reach]))
    return batch._replace(before=before, after=after)
