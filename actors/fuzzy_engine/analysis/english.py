"""English stems and stop words, for `bm25`. Their libraries are loaded on first use."""

from collections.abc import Sequence
from functools import cache


def stems(words: Sequence[str]) -> list[str]:
    import Stemmer

    # One for each call, since a stemmer must not be shared between threads.
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


@cache
def stop_words() -> frozenset[str]:
    from lunr.stop_word_filter import WORDS

    return frozenset(WORDS)
