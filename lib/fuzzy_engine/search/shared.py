"""Finds the passages that a stretch of some text shares with a shard's documents."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fuzzy_engine.kernels.chain_kernels import SAME
from fuzzy_engine.kernels.copy_kernels import find_copies
from fuzzy_engine.kernels.reuse_kernels import find_shared
from fuzzy_engine.kernels.seed_kernels import gather_seeds, thin_common_seeds
from fuzzy_engine.protocol.reuse_messages import Contender, FindShared, Shared
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import hashes_of

# A seed with more places than this in the whole corpus starts no passage by itself. So the work
# of aligning hardly grows with the corpus.
_COMMON_SEED = 512


def shared_passages(selections: Sequence[Selection], request: FindShared) -> list[Shared]:
    """Return the pieces of the request's text that the selected documents have too."""
    hashes, passages = hashes_of(request.words), list[Shared]()
    distinct, order = np.unique(hashes, return_inverse=True)
    weights, edges = np.array(request.weights, np.float64), np.array(request.edges, np.int64)
    for selection in selections:
        if not selection.words:
            continue
        segment, room = selection.segment, request.room - len(passages)
        # A long text reads too much of these for each part to be checked as it is read.
        _ = segment.word_table, segment.seed_starts, segment.seed_places
        ours = segment.ids_of(distinct)[order]
        ranges, places = gather_seeds(segment.saved.handle, ours, hashes, edges)
        most = max(_COMMON_SEED * segment.saved.size // request.corpus_bytes, 1)
        ranges, places = thin_common_seeds(ranges, places, most, segment.word_count)
        theirs = segment.word_ids, places, segment.run_starts, selection.run_flags
        copies = find_copies(ours, ranges, edges, *theirs, room)
        align = partial(find_shared, ours, ranges, weights, edges, *theirs, request.least, room)
        pieces = dict.fromkeys(align(copies[:0]), Shared)
        for piece in align(copies[copies[:, 0].argsort(kind="stable")]) if len(copies) else ():
            pieces.setdefault(piece, Contender)
        for (run, start, end, source_start, source_end, score), kind in pieces.items():
            document = segment.run_documents.item(run)
            opening = segment.document_starts.item(document)
            passages.append(
                kind(
                    segment.sources[document],
                    segment.run_starts.item(run) - opening,
                    request.offset + start,
                    request.offset + end,
                    source_start - opening,
                    source_end - opening,
                    score / SAME,
                )
            )
    return passages
