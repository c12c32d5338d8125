"""Reads the links whose targets a manuscript's text does not show, as in DOCX and HTML."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from urllib.parse import quote

from fuzzy_documents.documents import Document, Inline
from fuzzy_quotes.citations.patterns import addresses

_WORD = re.compile(r"\w")


def links_in(document: Document, own: str, start: int) -> Iterator[Inline]:
    """Yield the links in a part of `document` whose address is not shown in their text.

    `own` is that part's text, which begins at offset `start` and may have asides blanked.
    """
    first, last = (bisect_left(document.inlines, (at,)) for at in (start - 1, start + len(own)))
    for link in document.inlines[first:last]:
        at = max(link.start, start)  # its span may take in the space before it
        words = own[at - start : link.end - start]
        target = re.sub(r"[\s;]", lambda found: quote(found[0]), link.target.strip())
        if addresses(target) and _WORD.search(words) and target not in words:
            yield Inline(at + len(words) - len(words.lstrip()), at + len(words.rstrip()), target)


def with_targets(document: Document, own: str, start: int) -> str:
    """Return the text `own`, which begins at `start`, with each link's address after its words."""
    parts, done = list[str](), 0
    for link in links_in(document, own, start):
        parts += own[done : link.end - start], f" {link.target}"
        done = link.end - start
    return "".join(parts) + own[done:]
