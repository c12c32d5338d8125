"""Reads the original files of the served folder. Added documents have none: only text is kept."""

from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_core.deadline import Deadline
from fuzzy_documents.bucket import is_address
from fuzzy_documents.bucket_listing import read_listed_object
from fuzzy_documents.listing import read_listed

# The limit on a file's size, since both the server and the client hold it in memory.
_LARGEST = 256 << 20


def original(source: str, most: int | None, live: LiveCorpus, _: Deadline) -> bytes | None:
    """Read the served file named `source`, or its first `most` bytes. None if it is unavailable.

    The name is only looked up in the listing, and never made into a path.
    """
    file = live.listing.files.get(source)
    if not file or source in live.overlay.masked or file.size > _LARGEST:
        return None
    read = read_listed_object if is_address(file.path) else read_listed
    return read(file, most or file.size)
