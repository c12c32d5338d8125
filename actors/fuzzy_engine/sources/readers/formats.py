"""The table of formats, and which of them some content is in."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Literal, NamedTuple

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_engine.sources.readers.records import looks_like_records
from fuzzy_protos.results import Skipped

Reader = Callable[..., Document | Iterable[Document | Skipped]]


class Format(NamedTuple):
    name: str
    reader: str  # `module.function` in this package, called with what it `takes` and the origin
    takes: Literal["bytes", "text", "container"]
    endings: str = ""
    media_types: str = ""
    signature: bytes = b""  # a pattern for the first bytes, which outranks any label
    member: str = ""  # what a zip file of this format holds
    opening: str = ""  # a pattern for the start of text that no label explains

    def load_reader(self) -> Reader:
        module, function = self.reader.split(".")
        reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
        return reader


TEXT = Format("text", "text.read_text", "text", "txt", "text/plain")
ZIP = Format("zip", "", "container", signature=rb"PK\x03\x04|PK\x05\x06")
JSON_LINES = Format(
    "JSON Lines",
    "records.read_records",
    "text",
    "jsonl ndjson",
    "application/jsonl application/jsonlines application/x-jsonlines application/x-ndjson",
)
HTML = Format(
    "HTML",
    "html.read_html",
    "text",
    "htm html xhtml hocr",
    "text/html application/xhtml+xml text/vnd.hocr+html",
    opening=r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html)[\s>]",
)
FORMATS = (
    TEXT,
    ZIP,
    JSON_LINES,
    Format("PDF", "pdf.read_pdf", "bytes", "pdf", "application/pdf", signature=rb"%PDF-"),
    HTML,
    Format(
        "XML",
        "xml.read_xml",
        "bytes",
        "xml tei alto",
        "application/xml text/xml application/tei+xml application/alto+xml",
        opening=r"\s*<\?xml\s|(?:\s|<!--.*?-->)*+<[\w:.-]+\s[^<>]*\bxmlns[:=]",
    ),
    Format(
        "EPUB",
        "epub.read_epub",
        "container",
        "epub",
        "application/epub+zip",
        member="META-INF/container.xml",
    ),
    Format(
        "DOCX",
        "docx.read_docx",
        "container",
        "docx",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        member="[Content_Types].xml",
    ),
    Format(
        "ODT",
        "odt.read_odt",
        "container",
        "odt",
        "application/vnd.oasis.opendocument.text",
        member="META-INF/manifest.xml",
    ),
    Format("RTF", "rtf.read_rtf", "bytes", "rtf", "application/rtf text/rtf", rb"\{\\rtf"),
    Format("e-mail", "email.read_email", "bytes", "eml mbox", "message/rfc822 application/mbox"),
    Format("Markdown", "markdown.read_markdown", "text", "md markdown", "text/markdown"),
    Format(
        "subtitle",
        "subtitles.read_subtitles",
        "text",
        "srt vtt",
        "text/vtt application/x-subrip",
        opening=r"WEBVTT\s",
    ),
)

_BY_ENDING = {ending: row for row in FORMATS for ending in row.endings.split()}
_BY_MEDIA_TYPE = {media_type: row for row in FORMATS for media_type in row.media_types.split()}
_SIGNATURES = [(re.compile(row.signature, re.DOTALL), row) for row in FORMATS if row.signature]
_OPENINGS = [(re.compile(f"(?is){row.opening}"), row) for row in FORMATS if row.opening]
_OPENING_CHARACTERS = 4096
_COMPRESSION_ENDINGS = {"gz", "gzip", "zst", "zstd", "xz", "bz2"}
_URL = re.compile(r"https?://[^/?#]*([^?#]*)", re.IGNORECASE)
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
    if media_type in _BY_MEDIA_TYPE:
        return _BY_MEDIA_TYPE[media_type]
    return TEXT if media_type.startswith("text/") else _BY_ENDING.get(ending)


def by_signature(data: bytes) -> Format | None:
    """The format that `data` starts like. This outranks any label."""
    if data.startswith((b"ustar\x00", b"ustar  \x00"), 257):
        raise UnreadableError("archive: unpack this tar file to search it")
    if data.startswith(_OLD_OFFICE):
        # Office wraps a password-protected DOCX in its older container.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("encrypted: the Office file needs a password")
        raise UnreadableError("binary: an old Office file; save it as DOCX or PDF")
    return next((row for signature, row in _SIGNATURES if signature.match(data)), None)


def by_members(holds: Callable[[str], bool]) -> Format:
    """The format of a zip file."""
    return next((row for row in FORMATS if row.member and holds(row.member)), ZIP)


def by_text(text: str, ending: str) -> Format:
    """The format of text that no label explains."""
    for opening, row in _OPENINGS:
        if opening.match(text, endpos=_OPENING_CHARACTERS):
            return row
    # Dumps are often named `wiki_00`, `part.0001` or `train.json`; code and logs stay text.
    if (ending == "json" or not ending[:1].isalpha()) and looks_like_records(text):
        return JSON_LINES
    return TEXT
