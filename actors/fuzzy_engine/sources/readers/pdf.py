"""Reads the text layer of a PDF."""

import threading
from contextlib import closing

import pypdfium2

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers.errors import UnreadableError

# PDFium allows one caller at a time, even for different documents. Its objects are closed
# under this lock, or the garbage collector would close them on any thread.
_PDFIUM = threading.Lock()
_LOCKED = {pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY}
# PDFium puts U+FFFE in place of a hyphen and the line end after it. A lone CR or a form feed
# is a glyph with no Unicode value, and must not count as the end of a line or a page.
_REPLACEMENTS = {"\r\n": "\n", "\r": " ", "\ufffe": "-\n", "\f": " "}


def read_pdf(data: bytes, origin: str) -> Document:
    with _PDFIUM, closing(_open(data)) as pdf:
        pages = [_page_text(pdf, number) for number in range(len(pdf))]
        title = _title(pdf)
    if not any(page.strip() for page in pages):
        raise UnreadableError("no text: the PDF needs OCR")
    return Document(origin, "\f".join(pages), title=title)


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnreadableError("encrypted: the PDF needs a password") from error
        raise


def _page_text(pdf: pypdfium2.PdfDocument, number: int) -> str:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        text: str = layer.get_text_range(errors="replace")
    for old, new in _REPLACEMENTS.items():
        text = text.replace(old, new)
    return text + "\n" if text else ""


def _title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeError:  # no reason to lose the pages
        return ""
