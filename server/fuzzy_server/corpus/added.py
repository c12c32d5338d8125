"""Keeps added documents, and notes of removed ones, safe on disk."""

import fcntl
import logging
import os
import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TextIO

from fuzzy_engine.protocol.jobs import Draft, InputFile
from fuzzy_engine.storage import added_format, locations
from fuzzy_protos.errors import InvalidInputError, StorageError
from fuzzy_protos.results import Skipped

log = logging.getLogger(__name__)

# By origin. None stands for a note that masks a source of the served folder.
Entries = dict[str, InputFile | None]


class AddedDocuments:
    """One file for each origin, replaced by an atomic rename. One server owns it at a time."""

    def __init__(self, data_folder: Path, *, shareable: bool) -> None:
        """If `shareable` and still empty, a folder that another server owns is not an error."""
        self.folder = data_folder / "documents"
        self.entries: Entries = {}
        self.damaged: list[Skipped] = []
        self._incoming = data_folder / "incoming"
        self._lock: TextIO | None = None
        self._refusal = ""
        try:
            self._own(data_folder)
        except BlockingIOError:
            self._refusal = "another server owns the data folder; give each its own --data-dir"
            if not shareable or any(self.folder.glob("*.jsonl")):
                self.close()
                raise StorageError(self._refusal) from None
        except OSError as error:
            self._refusal = f"the data folder cannot be written ({error.strerror})"
        if self._refusal:
            log.warning("add and remove are off: %s", self._refusal)
        self._read_headers()

    def scratch(self) -> Path:
        """A new name for a file that is on its way in."""
        if self._refusal:
            raise InvalidInputError(f"this server takes no changes: {self._refusal}")
        return self._incoming / f"{secrets.token_hex(8)}.upload"

    def preview(self, drafts: Iterable[Draft], deleted: Collection[str]) -> Entries:
        """The entries as they would be after `commit`, still at their drafts' paths."""
        entries = {origin: file for origin, file in self.entries.items() if origin not in deleted}
        return entries | {
            each.header.origin: _entry(Path(each.path), each.header) for each in drafts
        }

    def commit(self, drafts: Iterable[Draft], deleted: Collection[str]) -> None:
        """Once this returns, the change survives a crash or a power cut."""
        for origin in deleted:
            self._path(origin).unlink(missing_ok=True)
            self.entries.pop(origin, None)
        for draft in drafts:
            path = Path(draft.path).replace(self._path(draft.header.origin))
            self.entries[draft.header.origin] = _entry(path, draft.header)
        _sync(self.folder)

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    def _own(self, data_folder: Path) -> None:
        for folder in (data_folder, self.folder, self._incoming):
            locations.make_private(folder)
        self._lock = (data_folder / "lock").open("a")
        fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for abandoned in self._incoming.iterdir():
            abandoned.unlink()
        _sync(data_folder)
        _sync(data_folder.parent)

    def _read_headers(self) -> None:
        try:
            paths = [path for path in self.folder.iterdir() if path.suffix == ".jsonl"]
            for path in paths:
                try:
                    header = added_format.read_header(path)
                    self.entries[header.origin] = _entry(path, header)
                except ValueError:
                    self.damaged.append(Skipped(path.name, "a stored document is damaged"))
        except (FileNotFoundError, NotADirectoryError):
            pass  # the folder could not be made, so nothing was ever stored
        except OSError as error:
            self.close()
            raise StorageError(f"cannot read the added documents: {error.strerror}") from error

    def _path(self, origin: str) -> Path:
        # A digest, so that no name from a client ever becomes a path.
        return self.folder / f"{locations.digest(origin)}.jsonl"


def _entry(path: Path, header: added_format.Header) -> InputFile | None:
    if header.removed:
        return None
    return InputFile(header.origin, str(path), path.stat().st_size, header.stamp, stored=True)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
