"""Work that runs beside the shards. A job is picklable, and needs only shared files.

Each imports what it uses late, so that planning one loads neither Numba nor a reader.
"""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from fuzzy_engine.sources.corpus import ReadingOptions, reading_options
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.storage.added_format import Header, write_stored
from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.results import Skipped

T_co = TypeVar("T_co", covariant=True)


class Job(Protocol[T_co]):
    @property
    def size(self) -> int:
        """About how many bytes it reads."""

    def __call__(self) -> T_co: ...


def unwrap(outcome: Any) -> Any:
    """The value that a worker returned, or the error that it raised."""
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def outcome_of(work: Callable[[], Any]) -> Any:
    """What `work` returns or raises, in a form that can cross to another process."""
    try:
        return work()
    except (FuzzyError, OSError) as error:
        return error
    except Exception:
        return RuntimeError(f"a worker failed:\n{traceback.format_exc()}")


class InputFile(NamedTuple):
    origin: str
    path: str
    size: int
    stamp: str  # changes whenever the documents may have
    stored: bool = False  # in the format of added documents
    overridden: tuple[str, ...] = ()  # its records that were removed, or whose source is taken


class CarriedPack(NamedTuple):
    """A pack whose documents are carried over, but for those of the `stale` origins."""

    path: str
    stale: frozenset[str]
    records: Mapping[str, frozenset[str]]  # by origin, others to leave out


@dataclass(frozen=True)
class BuildPack:
    path: str
    analyzer: str
    size: int
    files: tuple[InputFile, ...] = ()
    reused: tuple[CarriedPack, ...] = ()
    segment_size: int = 24 << 20  # in characters; bounds the memory that a build needs
    reading: ReadingOptions = field(default_factory=ReadingOptions)

    def __call__(self) -> str:
        from fuzzy_engine.storage.pack_builder import build_pack

        build_pack(self)
        return self.path


class Received(NamedTuple):
    """An upload's bytes, as a file."""

    path: str
    origin: str
    media_type: str = ""
    charset: str = ""
    text_field: str = ""
    id_field: str = ""
    encoding: str = ""


class Draft(NamedTuple):
    """An upload in the stored format, not yet part of the store."""

    path: str
    header: Header
    documents: int = 0
    skipped: tuple[Skipped, ...] = ()
    notice: str = ""


@dataclass(frozen=True)
class ReadUploads:
    uploads: tuple[Received, ...]
    size: int

    def __call__(self) -> list[Draft]:
        return [_read_upload(upload) for upload in self.uploads]


def _read_upload(upload: Received) -> Draft:
    from fuzzy_engine.sources.readers import read_content

    documents, skipped, notice = 0, [], ""

    def items() -> Iterator[Document | Skipped]:
        nonlocal documents, notice
        for item in read_content(
            Path(upload.path).read_bytes(),
            upload.origin,
            media_type=upload.media_type,
            charset=upload.charset,
            **reading_options(upload._asdict()),
        ):
            if isinstance(item, Skipped):
                skipped.append(item)
            else:
                documents, notice = documents + 1, notice or item.notice
            yield item

    draft = Path(upload.path).with_suffix(".draft")
    draft.unlink(missing_ok=True)  # Ray runs a job again if its worker dies
    header = write_stored(draft, upload.origin, items())
    return Draft(str(draft), header, documents, tuple(skipped), notice)
