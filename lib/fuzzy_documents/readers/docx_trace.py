"""Traces the text of a DOCX to the XML elements that hold it."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from fuzzy_documents.readers.container import Container
from fuzzy_documents.readers.docx import DocxReader
from fuzzy_documents.readers.docx_links import links_of


class Trace(NamedTuple):
    """A span of the document's text, and the XML element that it came from.

    The span of a `t` (text) element has one character for each of the element's.
    """

    start: int
    end: int
    element: int  # how many elements of the main part start before it
    in_note: bool  # then the element is the note's marker


class TracedDocx(Container):
    """A DOCX whose `traces` map its text back to XML elements.

    They cover the body and the notes, in order, but no header, footer or embedded file.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._trees: dict[str, Element] = {}
        contents = DocxReader(self).read()
        self.main = {kind: name for _, kind, name in links_of(self, "")}["officeDocument"]
        self.linked = {kind: name for _, kind, name in links_of(self, self.main)}
        places: dict[object, tuple[int, bool]] = {
            element: (number, False) for number, element in enumerate(self.xml(self.main).iter())
        }
        places |= {
            piece.source: (places[note.source][0], True)
            for note in contents.notes
            if note.source in places
            for paragraph in note.paragraphs
            for piece in paragraph.pieces
            if piece.source is not None
        }
        self.traces = [
            Trace(start, start + len(piece.text), *places[piece.source])
            for start, piece in contents.placed_pieces()
            if piece.source in places
        ]

    def xml(self, name: str) -> Element:
        """Parse an XML part once, and return the same tree each time, so elements keep their
        identity."""
        if name not in self._trees:
            self._trees[name] = super().xml(name)
        return self._trees[name]
