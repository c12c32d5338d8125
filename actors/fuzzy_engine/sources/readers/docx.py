"""Reads a Word document as it stands with every tracked change accepted."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers.container import Container, resolve
from fuzzy_engine.sources.readers.errors import UnreadableError

# `Fallback` repeats a text box for older programs, `pPr` holds tab stops, `rt` a ruby reading.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
_CHARACTERS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "softHyphen": "\u00ad",
}


def read_docx(container: Container, origin: str) -> Document:
    parts = _related(container, "")
    if "officeDocument" not in parts:
        raise UnreadableError("archive: unpack this zip file to search it")
    main = parts["officeDocument"]
    body = container.xml(main)
    if body.tag != "document":
        raise UnreadableError("binary: an Office file other than DOCX; save it as PDF")
    parts |= _related(container, main)
    notes = [container.xml(parts[kind]) for kind in ("footnotes", "endnotes") if kind in parts]
    text = "".join(piece for part in (body, *notes) for piece in _paragraphs(part))
    properties = parts.get("core-properties")
    title = container.xml(properties).findtext("title", "") if properties else ""
    return Document(origin, text, title=title)


def _related(container: Container, part: str) -> dict[str, str]:
    """The members that `part` links to, by kind. Their names are not fixed."""
    folder, _, name = part.rpartition("/")
    listing = f"{folder}/_rels/{name}.rels".lstrip("/")
    links = container.xml(listing).iter("Relationship") if listing in container else ()
    return {
        link.attrib["Type"].rpartition("/")[2]: target
        for link in links
        if (target := resolve(part, link.attrib["Target"])) in container
    }


def _paragraphs(parent: Element) -> Iterator[str]:
    for element in parent:
        if element.tag == "p":
            boxes: list[Element] = []
            text = "".join(_runs(element, boxes))
            joins_next = element.find("pPr/rPr/del") is not None and not boxes
            yield text if joins_next else text + "\n"
            # After the paragraph, so as not to cut the sentence that they are anchored in.
            for box in boxes:
                yield from _paragraphs(box)
        elif element.tag not in _UNSEEN:
            yield from _paragraphs(element)


def _runs(parent: Element, boxes: list[Element]) -> Iterator[str]:
    """The text of one paragraph. Its text boxes are added to `boxes` instead."""
    for element in parent:
        if element.tag == "t":
            yield element.text or ""
        elif element.tag in _CHARACTERS:
            yield _CHARACTERS[element.tag]
        elif element.tag == "txbxContent":
            boxes.append(element)
        elif element.tag not in _UNSEEN:
            yield from _runs(element, boxes)
