"""Keeps an index's packs in a bucket, which has no locks.

A process deletes the packs that it no longer needs, even if others use them. The others go on
answering, since their shards hold copies, and they rebuild the packs that they find missing.
"""

import json
import secrets
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import Any

from fuzzy_coordinator.corpus.earlier_readings import Donor
from fuzzy_coordinator.corpus.garbage import Garbage
from fuzzy_coordinator.corpus.held_packs import Pack
from fuzzy_coordinator.corpus.other_indexes import OtherIndexes
from fuzzy_coordinator.corpus.pack_store import Opened, PackStore, try_to_open
from fuzzy_core.analysis.analyzers import UNICODE_VERSION
from fuzzy_core.results import Notice
from fuzzy_documents.bucket import Address, BucketError, in_parallel
from fuzzy_documents.input_files import InputFile
from fuzzy_engine.protocol.pack_plan import EarlierReading
from fuzzy_engine.storage import saved_indexes, transfers


class PackBucket(PackStore[Address]):
    def __init__(self, root: Address, about: dict[str, Any]) -> None:
        self._about = about | {"unicode": UNICODE_VERSION}
        # All Unicode versions share a folder, so that starting a new one clears the old packs.
        self.folder = saved_indexes.index_folder(root, about)
        self._others = OtherIndexes(
            root,
            self._about,
            list_notes=partial(_list_notes, root),
            list_packs=_list_packs,
            check_at_start=False,  # listing a bucket is slow, so it waits until a file changes
        )
        self._builder_id = secrets.token_hex(4)  # in the name of each pack that this process builds
        self._listed = self._described = False
        self._garbage = Garbage(self.folder)

    def may_have_packs(self, *, holding: bool) -> bool:
        return not self._listed

    def changing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def open_new(self, held: Collection[Address]) -> Opened[Address]:
        """Open the packs that are there at the first call. Later ones belong to other writers."""
        paths = [] if self._listed else list(_list_packs(self.folder))
        found = in_parallel(partial(try_to_open, self.open), paths)
        self._listed = True
        return dict(zip(paths, found, strict=True))

    def open(self, path: Address) -> Pack:
        return Pack(path, transfers.open_for_seeking(path))

    def donors(self, held: Collection[Pack], *, elsewhere: bool) -> list[Donor]:
        """List no packs, as readings are reused only from a cache on disk."""
        return []

    def note_reused(self, readings: Collection[EarlierReading]) -> None:
        """Do nothing, as there were no donors."""

    def new_path(self, number: int) -> Address:
        token = self._builder_id + secrets.token_hex(6)
        return self.folder / saved_indexes.pack_name(number, token)

    def prepare_to_build(self) -> None:
        if not self._described:
            (self.folder / saved_indexes.ABOUT).write_bytes(json.dumps(self._about).encode())
            self._described = True

    def move_to_temporary(self, error: OSError) -> bool:
        return False

    def delete(self, path: Address, *, even_if_held: bool = False) -> None:
        self._garbage.add([path])

    def note_changed(self, origins: Iterable[str]) -> None:
        self._others.note(origins)

    def clean_up(self, files: Mapping[str, InputFile]) -> None:
        with suppress(BucketError):  # the next clean-up looks for them again
            self._garbage.add(self._others.outdated(self.folder, files))
        self._garbage.delete()

    def audit(self, held: Collection[Address]) -> set[Address]:
        present = _list_packs(self.folder)
        # A pack of ours that we do not hold was written by a job that had been cancelled.
        self._garbage.add(p for p in present.difference(held) if self._builder_id in p.name)
        return set(held) - present

    def notices(self) -> list[Notice]:
        return self._garbage.notices

    def close(self) -> None:
        """Do nothing, as a bucket's index has no temporary files."""


def _list_notes(root: Address) -> list[Address]:
    return [each.address for each in root.list() if each.address.name == saved_indexes.ABOUT]


def _list_packs(folder: Address) -> set[Address]:
    return {each.address for each in folder.list() if saved_indexes.is_pack(each.address.name)}
