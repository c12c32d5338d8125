"""Work that runs beside the shards. A job is a picklable callable that needs only shared files."""

from dataclasses import dataclass
from typing import NamedTuple


class InputFile(NamedTuple):
    origin: str
    path: str
    size: int
    stamp: str  # changes whenever the content may have


class Reuse(NamedTuple):
    """A pack whose documents are carried over, but for those of the `stale` origins."""

    path: str
    stale: frozenset[str]


@dataclass(frozen=True)
class BuildPack:
    path: str
    analyzer: str
    files: tuple[InputFile, ...] = ()
    reused: tuple[Reuse, ...] = ()

    def __call__(self) -> "BuildPack":
        # Imported late, so that planning a job does not load Numba.
        from fuzzy_engine.pack_builder import build_pack

        build_pack(self)
        return self
