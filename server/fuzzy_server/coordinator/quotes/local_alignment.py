"""Finds the best-matching stretches of two texts, with Biopython's aligner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Bio.Align import PairwiseAligner
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from fuzzy_server.coordinator.quotes.alignment import ALIKE, ALIKE_SPELLING, DIFFERENT, SAME, Pairs
from fuzzy_server.coordinator.quotes.tokens import Token


def align_best_part(text: Sequence[Token], source: Sequence[Token], least: float) -> Pairs:
    """The best-matching stretch of each, with no pairs if it scores under `least`."""
    if not (text and source):
        return []
    aligner = PairwiseAligner(mode="local", open_gap_score=-2, extend_gap_score=-0.7)
    ours, our_ids = _number(text)
    theirs, their_ids = _number(source)
    likeness = cdist(theirs, ours, scorer=OSA.normalized_similarity)
    scores = np.where(likeness == 1, SAME, np.where(likeness >= ALIKE_SPELLING, ALIKE, DIFFERENT))
    # The aligner wants one alphabet; it only ever looks a source word up against a quote word.
    size = max(len(ours), len(theirs))
    matrix = np.zeros((size, size))
    matrix[: len(theirs), : len(ours)] = scores
    aligner.substitution_matrix = matrix
    alignments = aligner.align(their_ids, our_ids)
    best = next(alignments, None) if alignments.score >= least else None
    if best is None:
        return []
    source_blocks, quote_blocks = best.aligned.tolist()
    return [
        pair
        for in_quote, in_source in zip(quote_blocks, source_blocks, strict=True)
        for pair in zip(range(*in_quote), range(*in_source), strict=True)
    ]


def _number(tokens: Sequence[Token]) -> tuple[list[str], Any]:
    ids: dict[str, int] = {}
    numbered = np.array([ids.setdefault(token.key, len(ids)) for token in tokens], np.int32)
    return list(ids), numbered
