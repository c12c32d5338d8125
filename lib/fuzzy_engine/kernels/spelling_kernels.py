"""Compares a phrase with passages character by character, with edit costs that suit OCR errors."""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel

# OCR splits and joins words far more often than it invents or loses a letter.
LETTER, _SPACE, _EXTRA, _LOOKALIKE = 10, 4, 8, 6
_BLANK, _LINE_FEED = 32, 10
# A cell holds its cost above the place where its path starts, so one `min` chooses both.
_SHIFT = 32


@inlined
def _plain(code: int) -> int:
    """Give a code point's index in the table of lookalikes: itself if it is ASCII, or else 0."""
    return code if code < 128 else 0


@kernel
def align_passages(
    phrase: Ids, passages: Ids, lookalikes: Bytes, ligatures: Integers
) -> tuple[Integers, int]:
    """Find the part of each passage that takes the cheapest character edits to become the phrase.

    `phrase` and `passages` are code points, and each passage ends with a line feed. `lookalikes[a,
    b]` says whether one letter is misread as another, and `ligatures[a, b]` has a bit for each
    letter that the two together resemble.

    Returns an array of shape (passages, 3): the part's cost, and its first and last word. Also
    returns the cost of deleting the whole phrase.
    """
    size = len(phrase)
    lost, bits, pairs = np.zeros((3, size + 1), np.int64)
    for at in range(size):
        code = _plain(phrase[at])
        lost[at + 1] = (_SPACE if code == _BLANK else LETTER) << _SHIFT
        bits[at + 1] = 1 << (code & 31) if code >= 96 else 0
        pairs[at + 1] = ligatures[_plain(phrase[at - 1]), code] if at else 0
    nothing = lost.cumsum()
    found = np.empty(((passages == _LINE_FEED).sum(), 3), np.int64)
    older, old, new = nothing.copy(), nothing.copy(), nothing.copy()
    best, last, word, count, previous = nothing[size], 0, 0, 0, 0
    for character in passages:
        if character == _LINE_FEED:
            found[count] = best >> _SHIFT, min(best & 0xFFFFFFFF, last), last
            old[:] = nothing
            best, last, word, count, previous = nothing[size], 0, 0, count + 1, 0
            continue
        code = _plain(character)
        word += code == _BLANK
        extra = (_SPACE if code == _BLANK else _EXTRA) << _SHIFT
        bit, pair = 1 << (code & 31) if code >= 96 else 0, ligatures[previous, code]
        alike = lookalikes[code]
        cell = new[0] = word
        for index in range(size):
            left, above = np.uint64(index), np.uint64(index + 1)
            wanted = phrase[left]
            swap = 0 if wanted == character else _LOOKALIKE if alike[_plain(wanted)] else LETTER
            other = min(old[left] + (swap << _SHIFT), old[above] + extra)
            if pair & bits[above]:
                other = min(other, older[left] + (_LOOKALIKE << _SHIFT))
            if pairs[above] & bit:
                other = min(other, old[index - 1] + (_LOOKALIKE << _SHIFT))
            cell = new[above] = min(other, cell + lost[above])
        if cell >> _SHIFT < best >> _SHIFT and code != _BLANK:
            best, last = cell, word
        older, old, new, previous = old, new, older, code
    return found, nothing[size] >> _SHIFT
