"""Splits text into the tokens by which quotes are compared: words, and numbers with their signs.

This does not depend on the corpus's analyzer, which may drop digits or whole scripts.
"""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import regex

from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.asides import BLANK
from fuzzy_documents.composer import LINE_END_HYPHENS, SOFT_HYPHEN, UNITS

_STANDARD = ANALYZERS["standard"]

_NUMBER = regex.compile(
    r"""
    (?:[<>≤≥≈~≠]=?)?
    (?:(?<![\w\p{Pd}%)\]](?<![\p{Han}\p{Hiragana}\p{Katakana}]))[-+–‒±－＋]|−)?  # not a hyphen
    (?:\p{Sc}[-−]?)?
    (?:(?<![\w.)\]"'”’])\.)?
    \d+(?:[-–‒−‑.,:/⁄'’^×*+=<>．]\d+)*[¼-¾⅐-⅞]?[⁺⁻⁰¹²³⁴-⁹]*
    (?:[%％‰°]|\p{Sc}(?!\d)|\+(?!\w))?
    # A mark that a space parts from its number is a token by itself, and so is a fraction.
    |(?:[<>≤≥≈~≠]=?|[\p{Sc}±]|(?<!(?:\b\p{L}|[\d)])\s)−)(?=\s+[-−\p{Sc}]?\d)
    |(?<=\d\s+)[%‰°\p{Sc}](?![-−]?\d)
    |[¼-¾⅐-⅞]
    |(?<=\b(?:m|s|\d\s?in|UNITS)|/\p{L}{1,3})⁻?[¹²³]  # a unit's power, but not a footnote's mark
    |(?<=(?<![\w'’])(?!I)[A-Za-z\p{Greek}])[⁰¹²³⁴-⁹]+|(?<=\p{L})⁻[⁰¹²³⁴-⁹]+  # a variable's
    |(?<=\p{L})\^(?:[-−]?\d+|\{[-−]?\d+\})  # the same, as it is typed
    """.replace("UNITS", UNITS),
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"[\d¼-¾⅐-⅞⁰¹²³⁴-⁹]")
_POWER = regex.compile("[⁺⁻⁰¹²³⁴-⁹]+")
_MARK_VARIANTS = str.maketrans("–‒−‑’", "----'", "{}")
_LINE_END_HYPHEN = regex.compile(rf"[{LINE_END_HYPHENS}–][ \t{BLANK}]*[\r\n\f][\s{BLANK}]*")
# TeX may break a version such as 1.2.0 after any of its dots.
_LINE_END_DOT = regex.compile(r"(?<=\d\.\d+)\.\n(?=\d)|(?<=\d)\.\n(?=\d+[.-]\d)")
# A unit may be set close to its number or apart from it.
_UNIT = regex.compile(
    rf"(?i:{UNITS}|[kmgtnμ]?(?:g|l|w|wh|v|hz|pa)|[kmgt]b|[mnμ]s|m|lbs?|oz|mph|[ap]m)"
)
_POSSIBLE_BREAK = regex.compile(rf"\d|{SOFT_HYPHEN}|{_LINE_END_HYPHEN.pattern}")
_FIGURE = regex.compile(r"[\d\p{S}%‰]")


class Token(NamedTuple):
    """A word or a number, with its span in the text. `key` is the form that is compared."""

    key: str
    start: int
    end: int
    # For a word that an editor changed in part, as in "walk[ed]": the letters on either side.
    stem: tuple[str, str] | None = None

    @property
    def numeric(self) -> bool:
        return bool(_FIGURE.search(self.key))


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Split `text` into words and numbers. `offset` is added to each token's span."""
    spans = list(_STANDARD.spans(text))
    if spans and not _DIGITS.search(text):
        starts, ends = (
            [edge + offset for edge in own] if offset else own for own in zip(*spans, strict=True)
        )
        # Three times as quick as calling `Token`.
        fields = zip(_STANDARD.words(text), starts, ends, repeat(None))
        return list(map(tuple.__new__, repeat(Token), fields))
    # A number absorbs its marks, and any word that it overlaps, as in "3.5kg".
    marked = [(*found.span(), True) for found in _NUMBER.finditer(text)]
    merged: list[tuple[int, int, bool]] = []
    for start, end, numeric in sorted(marked + [(*span, False) for span in spans]):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), True
        else:
            merged.append((start, end, numeric))
    return [
        Token((_number_key if numeric else _STANDARD.clean)(text[a:b]), a + offset, b + offset)
        for a, b, numeric in merged
    ]


