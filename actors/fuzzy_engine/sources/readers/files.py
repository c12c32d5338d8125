"""Takes a file or an upload to the reader of its format."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers import formats, limits
from fuzzy_engine.sources.readers.compression import unpack
from fuzzy_engine.sources.readers.container import Container
from fuzzy_engine.sources.readers.errors import UnreadableError, reading
from fuzzy_engine.sources.readers.text import decode_text
from fuzzy_protos.results import Skipped

# Opening a FIFO would otherwise wait for a writer. Windows has neither FIFOs nor the flag.
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)


def read_file(path: Path, origin: str) -> Iterator[Document | Skipped]:
    """The documents of a file, and what was left out. Raises `OSError` if it cannot be read."""
    try:
        # No name is bound to the bytes, so they are freed before the first document is used.
        yield from _parse(_load(path), origin, "", "")
    except UnreadableError as error:
        yield Skipped(origin, error.reason)


def read_content(
    data: bytes, origin: str, *, media_type: str = "", charset: str = ""
) -> Iterator[Document | Skipped]:
    """As `read_file`, for content named by a path or URL. `media_type` outranks that name."""
    try:
        limits.check_size(len(data), limits.MOST_FILE_BYTES)
        items = _parse(data, origin, media_type.partition(";")[0].strip().lower(), charset)
        del data
        yield from items
    except UnreadableError as error:
        yield Skipped(origin, error.reason)


def _load(path: Path) -> bytes:
    with open(path, "rb", 0, opener=lambda name, how: os.open(name, how | _NO_WAIT)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("unreadable: not a regular file")
        limits.check_size(status.st_size, limits.MOST_FILE_BYTES)
        data = file.readall()
    limits.check_size(len(data), limits.MOST_FILE_BYTES)  # it may have grown
    return data


def _parse(data: bytes, origin: str, media_type: str, charset: str) -> Iterator[Document | Skipped]:
    data = unpack(data)
    if not data:
        yield Document(origin, "")
        return
    ending = formats.ending_of(origin)
    label = formats.by_label(media_type, ending)
    kind = formats.by_signature(data) or label
    content: bytes | str | Container = data
    if kind is None or kind.takes == "text":
        with reading("text"):
            # Some servers add a charset to everything, images included.
            content = decode_text(data, charset if label or not media_type else "")
        kind = kind or formats.by_text(content, ending)
        content = data if kind.takes == "bytes" else content
    elif kind.takes == "container":
        with reading((label if label and label.member else kind).name):
            content = Container(data)
        kind = formats.by_members(content.__contains__)
        if kind is formats.ZIP:
            raise UnreadableError("archive: unpack this zip file to search it")
    del data
    with reading(kind.name):
        found = kind.load_reader()(content, origin)
        del content
        for item in [found] if isinstance(found, Document) else found:
            yield _checked(item) if isinstance(item, Document) else item


def _checked(document: Document) -> Document:
    limits.check_words(document.text)
    if not document.title:
        return document
    title = document.title[: limits.MOST_LABEL_CHARACTERS]
    return document._replace(title=" ".join(title.split()))
