"""Turns bytes into text."""

import codecs

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.furniture import plain_text_asides
from fuzzy_engine.sources.readers.errors import UnreadableError

# Ordinary ASCII such as `~{ab~}` or `+AGE-` is also valid in these.
_LOOKALIKES = ("hz", "utf-7")
# chardet disowns a mark over one bad byte. UTF-32 comes first: its mark starts like UTF-16's.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
# Servers that name these send Windows' curly quotes too, and browsers read them so.
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252"}


def read_text(text: str, origin: str) -> Document:
    return Document(origin, text, asides=plain_text_asides(text))


def decode_text(data: bytes, charset: str = "") -> str:
    """The text of `data`, with no byte-order mark and with its line ends as they are.

    A known `charset` is believed unless a byte-order mark says otherwise, as in a browser.
    Raises `UnreadableError` for binary data.
    """
    marked = next((name for name, marks in _MARKS.items() if data.startswith(marks)), None)
    return data.decode(marked or (charset and _declared(charset)) or _detect(data), "replace")


def _declared(charset: str) -> str | None:
    # Unlike `codecs`, this knows only character sets: not `unicode_escape` or `zlib`.
    from chardet.registry import lookup_encoding

    name = lookup_encoding(charset.strip("\"' "))
    return None if name is None or name in _LOOKALIKES else _SUPERSETS.get(name, name)


def _detect(data: bytes) -> str:
    import chardet

    # chardet would count a log's colour codes and DOS's end-of-file marks as signs of binary data.
    evidence = (data.replace(b"\x1b[", b" [") if b"\x1b" in data else data).rstrip(b"\x1a")
    found = chardet.detect(
        evidence,
        # One stray control code can make short ASCII text pass for EBCDIC.
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        max_bytes=len(evidence) or 1,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_LOOKALIKES,
    )
    if found["encoding"] is None:
        kind = found["mime_type"]
        raise UnreadableError("binary" if kind == "application/octet-stream" else f"binary: {kind}")
    return found["encoding"]
