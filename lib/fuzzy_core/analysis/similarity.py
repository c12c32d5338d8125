"""Scores how alike two short texts are, by the same rule as `search`, without an index."""

from itertools import pairwise


def bigram_score(one: str, other: str) -> float:
    """Score two cleaned texts from 0 to 1, by the share of character pairs that both have."""
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else float(one == other)
