"""Turns files into documents."""

from collections.abc import Iterator
from pathlib import Path

import chardet

from fuzzy_engine.documents import Document
from fuzzy_protos.results import Skipped


def read_file(path: Path, origin: str) -> Iterator[Document | Skipped]:
    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True)["encoding"]
    yield (
        Document(origin, data.decode(encoding, "replace"))
        if encoding
        else Skipped(origin, "binary")
    )