def join_broken_words(text: str, tokens: Sequence[Token], other: Sequence[Token]) -> list[Token]:
    """Join or split `tokens` to agree with `other`, where only layout makes them differ.

    A word broken by a line-end hyphen, or a number and its unit, is joined if `other` has it whole.
    A word with a soft hyphen is split if `other` has it as two words.
    """
    if not _POSSIBLE_BREAK.search(text):
        return list(tokens)
    keys = {token.key for token in other}
    pairs = set(pairwise(token.key for token in other))
    if SOFT_HYPHEN in text:
        tokens = [half for token in tokens for half in _halves(text, token, keys, pairs)]
    joined = list(tokens[:1])
    for index, token in enumerate(tokens[1:], 2):
        last = joined[-1]
        whole = last.key + token.key
        whole = whole if whole in keys else f"{last.key}-{token.key}"
        if (dotted := f"{last.key}.{token.key}") in keys and _LINE_END_DOT.match(text, last.end):
            joined[-1] = Token(dotted, last.start, token.end)
            continue
        if (span := f"{last.key}-{token.key}") in keys and _is_range(text, last, token):
            joined[-1] = Token(span, last.start, token.end)
            continue
        if whole in keys and _is_broken(text, last, token):
            # If `other` has it both ways, its neighbours say which is meant here.
            before = joined[-2].key if len(joined) > 1 else ""
            after = tokens[index].key if index < len(tokens) else ""
            if (last.key, token.key) not in pairs or pairs & {(before, whole), (whole, after)}:
                joined[-1] = Token(whole, last.start, token.end)
                continue
        joined.append(token)
    return joined


def _halves(text: str, token: Token, keys: set[str], pairs: set[tuple[str, str]]) -> list[Token]:
    """Split `token` at its soft hyphens if the other text has it as separate words.

    `keys` are the other text's words, and `pairs` its pairs of neighbours.
    """
    if text.find(SOFT_HYPHEN, token.start, token.end) < 0 or token.key in keys:
        return [token]
    halves = tokenize(text[token.start : token.end].replace(SOFT_HYPHEN, " "), token.start)
    return halves if pairs.issuperset(pairwise(half.key for half in halves)) else [token]


def _is_broken(text: str, first: Token, second: Token) -> bool:
    """Whether two tokens may be one, split by a line-end hyphen or by a space next to a unit."""
    gap = text[first.end : second.start]
    if _LINE_END_HYPHEN.fullmatch(gap):
        return True
    if not gap.isspace():
        return False
    measure = first.key[-1].isdigit() and _UNIT.fullmatch(second.key)
    return bool(measure) or not (first.key[-1].isalnum() and second.key[0].isalnum())


def _is_range(text: str, first: Token, second: Token) -> bool:
    """Whether two numbers form a range as plain text and OCR write it, such as "1914--1918"."""
    figures = first.key[-1].isdigit() and second.key[0].isdigit()
    return figures and text[first.end : second.start] in ("--", "—")


def _number_key(text: str) -> str:
    """Return the form in which a number is compared, with dashes and powers written one way."""
    return (
        unicodedata.normalize("NFKD", _POWER.sub(r"^\g<0>", text))
        .casefold()
        .translate(_MARK_VARIANTS)
    )
