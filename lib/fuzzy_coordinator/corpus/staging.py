"""Gets new files into the `incoming` folder of a store, on disk or in a bucket."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from fuzzy_documents.bucket import Address, BucketError, delete_all, in_parallel
from fuzzy_engine.storage import transfers


class Staging(Protocol):
    """Writes files into one folder, given their names."""

    def path_to_write(self, name: str) -> Path:
        """Give the local path at which to write a file so that it is in the folder after `send`."""

    def withhold_removal(self, name: str) -> bool:
        """Cancel the sending of a removal note, if the store needs no file for one.

        Returns whether it was cancelled.
        """

    def send(self) -> None:
        """Put the files that have been written into the folder."""

    def discard(self, names: Iterable[str], error: BaseException | None) -> None:
        """Delete these files and all local copies. `error` is what ended the work, if anything."""


class FolderStaging(Staging):
    """Writes each file directly in its place."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path_to_write(self, name: str) -> Path:
        return self._folder / name

    def withhold_removal(self, name: str) -> bool:
        return False

    def send(self) -> None:
        """Do nothing, as the files are already in the folder."""

    def discard(self, names: Iterable[str], error: BaseException | None) -> None:
        for name in names:
            (self._folder / name).unlink(missing_ok=True)


class BucketStaging(Staging):
    """Writes each file in a temporary folder, and uploads it from there."""

    def __init__(self, folder: Address) -> None:
        self._folder = folder
        self._local: tempfile.TemporaryDirectory[str] = transfers.temporary_folder()
        self._unsent: dict[str, Path] = {}

    def path_to_write(self, name: str) -> Path:
        return self._unsent.setdefault(name, Path(self._local.name, name))

    def withhold_removal(self, name: str) -> bool:
        del self._unsent[name]  # the manifest alone records a removal
        return True

    def send(self) -> None:
        in_parallel(lambda name: (self._folder / name).upload(self._unsent[name]), [*self._unsent])
        while self._unsent:
            self._unsent.popitem()[1].unlink()

    def discard(self, names: Iterable[str], error: BaseException | None) -> None:
        self._local.cleanup()
        # Trying an unreachable bucket would only delay the error. The store deletes these later.
        if not isinstance(error, BucketError):
            with suppress(BucketError):
                delete_all(self._folder / name for name in names)
