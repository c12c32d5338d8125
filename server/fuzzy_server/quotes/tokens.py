"""Text as the units that a quote is compared in: words, and numbers with their marks.

This does not depend on the corpus's analyzer, which may drop digits or whole scripts.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from fuzzy_engine.analyzers import ANALYZERS

_STANDARD = ANALYZERS["standard"]

_BEFORE_NUMBER = r"""
    (?:(?<!(?:^|\n)[\s>]*(?=>\s))[<>≤≥≈~≠]=?\ ?)?    # a comparison, but not a quoted e-mail's ">"
    (?:(?<![\w\p{Pd}%)\]])[-+−–±]|−)?                # a sign, but not a hyphen or a dash
    (?:\p{Sc}\ ?[-−]?)?
    (?:(?<![\w.)\]"'”’])\.)?
"""
_NUMBER = regex.compile(
    rf"""
    {_BEFORE_NUMBER}
    \d+(?:(?:[.,:/⁄'’^×*+=<>]|[-–−‑](?:\r?\n)?)\d+)*
    (?:\ ?[¼-¾⅐-⅞])?
    (?:\ ?(?:[%‰°]|\p{{Sc}}(?!\ ?\d))|\+(?!\w))?
    |[¼-¾⅐-⅞]
    """.replace("\\ ", r"[\ \u00a0\u202f]"),
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"[\d¼-¾⅐-⅞]")
_MARK_VARIANTS = str.maketrans("–−‑’", "---'")
_LINE_END_HYPHEN = regex.compile(r"[-‐\u00ad¬][ \t]*[\r\n\f]\s*")


class Token(NamedTuple):
    key: str
    start: int
    end: int
    # For a word that an editor changed in part, as in "walk[ed]": the letters outside the brackets.
    stem: str | None = None

    @property
    def numeric(self) -> bool:
        return bool(_DIGITS.search(self.key))


def tokenize(text: str) -> list[Token]:
    spans = list(_STANDARD.spans(text))
    if not _DIGITS.search(text):
        return [Token(_STANDARD.clean(text[start:end]), start, end) for start, end in spans]
    # A number absorbs its marks, and any word that it overlaps, as in "3.5kg".
    marked = [(*found.span(), True) for found in _NUMBER.finditer(text)]
    merged: list[tuple[int, int, bool]] = []
    for start, end, numeric in sorted(marked + [(*span, False) for span in spans]):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), True
        else:
            merged.append((start, end, numeric))
    return [
        Token((_number_key if numeric else _STANDARD.clean)(text[start:end]), start, end)
        for start, end, numeric in merged
    ]


def join_broken_words(text: str, tokens: Sequence[Token], other: Sequence[Token]) -> list[Token]:
    """Join the words that a hyphen splits at a line end, unless `other` has them in two as well."""
    if not _LINE_END_HYPHEN.search(text):
        return list(tokens)
    pairs = set(pairwise(token.key for token in other))
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else None
        broken = last and _LINE_END_HYPHEN.fullmatch(text, last.end, token.start)
        if last and broken and (last.key, token.key) not in pairs and _joins(last, token, other):
            joined[-1] = Token(last.key + token.key, last.start, token.end)
        else:
            joined.append(token)
    return joined


def _joins(first: Token, second: Token, other: Sequence[Token]) -> bool:
    """Not where `other` starts or stops at the break, as a quote may within "sea-|green"."""
    whole = any(token.key == first.key + second.key for token in other)
    return whole or not other or (other[-1].key != first.key and other[0].key != second.key)


def _number_key(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_MARK_VARIANTS)
    return "".join(character for character in plain if character.isprintable() and character != " ")
