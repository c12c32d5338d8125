"""Decides which format some content is in."""

import re
from enum import StrEnum

from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_engine.sources.readers.records import looks_like_records


class Format(StrEnum):
    TEXT = "text"
    HTML = "HTML"
    RECORDS = "JSON Lines"
    PDF = "PDF"
    EPUB = "EPUB"
    DOCX = "DOCX"
    ZIP = "zip"  # perhaps an EPUB or a DOCX: only its members can tell


_MEDIA_TYPES = {
    "text/plain": Format.TEXT,
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "application/jsonl": Format.RECORDS,
    "application/jsonlines": Format.RECORDS,
    "application/x-jsonlines": Format.RECORDS,
    "application/x-ndjson": Format.RECORDS,
    "application/pdf": Format.PDF,
    "application/epub+zip": Format.EPUB,
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": Format.DOCX,
}
_ENDINGS = {
    "txt": Format.TEXT,
    "htm": Format.HTML,
    "html": Format.HTML,
    "xhtml": Format.HTML,
    "jsonl": Format.RECORDS,
    "ndjson": Format.RECORDS,
    "pdf": Format.PDF,
    "epub": Format.EPUB,
    "docx": Format.DOCX,
}
_COMPRESSION_ENDINGS = {"gz", "gzip", "zst", "zstd", "xz", "bz2"}
_URL = re.compile(r"https?://[^/?#]*([^?#]*)", re.IGNORECASE)
_PAGE_START = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL
)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def ending_of(origin: str) -> str:
    """The file ending under any for compression, in lower case; "" if there is none."""
    path = url[1] if (url := _URL.match(origin)) else origin
    endings = path.rpartition("/")[2].lower().split(".")[1:]
    while endings and endings[-1] in _COMPRESSION_ENDINGS:
        endings.pop()
    return endings[-1] if endings else ""


def by_label(media_type: str, ending: str) -> Format | None:
    """What a server or a name says that the content is."""
    if media_type in _MEDIA_TYPES:
        return _MEDIA_TYPES[media_type]
    return Format.TEXT if media_type.startswith("text/") else _ENDINGS.get(ending)


def by_signature(data: bytes) -> Format | None:
    """The binary format that `data` starts like. This outranks any label."""
    if data.startswith((b"ustar\x00", b"ustar  \x00"), 257):
        raise UnreadableError("archive: unpack this tar file to search it")
    if data.startswith(_OLD_OFFICE):
        # Office wraps a password-protected DOCX in its older container.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("encrypted: the Office file needs a password")
        raise UnreadableError("binary: an old Office file; save it as DOCX or PDF")
    if data.startswith(b"%PDF-"):
        return Format.PDF
    return Format.ZIP if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None


def by_text(text: str, ending: str) -> Format:
    """The format of text that no label explains."""
    if _PAGE_START.match(text, endpos=4096):
        return Format.HTML
    # Dumps are often named `wiki_00`, `part.0001` or `train.json`; code and logs stay text.
    if (ending == "json" or not ending[:1].isalpha()) and looks_like_records(text):
        return Format.RECORDS
    return Format.TEXT
