"""Chooses between a folder and a bucket. The rest of the corpus code uses only the interfaces.

`Store` keeps added documents, `PackStore` keeps an index, and `Staging` takes in new files.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from fuzzy_coordinator.corpus.added import AddedDocuments
from fuzzy_coordinator.corpus.added_bucket import BucketDocuments
from fuzzy_coordinator.corpus.pack_bucket import PackBucket
from fuzzy_coordinator.corpus.pack_folder import PackFolder
from fuzzy_coordinator.corpus.pack_store import PackStore
from fuzzy_coordinator.corpus.staging import BucketStaging, FolderStaging, Staging
from fuzzy_coordinator.corpus.store import Store
from fuzzy_core.errors import DeadlineError, StorageError
from fuzzy_documents.bucket import Address, Location
from fuzzy_documents.corpus import Corpus
from fuzzy_engine.storage import locations


class Storage(Protocol):
    """One folder, on disk or in a bucket, and the ways of keeping things in it."""

    def open_documents(self, *, shareable: bool, heir: bool) -> Store:
        """Open the added documents in this data folder for writing. See `AddedDocuments`."""

    def read_documents(self) -> Store:
        """Open the added documents in this data folder without creating or migrating any."""

    def open_packs(self, about: dict[str, Any]) -> PackStore[Any]:
        """Open the store, within this cache folder, of the index that `about` describes."""

    def staging(self) -> Staging:
        """Start writing new files into this folder."""

    def local_folder(self) -> Path:
        """Give the folder on this machine that is written to when this one is used."""


def storage_at(location: Location) -> Storage:
    """Give the storage for a folder on disk or in a bucket."""
    return _Bucket(location) if isinstance(location, Address) else _Folder(location)


def open_store(corpus: Corpus, *, heir: bool = False) -> Store:
    """Open the store of a corpus's added documents.

    An `heir` takes over from an earlier controller, whose front ends may still be uploading.
    """
    storage = storage_at(locations.data_folder(corpus))
    return storage.open_documents(shareable=not (heir or corpus.data_dir), heir=heir)


@contextmanager
def storage_errors(place: Location) -> Iterator[None]:
    """Turn an `OSError` in the block into a `StorageError` that names the file.

    If the error names no file, as when a disk is full, the message names the disk used for `place`.
    """
    try:
        yield
    except DeadlineError:  # which is an OSError too
        raise
    except OSError as error:
        where = error.filename or storage_at(place).local_folder()
        raise StorageError(f"cannot use {where}: {error.strerror}") from error


@dataclass(frozen=True)
class _Folder(Storage):
    path: Path

    def open_documents(self, *, shareable: bool, heir: bool) -> Store:
        return AddedDocuments(self.path, shareable=shareable, heir=heir)

    def read_documents(self) -> Store:
        return AddedDocuments(self.path, shareable=False, migrate=False)

    def open_packs(self, about: dict[str, Any]) -> PackStore[Path]:
        return PackFolder(self.path, about)

    def staging(self) -> Staging:
        return FolderStaging(self.path)

    def local_folder(self) -> Path:
        return self.path


@dataclass(frozen=True)
class _Bucket(Storage):
    address: Address

    def open_documents(self, *, shareable: bool, heir: bool) -> Store:
        return BucketDocuments(self.address)

    def read_documents(self) -> Store:
        return BucketDocuments(self.address, create=False)

    def open_packs(self, about: dict[str, Any]) -> PackStore[Address]:
        return PackBucket(self.address, about)

    def staging(self) -> Staging:
        return BucketStaging(self.address)

    def local_folder(self) -> Path:
        return Path(tempfile.gettempdir())
