"""Closes up words that are set w i d e, which PDFium gives as single letters."""

import re
import unicodedata
from bisect import bisect_left
from itertools import pairwise
from statistics import median_low

from fuzzy_documents.readers.pdf.glyphs import GONE, Glyphs

# As shares of the type's size. A gap between words is wider than the rest by `_WIDER`.
_TOUCHING, _WIDEST, _WIDER, _SPACE = 0.03, 0.6, 0.15, 0.3
_THREE_GAPS = re.compile(b"\1\1\1+")


def close_letterspacing(glyphs: Glyphs) -> None:
    left, top, right, bottom = glyphs.edges
    gaps, heights = left[1:] - right[:-1], (top - bottom)[1:]
    apart = (_TOUCHING * heights < gaps) & (gaps < 2 * heights)
    apart &= abs(bottom[1:] - bottom[:-1]) < 0.1 * heights
    for stretch in _THREE_GAPS.finditer(apart.tobytes()):
        first, last = stretch.span()
        places = glyphs.places[first : last + 1].tolist()
        signs = [glyphs.text[place] for place in places]
        letters = [sign for sign in signs if sign.isalpha()]
        # Not a row of figures, an alphabet or a formula.
        if len(letters) < max(4, 0.6 * len(signs)) or letters == sorted(letters):
            continue
        if any(unicodedata.category(sign) == "Sm" for sign in signs):
            continue
        size, own = glyphs.setting(places[1])[2], gaps[first:last].tolist()
        if (tracking := median_low(own)) > _WIDEST * size:
            continue
        spaces = glyphs.drawn_spaces(places[0], places[-1])
        before = [bisect_left(spaces, edge) for edge in left[first : last + 1].tolist()]
        parts = [
            a < b or gap > tracking + _WIDER * size
            for gap, (a, b) in zip(own, pairwise(before), strict=True)
        ]
        # In "has a c b and", the ends of ordinary words are as far from the letters as they are.
        outside = {0: places[0] - 1, -1: places[-1] + 1}
        touching = [end for end, at in outside.items() if glyphs.text[at : at + 1].strip()]
        for at in touching:
            parts[at] |= own[at] > tracking + _WIDER / 2 * size
        if 2 * sum(parts) > len(parts) + 1 or not all(parts[at] for at in touching):
            continue
        for at, parted in enumerate(parts):
            if parted or (signs[at].isdigit() and signs[at + 1].isdigit() and not any(parts)):
                right[first + at] += max(min(2 * tracking, own[at] - _SPACE * size), 0)
            else:
                right[first + at] = left[first + at + 1]
                start, end = places[at] + 1, places[at + 1]
                glyphs.text = glyphs.text[:start] + GONE * (end - start) + glyphs.text[end:]
