"""Keeps removed text out of the indexes that other installations made of the same files."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fuzzy_engine.protocol.jobs import InputFile
from fuzzy_engine.storage import packs, saved_indexes


class OtherIndexes:
    """Their owners may never run again, so a pack of theirs lasts only while all of it is true."""

    def __init__(self, root: Path, about: dict[str, Any], files: Mapping[str, InputFile]) -> None:
        self._current: dict[Path, packs.Contents] = {}
        self._outdated: set[Path] = set()
        for path in saved_indexes.packs_of_other_versions(root, about):
            try:
                with path.open("rb") as file:
                    contents = packs.read_contents(file, any_unicode=True)
            except (OSError, packs.DamagedPackError):
                self._outdated.add(path)
            else:
                self._current[path] = contents
                self._check(path, {origin: files.get(origin) for origin in contents.stamps})

    def note(self, changes: Mapping[str, InputFile | None]) -> None:
        for path in list(self._current):
            self._check(path, changes)

    def sweep(self) -> None:
        """A pack that is in use is tried again next time."""
        for path in list(self._outdated):
            with suppress(OSError):
                if packs.delete_unless_held(path):
                    self._outdated.remove(path)

    def _check(self, path: Path, files: Mapping[str, InputFile | None]) -> None:
        contents = self._current[path]
        for origin in contents.stamps.keys() & files.keys():
            file = files[origin]
            if not file or file.stamp != contents.stamps[origin] or contents.unwanted(file):
                del self._current[path]
                self._outdated.add(path)
                return
