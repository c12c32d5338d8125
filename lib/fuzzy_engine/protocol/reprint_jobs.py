"""The two rounds of jobs that find reprints. Each job maps the packs, so no text is relayed.

A *place* counts the words of the scope's documents, in order of source.
"""

from dataclasses import dataclass
from typing import NamedTuple

from fuzzy_core.arrays import Integers
from fuzzy_engine.protocol.messages import Scope


class Alignments(NamedTuple):
    """The pairs of similar passages that a job found, and the documents that they are in."""

    # For each pair: the earlier passage's two places, the later one's, and their equal words.
    rows: Integers
    sources: dict[tuple[int, int], str]  # by the places where each starts and ends


@dataclass(frozen=True)
class JoinSeeds:
    """A job that finds *hits*: pairs of places that share three words in similar surroundings.

    It covers the seeds whose hash has one of `parts` in its top `bits` bits. The hits are divided
    into `piles` arrays, in such a way that those between two documents stay together.
    """

    scope: Scope
    parts: range
    bits: int
    piles: int
    size = 0  # it maps what it reads, and its kernels free the GIL: a thread will do

    def __call__(self) -> list[Integers]:
        from fuzzy_engine.search.reprints import join_seeds

        return join_seeds(self.scope, self.parts, self.bits, self.piles)


@dataclass(frozen=True)
class AlignHits:
    """A job that grows hits into pairs of similar passages with `min_words` equal words or more."""

    scope: Scope
    hits: Integers
    min_words: int
    size = 0

    def __call__(self) -> Alignments:
        from fuzzy_engine.search.reprints import align_hits

        rows, sources = align_hits(self.scope, self.hits, self.min_words)
        return Alignments(rows=rows, sources=sources)
