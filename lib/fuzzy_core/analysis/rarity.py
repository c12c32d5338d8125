"""Weighs the words of a phrase by how rare they are in a corpus."""

import math
from collections.abc import Iterable

# A word that is one in ten of the corpus would weigh nothing, so every word has a least weight.
_COMMONEST, _LEAST_WEIGHT = 10, 0.3


def word_weights(uses: Iterable[int], corpus_words: int) -> list[float]:
    """The weight of each word, from its number of uses: about the logarithm of its rarity.

    A word that the corpus lacks is often mistyped, so it gets half the weight of a unique one.
    """
    unique = math.log(max(corpus_words, 1) / _COMMONEST)
    return [max(unique - math.log(each) if each else unique / 2, _LEAST_WEIGHT) for each in uses]
