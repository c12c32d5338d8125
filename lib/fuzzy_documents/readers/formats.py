"""Lists the file formats, and recognises them by first bytes, media type, ending or text."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Literal, NamedTuple

from fuzzy_core.results import Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.readers.errors import UnreadableError
from fuzzy_documents.readers.flow import names
from fuzzy_documents.readers.own_output import refuse_own_output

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
    role: Literal["document", "records", "archive"] = "document"  # see `files` for what each gets

    def load_reader(self) -> Reader:
        if not self.reader:
            raise UnreadableError(f"markup: {self.name} is not understood; convert it to text")
        module, function = self.reader.split(".")
        reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
        return reader


TEXT = Format("text", "text.read_text", "text", "txt", "text/plain")
ZIP = Format(
    "zip", "archives.read_zip", "container", signature=rb"PK\x03\x04|PK\x05\x06", role="archive"
)
JSON = Format("JSON", "json.read_json", "text", "json", "application/json", role="records")
JSON_LINES = Format(
    "JSON Lines",
    "json.read_json_lines",
    "text",
    "jsonl ndjson",
    "application/jsonl application/jsonlines application/x-jsonlines application/x-ndjson",
    role="records",
)
CSV = Format(
    "CSV", "csv.read_csv", "text", "csv tsv", "text/csv text/tab-separated-values", role="records"
)
XML = Format(
    "XML",
    "xml.read_xml",
    "text",
    "xml tei alto",
    "application/xml text/xml application/tei+xml application/alto+xml",
    opening=r"\s*<\?xml\s|(?:\s|<!--.*?-->)*+<(?:!doctype\s|[\w:.-]+\s[^<>]*\bxmlns[:=])",
)
_TAGGED = Format(
    "tagged text",
    "xml.read_tagged_text",
    "text",
    opening=r"(?:\s|<!--.*?-->)*+<(?:doc[\s>]|[a-z][\w:.-]*[\s>](?>.*?</[a-z]){3})",
)
HTML = Format(
    "HTML",
    "html.read_html",
    "text",
    "htm html xhtml hocr",
    "text/html application/xhtml+xml text/vnd.hocr+html",
    opening=r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html)[\s>]",
)
_FIELD = r"[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+"  # of a message's header
FORMATS = (
    TEXT,
    ZIP,
    Format(
        "tar",
        "archives.read_tar",
        "bytes",
        "tar",
        signature=rb".{257}ustar(?:  )?\x00",
        role="archive",
    ),
    JSON,
    JSON_LINES,
    CSV,
    Format(
        "Parquet",
        "parquet.read_parquet",
        "bytes",
        "parquet",
        "application/vnd.apache.parquet",
        signature=rb"PAR1\x15",
        role="records",
    ),
    Format("PDF", "pdf.read_pdf", "bytes", "pdf", "application/pdf", signature=rb"%PDF-"),
    HTML,
    XML,
    _TAGGED,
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
    Format(
        "e-mail",
        "email.read_email",
        "bytes",
        "eml mbox",
        "message/rfc822 application/mbox",
        # A patch from Git starts like a mailbox, with a commit for the sender.
        opening=rf"(?=(?:{_FIELD})*?from:[^\n]*@)(?=(?:{_FIELD})++\r?\n)"
        rf"(?:{_FIELD})*?(?:return-path|delivered-to|received|mime-version|message-id):"
        r"|from (?![0-9a-f]{40} )\S+ +\w{3} \w{3} [^\n]*\d\r?\n[\w-]+:"
        rf"|from -? *\r?\n{_FIELD}[\w-]+:",  # Thunderbird gives no sender or time
    ),
    Format("Markdown", "markdown.read_markdown", "text", "md markdown", "text/markdown"),
    Format(
        "subtitle",
        "subtitles.read_subtitles",
        "text",
        "srt vtt",
        "text/vtt application/x-subrip",
        opening=r"WEBVTT\s",
    ),
    # Markup with no reader, which must not be indexed as words.
    Format("WARC", "", "bytes", "warc", "application/warc", rb"WARC/\d\.\d+\r?\n"),
    Format(
        "PostScript",
        "",
        "bytes",
        "",
        "application/postscript",
        rb"%!PS|\xc5\xd0\xd3\xc6",
        opening=r"%![ \t]*[\r\n]",
    ),
    Format("SGML", "", "bytes", "sgm sgml", "text/sgml application/sgml"),
    Format(
        "MIME",
        "",
        "bytes",
        "mht mhtml",
        "multipart/related",
        opening=rf"(?=(?:{_FIELD})*?mime-version:)(?:{_FIELD})*?"
        r"content-(?:type:\s*multipart/|transfer-encoding:\s*(?:base64|quoted-printable))",
    ),
)

_BY_ENDING = {ending: row for row in FORMATS for ending in row.endings.split()}
_BY_MEDIA_TYPE = {media_type: row for row in FORMATS for media_type in row.media_types.split()}
_SIGNATURES = [(re.compile(row.signature, re.DOTALL), row) for row in FORMATS if row.signature]
_OPENINGS = [(re.compile(f"(?is){row.opening}"), row) for row in FORMATS if row.opening]
_OPENING_CHARACTERS = 4096
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
# Source code and prose that may start with a tag.
_TEMPLATE_ENDINGS = names(
    "astro ejs erb hbs j2 jinja jsp jsx mdx php qmd rmd rst svelte tsx twig vue"
)
_COMPRESSION_ENDINGS = {"gz", "gzip", "zst", "zstd", "xz", "bz2"}
_URL = re.compile(r"https?://[^/?#]*([^?#]*)", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def ending_of(origin: str) -> str:
    """Return a name's ending in lower case, ignoring `.gz` and the like, or "" if it has none."""
    path = url[1] if (url := _URL.match(origin)) else origin
    endings = path.rpartition("/")[2].lower().split(".")[1:]
    while endings and endings[-1] in _COMPRESSION_ENDINGS:
        endings.pop()
    if endings[-2:-1] == ["log"] and endings[-1].isdecimal():  # a rotated log
        endings.pop()
    return endings[-1] if endings else ""


