"""Reads the citation beside each quote of an essay, and finds the source that it names.

A wrong source would fail a true quote, so whatever is in doubt is left unresolved.
"""

from collections.abc import Callable, Iterable, Sequence

from fuzzy_core.results import DocumentInfo
from fuzzy_documents.documents import Document
from fuzzy_quotes.citations.essay_citations import EssayCitations
from fuzzy_quotes.citations.resolver import Citation
from fuzzy_quotes.lists import Quote

__all__ = ["Citation", "read_citations"]


def read_citations(
    document: Document, quotes: Sequence[Quote], sources: Callable[[], Iterable[DocumentInfo]]
) -> list[Citation | None]:
    """Return the citation of each quote in `document`, or None for a quote that has none.

    `sources` lists the corpus's documents, and is called only if some quote has a citation.
    """
    spans = [(quote.place.start, quote.place.end) if quote.place else None for quote in quotes]
    if not any(spans):
        return [None] * len(quotes)
    citations = EssayCitations(document, sorted({s for s in spans if s and s[0] < s[1]}), sources)
    return [citations.citation(span) if span else None for span in spans]
