"""The interface through which an index keeps its packs, in a folder or in a bucket."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from fuzzy_coordinator.corpus.earlier_readings import Donor
from fuzzy_coordinator.corpus.held_packs import Pack
from fuzzy_core.results import Notice
from fuzzy_documents.bucket import Location
from fuzzy_documents.input_files import InputFile
from fuzzy_engine.protocol.pack_plan import EarlierReading
from fuzzy_engine.storage.packs import DamagedPackError

L = TypeVar("L", bound=Location)

# What came of opening each pack. None means that another process has just deleted it.
Opened = dict[L, Pack | DamagedPackError | None]


class PackStore(Protocol[L]):
    """Lists, opens and deletes the pack files of one index."""

    folder: L

    def may_have_packs(self, *, holding: bool) -> bool:
        """Whether to look for saved packs although no file has changed.

        `holding` says whether the index already has some packs open.
        """

    def changing(self) -> AbstractContextManager[None]:
        """Give the context inside which the index looks for packs and builds them."""

    def open_new(self, held: Collection[L]) -> Opened[L]:
        """Open the saved packs that this process may use, other than those already `held`."""

    def open(self, path: L) -> Pack:
        """Open the pack at `path`. Raises `DamagedPackError` if it cannot be used."""

    def donors(self, held: Collection[Pack], *, elsewhere: bool) -> list[Donor]:
        """List the packs to take readings from: `held`, and other indexes' if `elsewhere`."""

    def note_reused(self, readings: Collection[EarlierReading]) -> None:
        """Record that this index now has these readings, so a renamed folder's old one can go."""

    def new_path(self, number: int) -> L:
        """Give a path that was never used before, for a pack that sorts by `number`."""

    def prepare_to_build(self) -> None:
        """Make the index's folder ready for workers to write packs into."""

    def move_to_temporary(self, error: OSError) -> bool:
        """Keep new packs in a temporary folder after `error`. Returns False if it cannot."""

    def delete(self, path: L, *, even_if_held: bool = False) -> None:
        """Delete a pack, now or at the next `clean_up`. A folder spares one that is in use."""

    def note_changed(self, origins: Iterable[str]) -> None:
        """Record that these files have changed or gone, so that `clean_up` erases their text."""

    def clean_up(self, files: Mapping[str, InputFile]) -> None:
        """Finish pending deletions, and delete other indexes' packs that `files` has outdated."""

    def audit(self, held: Collection[L]) -> set[L]:
        """Return the `held` packs that have vanished, and mark leftover ones for deletion."""

    def notices(self) -> list[Notice]:
        """Give what `status` should say about this store."""

    def close(self) -> None:
        """Delete any temporary files."""


def try_to_open(open_pack: Callable[[L], Pack], path: L) -> Pack | DamagedPackError | None:
    """Open a pack, giving the error if it is damaged and None if it has just been deleted."""
    try:
        return open_pack(path)
    except FileNotFoundError:
        return None
    except DamagedPackError as problem:
        return problem
