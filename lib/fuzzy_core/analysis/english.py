"""English stems and stop words, for `bm25`. Their libraries are loaded on first use."""

from collections.abc import Sequence
from functools import cache


def stems(words: Sequence[str]) -> list[str]:
    """Give the English stem of each word, such as "run" for "running"."""
    import Stemmer

    # One for each call, since a stemmer must not be shared between threads.
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


def beginning_of(stem: str) -> str:
    """Give the prefix that every word with this stem starts with.

    That is usually the stem itself. But stemming can also change a word's end, as in hoping: hope,
    happy: happi, skies: sky, dying: die and possibility: possibl.
    """
    if not stem.endswith(("e", "i", "y", "bl")):
        return stem
    return stem[: -2 if stem.endswith("ie") else -1] or stem[0]


@cache
def stop_words() -> frozenset[str]:
    """The common English words that ranking ignores.

    This is Snowball's list, which spares words such as "will" and "may" that are also nouns.
    """
    from stopwords import get_stopwords

    # An apostrophe separates words, so a possessive leaves an "s". The "t" and "d" of contractions
    # are kept, for the sake of "T cell" and "vitamin D".
    return frozenset(filter(None, get_stopwords("english"))) | {"s"}
