"""Finds the passages that a stretch of some text shares with a shard's documents."""

from collections.abc import Sequence

import numpy as np

from fuzzy_engine.kernels.chain_kernels import SAME
from fuzzy_engine.kernels.reuse_kernels import find_shared
from fuzzy_engine.protocol.reuse_messages import FindShared, Shared
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import hashes_of


def shared_passages(selections: Sequence[Selection], request: FindShared) -> list[Shared]:
    hashes, passages = hashes_of(request.words), list[Shared]()
    distinct, order = np.unique(hashes, return_inverse=True)
    weights, edges = np.array(request.weights, np.float64), np.array(request.edges, np.int64)
    for selection in selections:
        if not selection.words:
            continue
        segment = selection.segment
        for run, start, end, source_start, source_end, score in find_shared(
            segment.ids_of(distinct)[order],
            hashes,
            weights,
            edges,
            segment.word_ids,
            segment.seed_starts,
            segment.seed_places,
            segment.run_starts,
            selection.run_flags,
            request.least,
            request.room - len(passages),
        ):
            document = segment.run_documents.item(run)
            opening = segment.document_starts.item(document)
            passages.append(
                Shared(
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
