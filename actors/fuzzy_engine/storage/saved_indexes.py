"""The saved indexes: one folder each, with a note of what it indexes."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fuzzy_engine.storage import locations
from fuzzy_protos.errors import naming_missing_parts

_ABOUT = "about.json"
VOLUMES = "volumes.json"


class SavedIndex(NamedTuple):
    path: str  # of the indexed folder, or of a server's stored documents
    analyzer: str
    bytes: int
    location: str

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def index_folder(root: Path, about: dict[str, Any]) -> Path:
    """Each way of reading a folder has an index of its own."""
    return root / locations.digest(about)


def packs_of_other_versions(root: Path, about: dict[str, Any]) -> Iterator[Path]:
    """Those of the same files, read in the same way, but with other Unicode tables."""
    own = index_folder(root, about)
    for note in root.glob(f"*/{_ABOUT}"):
        with contextlib.suppress(OSError, TypeError, ValueError):
            theirs = json.loads(note.read_bytes()) | {"unicode": about["unicode"]}
            if note.parent != own and index_folder(root, theirs) == own:
                yield from note.parent.glob("*.pack")


@contextlib.contextmanager
def exclusive(folder: Path, about: dict[str, Any]) -> Iterator[None]:
    """Create an index's folder if need be, and be the only one that changes it."""
    import fcntl  # late, as a thin install on any platform can import this module

    locations.make_private(folder)
    with (folder / _ABOUT).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / _ABOUT).stat().st_size:
            (folder / _ABOUT).chmod(0o600)
            json.dump(about, lock)
            lock.flush()
        for draft in folder.glob("*.tmp"):
            draft.unlink(missing_ok=True)
        yield


def saved_indexes(data_dir: str | Path | None = None) -> list[SavedIndex]:
    found = []
    for note in locations.cache_root(Path(data_dir) if data_dir else None).glob(f"*/{_ABOUT}"):
        try:
            about = json.loads(note.read_bytes())
        except ValueError:
            about = {}
        if size := sum(file.stat().st_size for file in note.parent.iterdir() if file != note):
            path, analyzer = about.get("path", "(unknown)"), about.get("analyzer", "")
            found.append(SavedIndex(path, analyzer, size, str(note.parent)))
    return sorted(found)


@naming_missing_parts()
def clear_index(index: SavedIndex) -> bool:
    """Delete an index's text, but for packs that a process is using. Returns whether all went."""
    from fuzzy_engine.storage import packs

    folder = Path(index.location)
    with exclusive(folder, {}):
        deleted = [packs.delete_unless_held(path) for path in folder.glob("*.pack")]
        # The note is also the lock, which others may be waiting for, so it is only emptied.
        if all(deleted):
            (folder / VOLUMES).unlink(missing_ok=True)
            (folder / _ABOUT).write_bytes(b"")
    return all(deleted)
