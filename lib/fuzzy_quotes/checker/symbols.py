"""Compares what words leave out: symbols and units always, and on request case and punctuation."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from fuzzy_core.asides import BLANK, closed_up
from fuzzy_core.results import DifferenceKind
from fuzzy_documents.composer import SOFT_HYPHEN
from fuzzy_quotes.checker.tokens import Token

# Rules, table borders and the marks of quoted or commented lines are layout.
_LAYOUT = regex.compile(r"([^\w\s])\1{2,}|[\r\n][\s>#+]*|[|~]")
_SYMBOL = regex.compile(r"[\p{Sm}\p{Sc}§¶&@%‰^°]|^#(?!\w)")
_SPELLINGS = {
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "+/-": "±",
    "->": "→",
    "−": "-",
    "–": "-",
    "⋅": "×",
    "·": "×",
}
_OPERATOR = regex.compile(r"\s*([-*/+×÷=<>≠≤≥±])\s*")
_NAME_ENDING = regex.compile(r"\+\+|#(?!\w)")  # C++, C#
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
_UNIT = regex.compile(
    r"[\d.,]*[kMGTPmnpµμ]?(?:W|Wh|V|A|Ah|Hz|Pa|J|N|B|b|bps|Bps|eV|Sv|Gy|Ω|F|H|T|g|m|M|s|S|t|mol)"
)
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"", SOFT_HYPHEN)
# Marks that nesting, emphasis or a keyboard change, whatever the author wrote.
_AS_TYPED = str.maketrans(
    dict.fromkeys('"‘’“”«»„', "'") | dict.fromkeys(f"{SOFT_HYPHEN}*_") | {"―": "—"}
)


class Mismatch(NamedTuple):
    """A difference, with its spans in the quote and in the source."""

    kind: DifferenceKind
    ours: tuple[int, int]
    theirs: tuple[int, int]


class SymbolComparer:
    def __init__(self, quote: str, source: str, *, strict: bool) -> None:
        self._quote, self._source, self._strict = quote, source, strict

    def words(self, ours: Token, theirs: Token, *, after_number: bool) -> Iterator[Mismatch]:
        """For two words that are equal once they are cleaned."""
        one, other = self._quote[ours.start : ours.end], self._source[theirs.start : theirs.end]
        if one == other or ours.stem is not None or BLANK in other:
            return
        one, other = (_letters(each) for each in (one, other))
        if one == other:
            return
        measured = (
            after_number
            or one[:1].isdigit()
            or not (one[1:].islower() or other[1:].islower() or len(one) < 2)
        )
        if (
            measured
            and one.lower() == other.lower()
            and _UNIT.fullmatch(one)
            and _UNIT.fullmatch(other)
        ):
            yield Mismatch("symbol", ours[1:3], theirs[1:3])
        elif self._strict:
            yield Mismatch(
                "case" if one.lower() == other.lower() else "spelling", ours[1:3], theirs[1:3]
            )

    def between(self, ours: tuple[Token, Token], theirs: tuple[Token, Token]) -> Iterator[Mismatch]:
        """For what stands between two equal pairs of neighbours."""
        spans = (ours[0].end, ours[1].start), (theirs[0].end, theirs[1].start)
        one, other = self._quote[slice(*spans[0])], self._source[slice(*spans[1])]
        if one == other:
            return
        one, other = (_spelt(each) for each in (one, closed_up(other)))
        if self._changes_symbol(one, other, terms=all(len(t.key) < 3 or t.numeric for t in ours)):
            yield self._trimmed("symbol", *spans)
        elif self._strict and _as_typed(one) != _as_typed(other):
            yield self._trimmed("punctuation", *spans)

    def edge(self, ours: Token, theirs: Token, *, last: bool) -> Iterator[Mismatch]:
        """For the marks that touch a quote's first or last word. It may leave them out, mostly."""
        spans = [_beside(*each, last) for each in ((self._quote, ours), (self._source, theirs))]
        one, other = _spelt(self._quote[slice(*spans[0])]), _spelt(self._source[slice(*spans[1])])
        renamed = _renames(one, other) or _renames(other, one)
        ours_only = set(_symbols(one)) - {*_SYMBOL.findall(other), ">"}
        # Against no symbol at all, one at the edge may be a bullet.
        if (last and renamed and self._source[theirs.start].isupper()) or (
            ours_only and _symbols(other)
        ):
            yield self._trimmed("symbol", *spans)

    def _changes_symbol(self, one: str, other: str, *, terms: bool) -> bool:
        ours, theirs = _OPERATOR.fullmatch(one), _OPERATOR.fullmatch(other)
        if ours and theirs and ours[1] != theirs[1] and (terms or _symbols(one + other)):
            return True
        if _symbols(one) == _symbols(other) or _SYMBOL.findall(one) == _SYMBOL.findall(other):
            return False
        # A quote with no marks at all is a list of words, and claims nothing about the rest.
        return bool(_symbols(one) or _renames(one, other) or _PUNCTUATION.search(self._quote))

    def _trimmed(
        self, kind: DifferenceKind, ours: tuple[int, int], theirs: tuple[int, int]
    ) -> Mismatch:
        return Mismatch(kind, _trim(self._quote, *ours), _trim(self._source, *theirs))


def typeset(text: str) -> str:
    """Line wrapping and the shape of quotation marks are the typesetter's, not the author's."""
    return " ".join(text.translate(_PLAIN_MARKS).split())


def _beside(text: str, token: Token, last: bool) -> tuple[int, int]:
    found = _AFTER.match(text, token.end) if last else _BEFORE.match(text, 0, token.start)
    assert found
    return found.span()


_AFTER, _BEFORE = regex.compile(r"[^\w\s]*(?:[\s_]+[^\w\s]+)*"), regex.compile(r"(?r)\W*")


def _renames(one: str, other: str) -> bool:
    return bool(ending := _NAME_ENDING.match(other)) and not one.startswith(ending[0])  # type: ignore[index]


def _spelt(marks: str) -> str:
    marks = unicodedata.normalize("NFKC", marks)
    for spelling, symbol in _SPELLINGS.items():
        marks = marks.replace(spelling, symbol)
    return marks


def _symbols(marks: str) -> list[str]:
    return _SYMBOL.findall(_LAYOUT.sub(" ", marks))


def _as_typed(marks: str) -> str:
    return "".join(regex.sub(r"--+|\s-\s", "—", marks).translate(_AS_TYPED).split())


def _letters(word: str) -> str:
    """Without what joined or broke it, and with ligatures taken apart."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word)))


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    marks = text[start:end]
    first = start + len(marks) - len(marks.lstrip())
    return (first, first + len(marks.strip())) if marks.strip() else (start, start)
