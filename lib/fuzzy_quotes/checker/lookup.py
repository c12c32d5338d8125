"""What the checker asks of whatever holds the sources: a corpus, or a few strings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, Self

from fuzzy_core.matches import Hit
from fuzzy_core.results import Match
from fuzzy_quotes.checker.anchors import Cluster

# Each round of looking for an altered quote runs only if the one before left a doubt.
ROUNDS = 3


class SourceLookup(Protocol):
    def named(self, claim: str) -> Self | None:
        """Only those that a quote claims, if there are any."""

    def without(self, names: Iterable[str]) -> Self: ...

    def places(self, parts: Sequence[list[str]], margin: int) -> Iterator[Match]:
        """Every place that has the words of one of `parts`, with room for them all around it."""

    def clusters(self, words: list[str], round_: int, drift: int) -> list[Cluster]:
        """Places that resemble pieces of `words`, within `drift` words of in step."""

    def nearest(self, words: list[str], most: int) -> list[Hit]:
        """The copies of `words` with the fewest edits, if `clusters` may have left some out."""

    def read(self, hits: Sequence[Hit], context: int) -> list[Match]: ...
