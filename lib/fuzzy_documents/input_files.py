"""A file that is to be indexed, as a listing describes it."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzy_core.queries import MetadataRow


class InputFile(NamedTuple):
    origin: str
    path: str
    size: int
    stamp: str  # changes whenever the documents may have
    stored: bool = False  # whether it is in the format that added documents are stored in
    overridden: tuple[str, ...] = ()  # its records that were removed, or whose source is taken
    metadata: Sequence[MetadataRow] = ()
    etag: str = ""  # a bucket object's ETag, as it was listed
