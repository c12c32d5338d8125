"""Takes a file or an upload to the reader of its format."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

from fuzzy_engine.sources.corpus import ReadingOptions
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers import formats, limits
from fuzzy_engine.sources.readers.compression import unpack
from fuzzy_engine.sources.readers.container import Container
from fuzzy_engine.sources.readers.errors import UnreadableError, reading
from fuzzy_engine.sources.readers.text import decode
from fuzzy_protos.results import Skipped

# Opening a FIFO would otherwise wait for a writer. Windows has neither FIFOs nor the flag.
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)


class _Context(NamedTuple):
    options: ReadingOptions
    media_type: str = ""
    charset: str = ""
    depth: int = 0  # how many archives it lies in
    allowance: limits.Allowance | None = None  # that of the outermost


def read_file(
    path: Path, origin: str, **options: Unpack[ReadingOptions]
) -> Iterator[Document | Skipped]:
    """The documents of a file, and what was left out. Raises `OSError` if it cannot be read."""
    try:
        # No name is bound to the bytes, so they are freed before the first document is used.
        yield from _read(_load(path), origin, _Context(options))
    except UnreadableError as error:
        yield Skipped(origin, error.reason)


def read_content(
    data: bytes,
    origin: str,
    *,
    media_type: str = "",
    charset: str = "",
    **options: Unpack[ReadingOptions],
) -> Iterator[Document | Skipped]:
    """As `read_file`, for content named by a path or URL. `media_type` outranks that name."""
    media_type = media_type.partition(";")[0].strip().lower()
    return _read(data, origin, _Context(options, media_type, charset))


def _load(path: Path) -> bytes:
    with open(path, "rb", 0, opener=lambda name, how: os.open(name, how | _NO_WAIT)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("unreadable: not a regular file")
        limits.check_size(status.st_size, limits.MOST_FILE_BYTES)
        data = file.readall()
    limits.check_size(len(data), limits.MOST_FILE_BYTES)  # it may have grown
    return data


def _read(data: bytes, origin: str, context: _Context) -> Iterator[Document | Skipped]:
    items = _parse(data, origin, context)
    del data
    try:
        yield from items
    except UnreadableError as error:
        yield Skipped(origin, error.reason)


def _parse(data: bytes, origin: str, context: _Context) -> Iterator[Document | Skipped]:
    limits.check_size(len(data), limits.MOST_FILE_BYTES)
    allowance = context.allowance or limits.Allowance(len(data))
    data = unpack(data, allowance.spend if context.depth else None)
    if not data:
        yield Document(origin, "")
        return
    kind, content, notice = _identify(data, origin, context)
    del data
    reader = kind.load_reader()
    if kind.role == "records":
        reader = partial(reader, options=context.options)
    elif kind.role == "archive":
        if context.depth == limits.MOST_ARCHIVE_DEPTH:
            raise UnreadableError(f"archive: inside {context.depth} others; unpack it first")
        inside = _Context(context.options, depth=context.depth + 1, allowance=allowance)
        reader = partial(reader, read=partial(_read, context=inside), allowance=allowance)
    with reading(kind.name):
        found = reader(content, origin)
        del content
        for item in [found] if isinstance(found, Document) else found:
            if isinstance(item, Document):
                item = _checked(item) if kind.role == "document" or item.id is None else item
                if notice:
                    item = item._replace(notice="; it ".join(filter(None, (notice, item.notice))))
                    notice = ""
            yield item


def _identify(
    data: bytes, origin: str, context: _Context
) -> tuple[formats.Format, bytes | str | Container, str]:
    """The format, the content as its reader takes it, and any doubt about the encoding."""
    ending = formats.ending_of(origin)
    label = formats.by_label(context.media_type, ending)
    kind = formats.by_signature(data) or label
    if kind and kind.takes == "bytes":
        return kind, data, ""
    if kind and kind.takes == "container":
        with reading((label if label and label.member else kind).name):
            container = Container(data)
        kind = formats.by_members(container.__contains__)
        if kind is formats.ZIP and label and label.member:
            raise UnreadableError(f"damaged: not a valid {label.name} file")
        return kind, container, ""
    # Some servers add a charset to everything, images included.
    charset = context.charset if label or not context.media_type else ""
    with reading("text"):
        text, notice = decode(data, charset, context.options.get("encoding", ""))
    kind = kind or formats.by_text(text, ending)
    return (kind, data, "") if kind.takes == "bytes" else (kind, text, notice)


def _checked(document: Document) -> Document:
    limits.check_words(document.text)
    if not document.title:
        return document
    title = document.title[: limits.MOST_LABEL_CHARACTERS]
    return document._replace(title=" ".join(title.split()))
