"""Reads added documents for the index, applying today's rules to those of earlier releases."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fuzzy_core.results import Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.readers.errors import UnreadableError
from fuzzy_documents.readers.own_output import refuse_own_output
from fuzzy_engine.storage.added_format import read_rows, read_stored

# Earlier releases took a title, an author and a date from the properties of these formats.
HAS_PROPERTIES = re.compile(r"(?i)\.(?:pdf|docx|odt)(?:\.(?:gz|zst|xz|bz2))?$")
_DOUBTFUL_DATE = (
    "was stored by an earlier release, so its date may be only the day that the file was made; "
    "add it again, with --metadata if a catalogue gave its date"
)
_DOUBTFUL_REPORT = (
    "looks like a report from fuzzygrid, which would wrongly confirm the quotes in it; "
    "if it is one, remove it"
)


def read_stored_sources(path: Path, origin: str) -> Iterator[Document | Skipped]:
    """Read a stored file for indexing, leaving out or flagging what is no longer accepted.

    Earlier releases stored fuzzygrid's own reports, and took a file's creation date for its date.
    """

    @cache
    def is_older() -> bool:
        return read_rows(path) is None

    for item in read_stored(path, origin):
        if isinstance(item, Document) and item.id is None:
            checked = _checked(item)
            yield checked if checked is not item and is_older() else item
        else:
            yield item


def _checked(document: Document) -> Document | Skipped:
    """Give the document itself if today's rules accept it, or else a flagged copy or a skip."""
    try:
        refuse_own_output(document.text.encode(errors="replace"))
    except UnreadableError as error:
        return Skipped(document.source, error.reason)
    # Only the text of an HTML report was kept, and that is too little to be sure of it.
    if document.title.startswith("Quotes in "):
        return document._replace(notice=_DOUBTFUL_REPORT)
    if "date" in document.fields and HAS_PROPERTIES.search(document.origin):
        return document._replace(notice=document.notice or _DOUBTFUL_DATE)
    return document
