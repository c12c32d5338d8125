"""The format of added documents, which every later release must go on reading.

One file of JSON Lines for each origin. The first line is a `Header`. Each other line is
`{"id", "title", "url", "text"}` for a document or `{"source", "reason"}` for a record that was left
out. The last is `{"end": true}`.
"""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fuzzy_engine.sources.documents import Document
from fuzzy_protos.errors import StorageError
from fuzzy_protos.results import Skipped

FORMAT = 1
_END = {"end": True}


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
            fields = {key: value for key, value in item._asdict().items() if key != "origin"}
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
        file.readline()
        try:
            for fields in map(json.loads, file):
                if fields == _END:
                    return
                yield Skipped(**fields) if "reason" in fields else Document(origin, **fields)
        except (TypeError, ValueError):
            pass
    yield Skipped(origin, "its stored copy is damaged; add it again")
