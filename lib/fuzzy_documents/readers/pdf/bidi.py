"""Puts right-to-left lines in reading order, as a PDF only says where their glyphs stand."""

import re
from itertools import groupby

from fuzzy_documents.readers.pdf.lines import Line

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


def logical_order(pieces: list[Line]) -> list[Line]:
    """Reorder pieces of lines, and their characters, from left-to-right order into reading
    order."""
    backward = is_right_to_left("".join(piece.text for piece in pieces))
    for piece in pieces:
        if not RIGHT_TO_LEFT.search(piece.text):
            continue
        if is_right_to_left(piece.text) or (backward and not _is_enclosed(piece.text)):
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


def _is_enclosed(text: str) -> bool:
    """Whether the text both starts and ends with letters that are not right-to-left."""
    letters = "".join(filter(str.isalpha, text))
    return not RIGHT_TO_LEFT.search(letters[:1] + letters[-1:])


def _reversed(text: str) -> str:
    text = _FORWARD.sub(lambda found: found[0][::-1], text)[::-1]
    # Some programs name a bracket for its shape, and others for its meaning.
    for opening, closing in _BRACKETS:
        if 0 <= text.find(closing) < text.find(opening):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return text
