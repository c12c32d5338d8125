"""Keeps added documents, and the notes that record removals, in a folder on disk."""

import fcntl
import logging
import os
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from fuzzy_coordinator.corpus.store import UPLOAD_SECONDS, Store, entry_of, incoming_folder
from fuzzy_core.errors import InvalidInputError, StorageError
from fuzzy_documents.bucket import Found
from fuzzy_documents.input_files import InputFile
from fuzzy_engine.protocol.jobs import Draft
from fuzzy_engine.storage import added_format, locations

log = logging.getLogger(__name__)

# How long to wait for a controller that has been killed to release the lock.
_DYING_SECONDS = 10


class AddedDocuments(Store):
    """Stores each added file as one file on disk, which is replaced by an atomic rename.

    Only one server at a time may write to the folder.
    """

    folder: Path
    has_other_writers = False

    def __init__(
        self, data_folder: Path, *, shareable: bool, heir: bool = False, migrate: bool = True
    ) -> None:
        """Lock `data_folder` and read the headers of the documents in it.

        If `shareable`, an empty folder that another server has locked is opened read-only instead
        of failing. An `heir` waits for the previous controller's lock and keeps its recent uploads.
        With `migrate`, files in an earlier format are rewritten.
        """
        super().__init__(data_folder)
        self._incoming = incoming_folder(data_folder)
        self._migrating = migrate
        self._lock: TextIO | None = None
        self._refusal = ""
        try:
            self._own(data_folder, heir)
        except BlockingIOError:
            self._refusal = (
                f"another server owns the data folder {data_folder}; "
                "stop it, or give each its own --data-dir"
            )
            if not shareable or any(self.folder.glob("*.jsonl")):
                self.close()
                raise StorageError(self._refusal) from None
        except OSError as error:
            self._refusal = f"{error.filename or data_folder} cannot be written ({error.strerror})"
        if self._refusal:
            log.warning("add and remove are off: %s", self._refusal)
        try:
            self._read_all()
        except BaseException:
            self.close()
            raise

    def incoming(self) -> Path:
        if self._refusal:
            raise InvalidInputError(f"this server takes no changes: {self._refusal}")
        return self._incoming

    def commit(
        self, drafts: Sequence[Draft], deleted: Collection[str], *, rewrite: bool = False
    ) -> None:
        for draft in drafts:
            origin = draft.header.origin
            self.entries[origin] = _entry(
                Path(draft.path).replace(self._path(origin)), draft.header
            )
            self.damaged.discard(origin)
            self.nameless.discard(locations.digest(origin))
        # Delete removal notes last, or a crash could bring back the text that they hide.
        notes = {name for name in deleted if not self.entries.get(name)}
        self._delete(set(deleted) - notes)
        if notes:
            self._delete(notes)

    def is_behind(self) -> bool:
        return False

    def refresh(self) -> set[str]:
        return set()

    def abandoned(self) -> list[Found]:
        """List nothing, as a folder's leftover uploads are deleted when it is opened."""
        return []

    def collect(self, abandoned: Collection[Found]) -> None:
        """Do nothing, as `abandoned` finds nothing in a folder."""

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    def _delete(self, origins: Iterable[str]) -> None:
        for origin in origins:
            self._path(origin).unlink(missing_ok=True)
            self.entries.pop(origin, None)
            self.damaged.discard(origin)
        _sync(self.folder)

    def _own(self, data_folder: Path, heir: bool) -> None:
        """Create and lock the data folder, and delete the uploads left by earlier runs."""
        for folder in (data_folder, self.folder, self._incoming):
            locations.make_private(folder)
        self._lock = (data_folder / "lock").open("a")
        expiry = time.monotonic() + (_DYING_SECONDS if heir else 0)
        while time.monotonic() < expiry:
            with suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.1)
        fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for abandoned in self._incoming.iterdir():
            with suppress(FileNotFoundError):
                if not heir or time.time() - abandoned.stat().st_mtime > UPLOAD_SECONDS:
                    abandoned.unlink()
        _sync(data_folder)
        _sync(data_folder.parent)

    def _read_all(self) -> None:
        try:
            for path in [path for path in self.folder.iterdir() if path.suffix == ".jsonl"]:
                self._read(path)
        except (FileNotFoundError, NotADirectoryError):
            pass  # the folder could not be made, so nothing was ever stored
        except OSError as error:
            where = error.filename or self.folder
            raise StorageError(
                f"cannot read the added documents in {where}: {error.strerror}"
            ) from error

    def _read(self, path: Path) -> None:
        header = added_format.read_header(path)
        if not header or self._path(header.origin) != path:
            self.nameless.add(path.stem)
            self.recognize(set(added_format.possible_origins(path)))
            return
        if not added_format.is_whole(path, header):
            if not header.removed:  # a removal note needs only its header
                self.damaged.add(header.origin)
        elif header.format < added_format.FORMAT and self._migrating and not self._refusal:
            # If the disk is full, the old file is used, and the next start tries again.
            with suppress(OSError):
                header = self._migrate(path, header)
        self.entries[header.origin] = _entry(path, header)

    def _migrate(self, path: Path, old: added_format.Header) -> added_format.Header:
        """Rewrite a stored file in the current format, and return its new header.

        Both formats can be read, so a crash at any point leaves a store that opens.
        """
        draft = self._incoming / path.name
        try:
            items = added_format.read_stored(path, old.origin)
            header = added_format.write_stored(draft, old.origin, items, removed=old.removed)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return header

    def _path(self, origin: str) -> Path:
        # The name is hashed, so that a client can never choose a path.
        return self.folder / f"{locations.digest(origin)}.jsonl"


def _entry(path: Path, header: added_format.Header) -> InputFile | None:
    return entry_of(path, header, path.stat().st_size)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
