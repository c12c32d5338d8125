"""Marks headings by their size, and block quotes by their indentation."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from fuzzy_documents.readers.pdf.lines import Line, Page

_ITEM = re.compile(r"[•◦▪‣·*–\uf0b7-]|\(?\w{1,3}[.)] ")
_ENDS = tuple('.?!”"')
_CODE = re.compile(r"[=<>{}\\|]|\w\w\(\w\w")
# A section's heading, or a periodical's name.
_NO_TITLE = re.compile(
    r"(?i)(?:\d{1,2}(?:\.\d+)*\.?|[ivx]+\.|chapter|part|section|appendix|table of contents)(?!\S)"
    r"|.*\b(?:journal|proceedings|transactions|bulletin)\b"
)
_MOST_TITLE_LINES = 4


def mark_divisions(pages: Sequence[Page], size: float) -> None:
    before = None
    for page in pages:
        prose = [line for line in page.body if line.is_prose]
        for line in page.body:
            if line.size > 1.15 * size and len(line.text) < 120:
                line.division = "heading"
        for _, group in groupby(page.body, lambda line: (round(line.left / 3), line.division)):
            block = list(group)
            if before and _is_quote(block, before, prose):
                for line in block:
                    line.division = "quote"
            before = block[-1]


def printed_title(page: Page) -> str:
    """Guess the title from the first lines in the page's largest type, or return ""."""
    headings = [line for line in page.body if line.division == "heading"]
    if not headings:
        return ""
    largest = max(headings, key=lambda line: round(line.size))
    at = page.body.index(largest)
    lines = list(takewhile(lambda line: abs(line.size - largest.size) < 0.5, page.body[at:]))
    title = " ".join(span for line in lines for span in _unmarked(line).split())
    fits = len(lines) <= _MOST_TITLE_LINES and not any(line.is_prose for line in page.body[3:at])
    return title if fits and " " in title and not _NO_TITLE.match(title) else ""


def _unmarked(line: Line) -> str:
    return "".join(span.text for span in line.spans if span.role not in ("marker", "raised"))


def _is_quote(block: list[Line], before: Line, prose: list[Line]) -> bool:
    """Whether a block of lines is a block quote: indented prose that is not part of a list."""
    first = block[0]
    if first.division or before.division == "heading":
        return False
    overleaf = before.y < first.y
    if overleaf and before.division == "quote":
        introduced = first.runs_on
    elif len(block) < 2 or _ITEM.match(before.text) or _ITEM.match(first.text):
        return False
    else:
        set_off = before.y - first.y > 1.15 * (first.y - block[1].y)
        introduced = before.text.endswith(":") or (set_off and first.left > before.left - 3)
    # The last line of each of its paragraphs may be short.
    if not (introduced and all(line.is_prose or line.text.endswith(_ENDS) for line in block[:-1])):
        return False
    if _CODE.search("".join(line.text for line in block)):
        return False
    # If every line ends a sentence, these are one-line paragraphs with indented first lines.
    if len(block) > 1 and all(line.text.endswith(_ENDS) for line in block[:-1]):
        return False
    margin = min((line.left for line in prose if line.overlaps(first)), default=first.left)
    return first.left - margin > 1.2 * first.size
