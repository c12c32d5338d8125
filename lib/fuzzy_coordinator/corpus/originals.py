"""The files of the served folder, as they are. Added documents keep only their text."""

from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_core.deadline import Deadline
from fuzzy_documents.bucket import is_address
from fuzzy_documents.bucket_listing import read_listed_object
from fuzzy_documents.listing import read_listed

# It is held whole, by the server and by its reader.
_LARGEST = 256 << 20


def original(source: str, most: int | None, live: LiveCorpus, _: Deadline) -> bytes | None:
    """An errand. A source is only ever looked up, and never made into a path."""
    file = live.listing.files.get(source)
    if not file or source in live.overlay.masked or file.size > _LARGEST:
        return None
    read = read_listed_object if is_address(file.path) else read_listed
    return read(file, most or file.size)
