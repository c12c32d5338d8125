"""Packs in a bucket, which has no locks.

A process deletes the packs that it no longer needs, whoever else uses them. That costs the others
no answer, since their shards hold copies, and they build again what they find missing.
"""

import json
import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from fuzzy_coordinator.corpus.garbage import Garbage
from fuzzy_coordinator.corpus.held_packs import Pack
from fuzzy_coordinator.corpus.pack_folder import PackFolder, try_to_hold
from fuzzy_core.progress import ProgressReport
from fuzzy_core.results import Notice
from fuzzy_documents.bucket import Address, BucketError, Location, in_parallel
from fuzzy_engine.protocol.interface import Shards
from fuzzy_engine.protocol.jobs import BuildPack
from fuzzy_engine.storage import packs, saved_indexes


class PackBucket(PackFolder):
    folder: Address

    def __init__(self, root: Address, about: dict[str, Any], shards: Shards) -> None:
        super().__init__(root, about, shards)
        # One index for all Unicode tables, so that a new version's start clears the old one's.
        self.folder = saved_indexes.index_folder(root, about)
        self._mark = secrets.token_hex(4)  # of the packs that this process had built
        self._listed = self._described = False
        self._garbage = Garbage(self.folder)

    def notices(self) -> list[Notice]:
        return self._garbage.notices

    def audit(self) -> bool:
        """Forget packs that have gone, and delete those of cancelled jobs. True if any had gone."""
        present = self._list()
        self._garbage.add(each for each in present - self._held.keys() if self._mark in each.name)
        gone = [str(each.pack.path) for each in self.live if each.pack.path not in present]
        self.discard(gone)
        self._finish_sweep()
        return bool(gone)

    def _list(self) -> set[Address]:
        found = (each.address for each in self.folder.list())
        return {each for each in found if saved_indexes.is_pack(each.name)}

    def _is_unopened(self) -> bool:
        return not self._listed

    def _can_be_temporary(self) -> bool:
        return False

    def _changing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _hold_unknown(self) -> dict[Location, Pack | packs.DamagedPackError | None]:
        """Only at the start: later ones are another writer's, which may not be done with them."""
        paths = [] if self._listed else list(self._list())
        found = in_parallel(try_to_hold, paths)
        self._listed = True
        return dict(zip(paths, found, strict=True))

    def _token(self) -> str:
        return self._mark + super()._token()

    def _build(self, jobs: Sequence[BuildPack], task: str, progress: ProgressReport) -> None:
        if jobs and not self._described:
            (self.folder / saved_indexes.ABOUT).write_bytes(json.dumps(self._about).encode())
            self._described = True
        super()._build(jobs, task, progress)

    def _delete(self, path: Location, *, even_if_held: bool = False) -> None:
        assert isinstance(path, Address)
        self._garbage.add([path])

    def _finish_sweep(self) -> None:
        with suppress(BucketError):  # they are looked for again next time
            found = self._others.outdated(self.folder, self._files)
            self._garbage.add(path for path in found if isinstance(path, Address))
        self._garbage.delete()
