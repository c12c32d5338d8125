"""Respells a word that mixes Latin, Cyrillic and Greek letters of the same shape."""

import re
from functools import cache

_ALPHABETS = ("A-Za-z", "\u0400-\u052f", "\u0370-\u03ff")  # in order of preference
# Each is a Latin, a Cyrillic and a Greek letter, or "-", that Unicode lists as confusable (UTS 39).
# Those that a reader can tell apart are left out, since a formula's rho is not its p.
_SHAPES = (
    "A\u0410\u0391 B\u0412\u0392 C\u0421- E\u0415\u0395 H\u041d\u0397 I\u0406\u0399 J\u0408- "
    "K\u041a\u039a M\u041c\u039c N-\u039d O\u041e\u039f P\u0420\u03a1 S\u0405- T\u0422\u03a4 "
    "W\u051c- X\u0425\u03a7 Y\u0423\u03a5 Z-\u0396 a\u0430- c\u0441- d\u0501- e\u0435- h\u04bb- "
    "i\u0456- j\u0458\u03f3 o\u043e\u03bf p\u0440- q\u051b- s\u0455- w\u051d- x\u0445- y\u0443-"
)
_LETTERS = [re.compile(f"[{each}]") for each in _ALPHABETS]
_LATIN, _CYRILLIC, _GREEK = (each.search for each in _LETTERS)


def in_one_alphabet(word: str) -> str:
    """Respell a decomposed word in the first of its alphabets that has all its letters' shapes.

    A word that is in one alphabet already is never changed, so Russian and Greek stay as they are.
    """
    if not ((_LATIN(word) or _GREEK(word)) if _CYRILLIC(word) else _GREEK(word) and _LATIN(word)):
        return word
    for alphabet, letters in enumerate(_LETTERS):
        if letters.search(word):
            respelled = word.translate(_into(alphabet))
            if not any(other.search(respelled) for other in _LETTERS if other is not letters):
                return respelled
    return word


@cache
def _into(alphabet: int) -> dict[int, str]:
    shapes = (shape for shape in _SHAPES.split() if shape[alphabet] != "-")
    return {ord(letter): shape[alphabet] for shape in shapes for letter in shape if letter != "-"}
