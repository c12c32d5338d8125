"""Finds a term, in any of its English forms, and the words around it."""

from collections import Counter
from collections.abc import Mapping
from functools import cache

from fuzzy_core.analysis import english
from fuzzy_core.analysis.analyzers import Analyzer, phrase_words
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.results import WordCount

# How many words on either side of an occurrence are associated with it.
RADIUS = 10
_MOST_WORDS = 12
# Common words that would appear near any term, and that ranking's stop words lack.
_FILLERS = """one two three first now upon though thus still even much many well another see seen
made make thing things way without within always never yes thou thee thy shall used using use
will may might must also just like likely however therefore hence otherwise since yet else ever
every either neither often almost rather least among across able get got say says said dear wants
tis twas http www com"""


class Term:
    def __init__(self, text: str, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.stems = english.stems(phrase_words(analyzer, text, "term"))
        if len(self.stems) > _MOST_WORDS:
            raise InvalidInputError(f"a term has at most {_MOST_WORDS} words")

    def count(self, text: str) -> int:
        return len(self._positions(self.analyzer.words(text)))

    def spans(self, text: str) -> list[tuple[int, int]]:
        words = list(self.analyzer.spans(text))
        starts = self._positions(self.analyzer.words(text))
        return [(words[at][0], words[at + len(self.stems) - 1][1]) for at in starts]

    def words_around(self, text: str) -> Counter[str]:
        words, length = self.analyzer.words(text), len(self.stems)
        near = {
            at
            for start in self._positions(words)
            for at in range(start - RADIUS, start + length + RADIUS)
        }
        return Counter(words[at] for at in near if 0 <= at < len(words))

    def commonest(self, counts: Mapping[str, int], most: int) -> list[WordCount]:
        """Return the `most` commonest words, leaving out the term, stop words, numbers and
        scraps."""
        chosen = []
        for word, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            if is_telling(word) and english.stems([word])[0] not in self.stems:
                chosen.append(WordCount(word, count))
                if len(chosen) == most:
                    break
        return chosen

    def _positions(self, words: list[str]) -> list[int]:
        stems, length = english.stems(words), len(self.stems)
        firsts = (at for at, stem in enumerate(stems) if stem == self.stems[0])
        return [at for at in firsts if stems[at : at + length] == self.stems]


def is_telling(word: str) -> bool:
    too_short = len(word) < 3 and word.isascii()
    return not too_short and not word[0].isdigit() and word not in _stop_words()


@cache
def _stop_words() -> frozenset[str]:
    listed = " ".join([*english.stop_words(), _FILLERS])
    return frozenset(listed.replace("'", " ").split())  # "doesn't" is read as "doesn" and "t"
