"""Aligns two runs of tokens, with Biopython's aligner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Bio.Align import PairwiseAligner
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from fuzzy_server.coordinator.quotes.tokens import Token

SAME, _ALIKE, _DIFFERENT = 2.0, 1.0, -1.0
# The least share of letters that two spellings of one word have in common.
ALIKE_SPELLING = 0.6

# Indexes, in the quote and in the source, of the words that are set against each other.
Pairs = list[tuple[int, int]]


def align_whole(quote: Sequence[Token], source: Sequence[Token], *, late: bool = False) -> Pairs:
    """All of `quote` against some of `source`: the earliest of equals, or if `late` the latest."""
    if not source:
        return []
    aligner = PairwiseAligner(mode="global", open_gap_score=-1.5, extend_insertion_score=-0.6)
    # Quoters drop whole clauses, so a long omission costs little more than a short one.
    aligner.extend_deletion_score = -0.15
    aligner.end_deletion_score = 0
    # A trace of cost for the words passed over settles ties.
    setattr(aligner, "right_deletion_score" if late else "left_deletion_score", -1e-4)
    return _align(aligner, quote, source)


def align_best_part(text: Sequence[Token], source: Sequence[Token], least: float) -> Pairs:
    """The best-matching stretch of each, with no pairs if it scores under `least`."""
    aligner = PairwiseAligner(mode="local", open_gap_score=-2, extend_gap_score=-0.7)
    return _align(aligner, text, source, least) if text and source else []


def alike(one: str, other: str) -> bool:
    return OSA.normalized_similarity(one, other) >= ALIKE_SPELLING


def _align(
    aligner: Any, quote: Sequence[Token], source: Sequence[Token], least: float = -np.inf
) -> Pairs:
    ours, our_ids = _number(quote)
    theirs, their_ids = _number(source)
    likeness = cdist(theirs, ours, scorer=OSA.normalized_similarity)
    scores = np.where(likeness == 1, SAME, np.where(likeness >= ALIKE_SPELLING, _ALIKE, _DIFFERENT))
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
