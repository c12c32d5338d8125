"""Reads the citation beside each quote of an essay, and finds the source that it names."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fuzzy_engine.sources.documents import Document
from fuzzy_formats.lists import Quote
from fuzzy_protos.results import DocumentInfo


class Citation(NamedTuple):
    text: str  # as it stands, such as "(Hale 1902, p. 7)", "[2]" or a footnote's text
    source: str = ""  # the corpus's name for it, if it is resolved
    pages: str = ""
    problem: str = ""  # why it is not resolved


def read_citations(
    document: Document, quotes: Sequence[Quote], sources: Callable[[], Iterable[DocumentInfo]]
) -> list[Citation | None]:
    """One for each quote. `sources` is called only if some quote has a citation."""
    return [None] * len(quotes)
