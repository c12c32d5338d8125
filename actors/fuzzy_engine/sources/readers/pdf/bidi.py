"""Right-to-left lines. A PDF has where their glyphs stand, in no order that can be relied on."""

import re
import unicodedata
from itertools import groupby

from fuzzy_engine.sources.readers.pdf.glyphs import Glyphs
from fuzzy_engine.sources.readers.pdf.lines import Line

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_LATIN = rf"[^\W\d{_LETTERS}]"
# What keeps its direction in a right-to-left line: other scripts' phrases, and numbers.
_FORWARD = re.compile(
    rf"(?:\d[\d.,]*)?{_LATIN}(?:[^{_LETTERS}]*[^\W{_LETTERS}])?|[$€£]?\d+(?:[-.,:/٫٬]\d+)*%?"
)
_BACKWARD = re.compile(rf"[{_LETTERS}](?:(?:(?!{_LATIN}).)*[{_LETTERS}])?")
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("«", "»"))


def is_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def sort_visually(glyphs: Glyphs) -> None:
    """Puts the glyphs of each line that has such letters in order from left to right."""
    text, places, left, right = glyphs.text, glyphs.places, glyphs.left, glyphs.right
    order, spelt = list[int](), list[str]()
    for row in _rows(glyphs):
        if RIGHT_TO_LEFT.search(text, places[row[0]], places[row[-1]] + 1):
            edge = None
            for cluster in _clusters(glyphs, row):
                base = cluster[-1]
                em = glyphs.top[base] - glyphs.bottom[base]
                gap = " " * (edge is None or left[base] - edge > 0.1 * em)
                edge = right[base] if edge is None else max(edge, right[base])
                for glyph in cluster:
                    left[glyph], right[glyph] = left[base], right[base]
                    order.append(glyph)
                    spelt.append(gap + text[places[glyph]])
                    gap = ""
        else:
            order += row
            spelt += (text[places[at - 1] + 1 if at else 0 : places[at] + 1] for at in row)
    glyphs.rearrange(order, spelt)


def logical_order(pieces: list[Line]) -> list[Line]:
    """From pieces whose text runs as it stands, from left to right."""
    backward = is_right_to_left("".join(piece.text for piece in pieces))
    for piece in pieces:
        if not RIGHT_TO_LEFT.search(piece.text):
            continue
        if backward or is_right_to_left(piece.text):
            piece.spans.reverse()
            for span in piece.spans:
                span.text = _reversed(span.text)
        else:
            for span in piece.spans:
                span.text = _BACKWARD.sub(lambda found: _reversed(found[0]), span.text)
        piece.text = "".join(span.text for span in piece.spans)
    ordered = []
    for _, level in groupby(pieces, lambda piece: round(piece.y)):
        row = list(level)
        if is_right_to_left("".join(piece.text for piece in row)):
            row.sort(key=lambda piece: -piece.right)
        ordered += row
    return ordered


def _rows(glyphs: Glyphs) -> list[list[int]]:
    rows, low, high = list[list[int]](), 0.0, 0.0
    for glyph, (bottom, top) in enumerate(zip(glyphs.bottom, glyphs.top, strict=True)):
        level = low < (bottom + top) / 2 < high or bottom < (low + high) / 2 < top
        if not rows or not (level or unicodedata.combining(glyphs.text[glyphs.places[glyph]])):
            rows.append([])
            low, high = bottom, top
        rows[-1].append(glyph)
    return rows


def _clusters(glyphs: Glyphs, row: list[int]) -> list[list[int]]:
    """From left to right: each letter, after the marks that stand on it."""

    def middle(glyph: int) -> float:
        return (glyphs.left[glyph] + glyphs.right[glyph]) / 2

    marks = {each for each in row if unicodedata.combining(glyphs.text[glyphs.places[each]])}
    letters = [each for each in row if each not in marks]
    if not letters:
        return [row]
    clusters = {letter: [letter] for letter in sorted(letters, key=middle)}
    for mark in sorted(marks):
        clusters[min(letters, key=lambda each: abs(middle(each) - middle(mark)))].insert(0, mark)
    return list(clusters.values())


def _reversed(text: str) -> str:
    text = _FORWARD.sub(lambda found: found[0][::-1], text)[::-1]
    # Some programs name a bracket for its shape, and others for its meaning.
    for opening, closing in _BRACKETS:
        if 0 <= text.find(closing) < text.find(opening):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return text
