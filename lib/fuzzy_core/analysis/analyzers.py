"""Splits text into words and cleans their spelling.

Phrases use this code directly; documents go through the engine's `tokenizer`, which gives the same
words faster.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import regex

from fuzzy_core.analysis.look_alikes import in_one_alphabet
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import MOST_PHRASE_WORDS

# A newer Unicode can move word boundaries, so an index is only good for the one that built it.
UNICODE_VERSION = f"{unicodedata.unidata_version}/{regex.__version__}"

_NOTHING = r"[^\s\S]"
_NO_SPACES = re.compile("[^ ]+")
_BEYOND_ENGLISH = re.compile(r"[^\0-\x7f\xa0£§«°¶»\u2010-\u2029€]")
_NON_ASCII_WORD = re.compile(r"(?<= )([!-~]*+[^ -~][^ ]*)")


class Role(IntEnum):
    """The part that a character plays when text is split into words."""

    SEPARATOR = 0
    LETTER = 1  # starts or continues a word
    SOLO = 2  # a word by itself, with its marks
    MARK = 3  # continues a word but starts none
    IGNORED = 4  # as if absent
    LINKER = 5  # a mark that also joins a solo character straight after it
    COMPOSING = 6  # depends on what it composes with


@dataclass(frozen=True)
class Analyzer:
    """One way to split text into words.

    It has a character class for each `Role`, and a function that cleans a word's spelling.
    """

    name: str
    normalize: Callable[[str], str]
    letter: str
    solo: str = _NOTHING
    mark: str = _NOTHING
    ignored: str = _NOTHING
    linker: str = _NOTHING
    composing: str = _NOTHING

    def words(self, text: str) -> list[str]:
        """The cleaned words of `text`."""
        if plain := self._as_ascii(text):
            return plain.split()
        return [self.clean(text[start:end]) for start, end in self.spans(text)]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each word of `text` starts and ends, in code points."""
        if plain := self._as_ascii(text):
            return map(re.Match.span, _NO_SPACES.finditer(plain))
        return map(regex.Match.span, self._word.finditer(text))

    def clean(self, word: str) -> str:
        """Give a word the spelling under which it is indexed and searched, such as lower case."""
        return word.lower() if word.isascii() else self.normalize(word)

    def clean_all(self, words: str) -> str:
        """Clean every word of a string in which each word follows a space.

        ASCII words are cleaned in bulk, for speed.
        """
        parts = _NON_ASCII_WORD.split(words)
        return "".join(
            self.normalize(part) if at % 2 else part.lower() for at, part in enumerate(parts)
        )

    def role(self, character: str) -> Role:
        """Say whether a character is a letter, a separator, a mark and so on, for this analyzer."""
        found = self._role.match(character)
        return Role[found.lastgroup] if found and found.lastgroup else Role.SEPARATOR

    def _as_ascii(self, text: str) -> str | None:
        """Lower-case plain English text and turn its separators into spaces, keeping its length.

        Gives None for text with accents or other scripts, which needs the slower, general path.
        """
        if not text.isascii() and _BEYOND_ENGLISH.search(text):
            return None
        return text.encode("ascii", "replace").translate(self._ascii_cleaning).decode()

    @cached_property
    def _ascii_cleaning(self) -> bytes:
        """A table for `bytes.translate` that lower-cases letters and makes the rest spaces."""
        cleaned = (each.lower() if self.role(each) else " " for each in map(chr, range(128)))
        return "".join(cleaned).encode().ljust(256)

    @cached_property
    def _word(self) -> regex.Pattern[str]:
        solo = f"{self.solo}(?:{self.ignored}*+(?:{self.linker}{self.solo}|{self.mark}))*+"
        letters = f"{self.letter}++(?:{self.ignored}*+[{self.letter}{self.mark}]++)*+"
        return regex.compile(f"{letters}|{solo}", regex.V1)

    @cached_property
    def _role(self) -> regex.Pattern[str]:
        roles = ("composing", "letter", "solo", "linker", "mark", "ignored")
        groups = (f"(?P<{role.upper()}>{getattr(self, role)})" for role in roles)
        return regex.compile("|".join(groups), regex.V1)


