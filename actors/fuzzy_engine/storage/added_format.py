"""The format of added documents, which every later release must go on reading.

One file of JSON Lines for each origin. The first line is a `Header`. Each other line is
`{"id", "title", "url", "text", "asides", "notice"}` for a document or `{"source", "reason"}` for a
record that was left out. The last is `{"end": true}`. Format 1 had no asides and no notices.
"""

import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.furniture import plain_text_asides
from fuzzy_protos.errors import StorageError
from fuzzy_protos.results import Aside, Skipped

FORMAT = 2
_END = {"end": True}
_UNSTORED = ("origin", "outline")
# Format 1 is from readers that knew no asides, and misread these or took them for plain text.
_READ_BETTER_NOW = re.compile(
    r"(?i)(?:^https?://.*|\.(?:pdf|docx|epub|x?html?|md|markdown|xml|hocr|srt|vtt|rtf|eml|mbox|json))"
    r"(?:\.(?:gz|zst|xz|bz2))?$"
)
_MARKUP_OR_GARBLE = re.compile(r"\A\s*(?:<|\{\\rtf)|Ã[©¨¤¶¼]|â€")
_ADD_AGAIN = "was stored by an older reader; add it again to have it read as it is printed"


class Header(NamedTuple):
    origin: str
    stamp: str  # random; new each time the file is written
    removed: bool  # no documents: this only masks a source of the served folder
    format: int = FORMAT


def write_stored(
    path: Path, origin: str, items: Iterable[Document | Skipped], *, removed: bool = False
) -> Header:
    header = Header(origin, secrets.token_hex(8), removed)
    with path.open("x", encoding="ascii", newline="\n") as file:
        path.chmod(0o600)
        print(json.dumps(header._asdict()), file=file)
        for item in items:
            fields = {key: value for key, value in item._asdict().items() if key not in _UNSTORED}
            print(json.dumps(fields), file=file)
        print(json.dumps(_END), file=file, flush=True)
        os.fsync(file.fileno())
    return header


def read_header(path: Path) -> Header:
    """Raises `ValueError` if the file is damaged."""
    with path.open("rb") as file:
        fields = json.loads(file.readline())
    try:
        if fields["format"] > FORMAT:
            raise StorageError("the added documents were stored by a later release; upgrade")
        return Header(**fields)
    except (KeyError, TypeError) as error:
        raise ValueError from error


def read_stored(path: Path, origin: str) -> Iterator[Document | Skipped]:
    with path.open("rb") as file:
        try:
            old = json.loads(file.readline())["format"] < FORMAT
            for fields in map(json.loads, file):
                if fields == _END:
                    return
                yield Skipped(**fields) if "reason" in fields else _document(origin, fields, old)
        except (KeyError, TypeError, ValueError):
            pass
    yield Skipped(origin, "its stored copy is damaged; add it again")


def _document(origin: str, fields: dict[str, Any], old: bool) -> Document:
    document = Document(origin, **fields)
    if not old:
        return document._replace(asides=list(map(Aside._make, document.asides)))
    if document.id is not None:
        return document
    if _READ_BETTER_NOW.search(origin) or _MARKUP_OR_GARBLE.search(document.text):
        document = document._replace(notice=_ADD_AGAIN)
    return document._replace(asides=plain_text_asides(document.text))
