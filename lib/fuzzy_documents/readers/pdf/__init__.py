"""Reads the text layer of a PDF, in the order that a person would read its pages."""

import threading
from contextlib import closing

import pypdfium2

from fuzzy_core.results import Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.properties import with_properties
from fuzzy_documents.readers.errors import UnreadableError
from fuzzy_documents.readers.pdf.columns import in_reading_order
from fuzzy_documents.readers.pdf.divisions import mark_divisions, printed_title
from fuzzy_documents.readers.pdf.glyphs import Glyphs, TextLayer
from fuzzy_documents.readers.pdf.line_numbers import take_line_numbers
from fuzzy_documents.readers.pdf.lines import Page, body_size, joined
from fuzzy_documents.readers.pdf.margins import take_furniture
from fuzzy_documents.readers.pdf.notes import take_notes
from fuzzy_documents.readers.pdf.pieces import attach_drop_caps, find_pieces
from fuzzy_documents.readers.pdf.writing import write_pages

# PDFium allows one caller at a time, even for different documents. Its objects are closed
# under this lock, or the garbage collector would close them on any thread.
_PDFIUM = threading.Lock()
_LOCKED = {pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY}
_LONGEST_STAMP = 200  # characters that a scanned page may carry as a head or a number
_HOW_TO_OCR = "as by `ocrmypdf --redo-ocr in.pdf out.pdf`"


def read_pdf(data: bytes, origin: str) -> Document | list[Document | Skipped]:
    with _PDFIUM, closing(_open(data)) as pdf:
        pages = [_read_page(pdf, number) for number in range(len(pdf))]
        title, author = _about(pdf, "Title"), _about(pdf, "Author")
    if not any(page.body or page.turned for page in pages):
        raise UnreadableError(f"no text: the PDF needs OCR, {_HOW_TO_OCR}")
    size = body_size(pages)
    take_furniture(pages, size)
    take_line_numbers(pages)
    for page in pages:
        page.body = joined(in_reading_order(attach_drop_caps(page.body)))
    take_notes(pages, size)
    mark_divisions(pages, size)
    document = write_pages(pages).document(origin, printed_title(pages[0]))
    document = with_properties(document, title, author)
    if scans := [number for number, page in enumerate(pages, 1) if page.pictured and not page.body]:
        reason = f"no text on {_listed(scans)}: scanned pages need OCR, {_HOW_TO_OCR}"
        return [document, Skipped(origin, reason)]
    return document


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise UnreadableError("encrypted: the PDF needs a password") from error
        raise


def _read_page(pdf: pypdfium2.PdfDocument, number: int) -> Page:
    with closing(pdf[number]) as sheet, closing(sheet.get_textpage()) as text:
        glyphs = Glyphs(TextLayer(text))
        pieces, turned = find_pieces(glyphs)
        pictured = len(glyphs.places) < _LONGEST_STAMP and _is_picture(sheet)
    return Page(pieces, turned, _label(pdf, number), pictured)


def _is_picture(sheet: pypdfium2.PdfPage) -> bool:
    images = sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    boxes = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > sheet.get_width() * sheet.get_height() / 3)


def _listed(numbers: list[int]) -> str:
    """Format page numbers for a message, as in "pages 2-4, 9"."""
    known = set(numbers)
    firsts = [number for number in numbers if number - 1 not in known]
    lasts = [number for number in numbers if number + 1 not in known]
    spans = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
    return f"{'pages' if len(numbers) > 1 else 'page'} {', '.join(spans)}"


def _label(pdf: pypdfium2.PdfDocument, number: int) -> str:
    try:
        return " ".join(pdf.get_page_label(number).split())
    except UnicodeError:
        return ""


def _about(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeError:  # no reason to lose the pages
        return ""
