"""Keeps an index's packs in a folder on disk, which any number of processes can share.

Each process has a shared lock on the packs that it uses, and only an unlocked pack is deleted.
"""

import fcntl
import logging
import os
import secrets
import tempfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from fuzzy_coordinator.corpus.held_packs import Pack
from fuzzy_coordinator.corpus.other_indexes import OtherIndexes
from fuzzy_coordinator.corpus.pack_store import Opened, PackStore, try_to_open
from fuzzy_core.analysis.analyzers import UNICODE_VERSION
from fuzzy_core.results import Notice
from fuzzy_documents.input_files import InputFile
from fuzzy_engine.storage import packs, saved_indexes, transfers

log = logging.getLogger(__name__)


class PackFolder(PackStore[Path]):
    def __init__(self, root: Path, about: dict[str, Any]) -> None:
        self._about = about | {"unicode": UNICODE_VERSION}
        self.folder = saved_indexes.index_folder(root, self._about)
        self._others = OtherIndexes(
            root,
            self._about,
            list_notes=lambda: root.glob(f"*/{saved_indexes.ABOUT}"),
            list_packs=lambda folder: folder.glob("*.pack"),
            check_at_start=True,
        )
        self._outdated_elsewhere: set[Path] = set()  # other indexes' packs that were still in use
        self._temporary: tempfile.TemporaryDirectory[str] | None = None

    def may_have_packs(self, *, holding: bool) -> bool:
        return not holding and os.access(self.folder, os.W_OK)

    def changing(self) -> AbstractContextManager[None]:
        return saved_indexes.exclusive(self.folder, self._about)

    def open_new(self, held: Collection[Path]) -> Opened[Path]:
        paths = (each for each in self.folder.iterdir() if saved_indexes.is_pack(each.name))
        return {path: try_to_open(self.open, path) for path in paths if path not in held}

    def open(self, path: Path) -> Pack:
        file = path.open("rb")
        try:
            fcntl.flock(file, fcntl.LOCK_SH)
        except BaseException:
            file.close()
            raise
        return Pack(path, file)

    def new_path(self, number: int) -> Path:
        return self.folder / saved_indexes.pack_name(number, secrets.token_hex(6))

    def prepare_to_build(self) -> None:
        """Do nothing, as `changing` has already created the folder."""

    def move_to_temporary(self, error: OSError) -> bool:
        if self._temporary:
            return False
        where, cause = error.filename or self.folder, error.strerror
        log.warning("cannot save the index in %s (%s), so it is built each time", where, cause)
        self._temporary = transfers.temporary_folder()
        self.folder = Path(self._temporary.name)
        return True

    def delete(self, path: Path, *, even_if_held: bool = False) -> None:
        if even_if_held:
            path.unlink(missing_ok=True)
        else:
            packs.delete_unless_held(path)

    def note_changed(self, origins: Iterable[str]) -> None:
        self._others.note(origins)

    def clean_up(self, files: Mapping[str, InputFile]) -> None:
        self._outdated_elsewhere.update(self._others.outdated(self.folder, files))
        for path in list(self._outdated_elsewhere):
            with suppress(OSError):
                if packs.delete_unless_held(path):
                    self._outdated_elsewhere.remove(path)

    def audit(self, held: Collection[Path]) -> set[Path]:
        """Report no pack as lost, since the locks stop other processes from deleting them."""
        return set()

    def notices(self) -> list[Notice]:
        return []

    def close(self) -> None:
        if self._temporary:
            self._temporary.cleanup()