class _ComposingAnalyzer(Analyzer):
    """An analyzer whose words are the stretches of letters that Unicode's NFC form would have.

    Their positions still refer to the original text.
    """

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for letters in _LETTERS_AND_MARKS.finditer(text):
            if _nfc(letters[0]).isalpha():
                yield letters.span()
                continue
            start = letters.start()
            for cluster in _CLUSTER.finditer(text, *letters.span()):
                composed = _nfc(cluster[0])
                if _NOT_LETTER.search(composed):
                    # The word ends with the last mark that its last letter absorbs.
                    end = cluster.start() + 1
                    while _nfc(text[cluster.start() : end])[0] != composed[0]:
                        end += 1
                    yield start, end
                    start = cluster.end()
            if start < letters.end():
                yield start, letters.end()


# Hebrew and Arabic are mostly typed without their vowel marks. The last three ranges are forms
# of Arabic's that stand alone.
_VOWEL_MARKS = r"[[\p{Mn}&&[\u0590-\u06ff\ufb1e]]\ufc5e-\ufc63\ufcf2-\ufcf4\ufe70-\ufe7f]"
_IGNORED = rf"[\u00ad\u0640\u200b-\u200d\p{{Variation_Selector}}{_VOWEL_MARKS}]"
# These have no spaces between words, so each grapheme cluster is one.
_UNSPACED = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}\p{Nd}]]"
_CLUSTER_START = rf"[{_UNSPACED}--[\p{{GCB=Extend}}\p{{GCB=SpacingMark}}]]"
_LINKER = r"[\u1039\u17d2]"  # each stacks the next consonant under the last
_MARK = rf"[[\p{{M}}\uff9e\uff9f{_UNSPACED}]--{_IGNORED}--{_CLUSTER_START}]"
_SOLO = rf"[[[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\u30fc\uff70]--\p{{M}}]{_CLUSTER_START}]"
_LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--{_SOLO}--{_MARK}--{_IGNORED}--\u02bc]"
_DROPPED = regex.compile(rf"[\u0300-\u036f]|[^{_LETTER}{_SOLO}{_MARK}]", regex.V1)
# Letters that Unicode does not take apart, and that people type in another way.
_AS_TYPED = str.maketrans(
    {"ı": "i", "œ": "oe", "æ": "ae", "ł": "l", "ø": "o", "đ": "d"}
    | {"\u0649": "\u064a", "\u06cc": "\u064a", "\u06a9": "\u0643"}
)

_LETTERS_AND_MARKS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_CLUSTER = regex.compile(r"\p{L}\p{M}*")
_NOT_LETTER = regex.compile(r"\P{L}")


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _fold(word: str) -> str:
    """Clean a word for the standard analyzer: drop its case, accents and invisible marks."""
    folded = in_one_alphabet(unicodedata.normalize("NFKD", word)).casefold().translate(_AS_TYPED)
    return _nfc(_DROPPED.sub("", folded))


def _compose_and_lower(word: str) -> str:
    return _NOT_LETTER.sub("", _nfc(word)).lower()


ANALYZERS = {
    analyzer.name: analyzer
    for analyzer in (
        Analyzer(
            "standard", _fold, _LETTER, solo=_SOLO, mark=_MARK, ignored=_IGNORED, linker=_LINKER
        ),
        Analyzer("ascii", str.lower, "[A-Za-z0-9]"),
        _ComposingAnalyzer(
            "letters", _compose_and_lower, r"\p{L}", composing=r"[\p{M}\p{NFC_QC=N}]"
        ),
    )
}


def phrase_words(analyzer: Analyzer, phrase: str, noun: str = "phrase") -> list[str]:
    """Split a phrase into cleaned words, and refuse one that has none or too many.

    `noun` is what the error message calls the phrase.
    """
    words = analyzer.words(phrase)
    if not words:
        raise InvalidInputError(f"the {noun} has no words, by the {analyzer.name} analyzer")
    if len(words) > MOST_PHRASE_WORDS:
        raise InvalidInputError(
            f"the {noun} has {len(words):,} words; the limit is {MOST_PHRASE_WORDS:,}"
        )
    return words