def by_label(media_type: str, ending: str) -> Format | None:
    """Return the format that the media type, or else the file ending, stands for, or None."""
    if media_type in _BY_MEDIA_TYPE:
        return _BY_MEDIA_TYPE[media_type]
    return TEXT if media_type.startswith("text/") else _BY_ENDING.get(ending)


def by_signature(data: bytes) -> Format | None:
    """Return the format that the first bytes of `data` show, or None. This outranks any label.

    Raises `UnreadableError` for an old Office file, and for fuzzygrid's own output.
    """
    refuse_own_output(data)
    if data.startswith(_OLD_OFFICE):
        # Office wraps a password-protected DOCX in its older container.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("encrypted: the Office file needs a password")
        raise UnreadableError("binary: an old Office file; save it as DOCX or PDF")
    return next((row for signature, row in _SIGNATURES if signature.match(data)), None)


def by_members(holds: Callable[[str], bool]) -> Format:
    """Tell whether a zip file is EPUB, DOCX, ODT or a plain archive, by the members it `holds`."""
    return next((row for row in FORMATS if row.member and holds(row.member)), ZIP)


def by_text(text: str, ending: str) -> Format:
    """Guess the format of text from how it opens, for when its name and media type do not say."""
    # Dumps are often named `wiki_00` or `part.0001`; code and logs stay text.
    is_named = ending[:1].isalpha()
    for opening, row in _OPENINGS:
        if opening.match(text, endpos=_OPENING_CHARACTERS):
            is_code = ending in _TEMPLATE_ENDINGS if row is XML else row is _TAGGED and is_named
            return TEXT if is_code else row
    return JSON if not is_named and _JSON_START.match(text) else TEXT
