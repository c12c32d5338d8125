"""The matching rule for one pair of cleaned texts, where there is no segment to search."""

from itertools import pairwise


def bigram_score(one: str, other: str) -> float:
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else float(one == other)
