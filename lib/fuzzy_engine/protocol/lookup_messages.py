"""What `find` and `verify` ask of a shard's index, in place of a scan."""

from dataclasses import dataclass
from typing import NamedTuple

from fuzzy_core.matches import Hit
from fuzzy_engine.protocol.messages import Request
from fuzzy_engine.protocol.reuse_messages import Shared


class LikelyPlaces(NamedTuple):
    """A shard's likeliest places for a phrase, and what it takes to compare them with others'."""

    hits: list[Hit]  # best first; a score is the share of the phrase that it has, by rarity
    uses: list[int]  # for each word of the phrase, how often the selected documents have it
    selected_words: int  # of those documents
    crowded: bool  # whether places nearly as good as the best were left out
    has_every_seed: bool  # as it would if it held an exact copy


@dataclass(frozen=True)
class LookUp(Request[LikelyPlaces]):
    """The `most` windows that have the most of `words`, counting rare ones for more.

    They are a little longer than the phrase, and its order counts. With `width`, they have that
    many words, in any order. With `near`, a word that is one slip from a rare word counts as it.
    """

    words: list[str]
    most: int
    width: int = 0
    near: bool = False


@dataclass(frozen=True)
class LookUpPieces(Request[list[Shared]]):
    """The pieces of about the `most` likeliest places that have `least` of `words` in order."""

    words: list[str]
    most: int
    least: int
