"""Reads an EPUB's chapters in reading order."""

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers.container import Container, resolve
from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_engine.sources.readers.html import page_text, parse_page

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(container: Container, origin: str) -> Document:
    root = container.xml("META-INF/container.xml").findall(".//rootfile")[0].attrib["full-path"]
    package = container.xml(resolve("", root))
    items = {item.get("id"): item for item in package.iterfind("manifest/item")}
    spine = [items[entry.get("idref")] for entry in package.iterfind("spine/itemref")]
    chapters = [
        resolve(root, item.attrib["href"])
        for item in spine
        if item.get("media-type", "html").endswith(("html", "xml"))
    ]
    # Books without DRM list their obfuscated fonts there too.
    if not _encrypted(container).isdisjoint(chapters):
        raise UnreadableError("encrypted: the EPUB has DRM")
    texts = (page_text(parse_page(container.read(name), xml=True)) for name in chapters)
    text = "\n".join(filter(None, texts))
    if not text:
        raise UnreadableError("no text: the EPUB needs OCR")
    return Document(origin, text, title=package.findtext("metadata//title", ""))


def _encrypted(container: Container) -> set[str]:
    if _ENCRYPTION not in container:
        return set()
    references = container.xml(_ENCRYPTION).iter("CipherReference")
    return {resolve("", reference.get("URI", "")) for reference in references}
