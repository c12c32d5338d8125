"""Describes a pack to build. The coordinator makes these plans, and `pack_builder` follows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzy_documents.corpus import ReadingOptions
from fuzzy_documents.input_files import InputFile

KILLS_WORKERS = "interrupted: the process that indexed it died twice, perhaps for want of memory"


class CarriedPack(NamedTuple):
    """A pack whose documents are carried over, but for those of the `stale` origins."""

    path: str
    stale: frozenset[str]
    records: Mapping[str, frozenset[str]]  # by origin, others to leave out


@dataclass(frozen=True)
class PackPlan:
    path: str
    analyzer: str
    size: int
    files: tuple[InputFile, ...] = ()
    reused: tuple[CarriedPack, ...] = ()
    segment_size: int = 96 << 20  # in characters; bounds the memory that a build needs
    reading: ReadingOptions = field(default_factory=ReadingOptions)
    skip: bool = False  # its files kill the process that reads them
