"""Says how likely a passage is to be a phrase's source, and whether chance could explain it."""

import math
from typing import NamedTuple

from fuzzy_core.analysis.english import stop_words
from fuzzy_core.analysis.rarity import word_weights
from fuzzy_core.matches import Hit
from fuzzy_core.results import FindingKind
from fuzzy_engine.protocol.lookup_messages import LikelyPlaces

_GRAM = 4  # characters
# Coverage falls short of 1 by at most this many times as much as spelling does.
_MOST_SHORTFALL = 1.7
# Besides stop words, a word is common if it is one in so many and has at least that many uses.
_COMMON_RATE, _COMMON_USES = 400, 200
# The share of the phrase's words, by weight, for which a passage is offered in any order.
_LEAST_RARE_COVERAGE = 0.75
# Words on one subject keep company, so chance must be this unlikely, as a logarithm.
_BEYOND_CHANCE = 7.0


class Candidate(NamedTuple):
    """A passage that has been judged."""

    hit: Hit  # its score says how nearly it spells the phrase
    similarity: float  # from 0 to 1, which orders passages; only an exact copy has 1
    kind: FindingKind
    stands_out: bool


class Judge:
    """Judges passages for one phrase, given how often the corpus has each of its words."""

    def __init__(self, words: list[str], places: LikelyPlaces) -> None:
        self._uses = dict(zip(words, places.uses, strict=True))
        self._total = max(places.selected_words, 2)
        weights = word_weights(self._uses.values(), self._total)
        self._weights = dict(zip(self._uses, weights, strict=True))
        most = max(self._total // _COMMON_RATE, _COMMON_USES)
        self.rare = {word for word, uses in self._uses.items() if uses <= most} - stop_words()
        # A passage must have something of one of these to stand out.
        self._telling = self.rare or self._uses.keys() - stop_words()
        # The similarity that the nearest passage of unrelated text seldom reaches.
        self.chance = min(0.4 + 0.9 * math.log(self._total) / len(" ".join(words)), 0.95)

    def by_order(self, hit: Hit, text: str) -> Candidate:
        """Judge an aligned passage. `text` is its cleaned words, with a few on each side."""
        held = self._held(text)
        # OCR can break every word of a passage that still spells the phrase very nearly.
        coverage = max(self._coverage(held), 1 - _MOST_SHORTFALL * (1 - hit.score))
        similarity = (2 * hit.score + coverage) / 3
        is_telling = any(held[word] for word in self._telling)
        return Candidate(
            hit, similarity, "order", is_telling and max(similarity, hit.score) >= self.chance
        )

    def by_rare_words(self, hit: Hit, text: str) -> Candidate | None:
        """Judge a passage in any order, or give None if it lacks too many of the rare words."""
        held = self._held(text)
        whole = [word for word in self.rare if held[word] == 1 and self._uses[word]]
        if len(whole) < 2 or (coverage := self._coverage(held)) < _LEAST_RARE_COVERAGE:
            return None
        # How many stretches of this length would have all of these words by chance, as a logarithm.
        expected = math.log(self._total / hit.length) + sum(
            min(math.log(hit.length * self._uses[word] / self._total), 0) for word in whole
        )
        return Candidate(
            hit, (hit.score + 2 * coverage) / 3, "rare_words", expected < -_BEYOND_CHANCE
        )

    def _held(self, text: str) -> dict[str, float]:
        """For each word of the phrase, the share of its runs of four characters that `text` has."""
        text = f" {text} "
        return {word: _share_held(f" {word} ", text) for word in self._weights}

    def _coverage(self, held: dict[str, float]) -> float:
        """The share of the phrase's words that a passage has, counting rare ones for more."""
        weights = self._weights
        return sum(weights[word] * held[word] for word in weights) / sum(weights.values())


def _share_held(word: str, text: str) -> float:
    if word in text:
        return 1
    count = len(word) - _GRAM + 1
    return sum(word[at : at + _GRAM] in text for at in range(count)) / max(count, 1)
