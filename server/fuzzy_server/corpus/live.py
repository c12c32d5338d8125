"""Keeps the indexes and the shards in step with the served folder and the added documents."""

import logging
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

from fuzzy_engine.analysis.analyzers import ANALYZERS
from fuzzy_engine.machine import allow_open_files
from fuzzy_engine.protocol.interface import Shards
from fuzzy_engine.protocol.jobs import Draft, InputFile
from fuzzy_engine.protocol.messages import SegmentPlace, SegmentView
from fuzzy_engine.sources.corpus import Corpus
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.listing import Listing, list_files
from fuzzy_engine.storage import locations
from fuzzy_engine.storage.saved_indexes import clear_index, saved_indexes
from fuzzy_formats.terminal import counted
from fuzzy_protos.errors import InvalidInputError, StorageError
from fuzzy_protos.progress import ProgressReport, no_progress
from fuzzy_protos.results import Skipped
from fuzzy_server.corpus import planning
from fuzzy_server.corpus.added import AddedDocuments, Entries
from fuzzy_server.corpus.generations import Generation, Generations
from fuzzy_server.corpus.pack_folder import PackFolder

log = logging.getLogger(__name__)

_NOTICES_LOGGED = 5


class LiveCorpus:
    """Changes take turns, under `writing`. Queries never wait for them."""

    def __init__(self, corpus: Corpus, shards: Shards, store: AddedDocuments | None = None) -> None:
        self.generations = Generations()
        self.listing = Listing()
        self._corpus = corpus
        self._shards = shards
        self._store = store
        self._lock = threading.RLock()
        self._assignment: dict[SegmentPlace, int] = {}
        self._generations_held = 0
        root = locations.cache_root(corpus.data_dir)
        # The folder's index is shared with other processes; that of added documents is not.
        self._folder_index = PackFolder(root, corpus.describe(), shards)
        added = Corpus(store.folder if store else None, corpus.analyzer)
        self._added_index = PackFolder(root, added.describe(), shards)
        self._indexes = self._folder_index, self._added_index

    @property
    def store(self) -> AddedDocuments:
        if not self._store:
            raise InvalidInputError(
                "only a server takes changes; a local search follows its folder"
            )
        return self._store

    @property
    def takes_changes(self) -> bool:
        return self._store is not None

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._lock, storage_errors():
            yield

    def open(self, progress: ProgressReport) -> None:
        allow_open_files()
        with self.writing():
            self.listing = self._list()
            self._clear_other_added_indexes()
            self._index(self._entries(), progress)
            # A server merges in the background instead.
            with suppress(OSError):  # with no room to merge, the packs serve as they are
                while not self._store and self._folder_index.merge(progress):
                    pass
            self._publish(progress)
        generation = self.generations.in_use()[-1]
        command = "`fuzzy-client status`" if self._store else "`fuzzy-client status --dir DIR`"
        if count := len(generation.skipped):
            left_out = counted(count, "file or record", "files or records")
            log.warning("left out %s; %s says which and why", left_out, command)
        for notice in generation.notices[:_NOTICES_LOGGED]:
            log.warning("%s %s", *notice)
        if more := generation.notices[_NOTICES_LOGGED:]:
            log.warning("%s has %s", command, counted(len(more), "more notice"))

    def open_in_memory(self, documents: Sequence[Document]) -> None:
        from fuzzy_engine.segment.builder import build_in_memory

        def size(document: Document) -> int:
            return len(document.text) + 400  # which keeps a segment's documents under its limit

        target = planning.pack_size(sum(map(size, documents)), self._shards.count)
        build = partial(build_in_memory, analyzer=ANALYZERS[self._corpus.analyzer])
        with ThreadPoolExecutor(self._shards.count) as pool:
            places = list(pool.map(build, planning.split(documents, size, target)))
        generation = Generation(self._place(dict.fromkeys(places, frozenset())))
        self._hold([generation])
        self.generations.publish(generation)

    def rescan(self) -> None:
        """Take in what has changed in the served folder."""
        listing = self._list()
        with self.writing():
            if listing != self.listing:
                previous, self.listing = self.listing, listing
                try:
                    self._publish()
                except BaseException:
                    self.listing = previous  # so that the next scan tries again
                    raise

    def change(self, drafts: Sequence[Draft], deleted: Collection[str]) -> None:
        """Store and publish a change. It is indexed first, so that a full disk changes nothing."""
        with self.writing():
            try:
                self._index(self.store.preview(drafts, deleted))
                self.store.commit(drafts, deleted)
            finally:
                self._publish()

    def tidy(self) -> None:
        """One step of upkeep: merge, repair, and let go of what no call reads any more."""
        with self.writing():
            unready = any(
                replica.state == "loading"
                for shard in self._shards.status()
                for replica in shard.replicas
            )
            if any(index.merge() for index in self._indexes) or unready:
                self._publish()
            if len(self.generations.in_use()) != self._generations_held:
                self._release()

    def close(self) -> None:
        for index in self._indexes:
            index.close()

    def _list(self) -> Listing:
        if not self._corpus.path:
            return Listing()
        return list_files(self._corpus, locations.own_folders(self._corpus))

    def _clear_other_added_indexes(self) -> None:
        """One made with another analyzer would keep the text of documents removed from now on."""
        with suppress(OSError):
            for index in saved_indexes(self._corpus.data_dir) if self._store else ():
                if (
                    index.path == str(self.store.folder.resolve())
                    and index.analyzer != self._corpus.analyzer
                ):
                    clear_index(index)

    def _entries(self) -> Entries:
        return self._store.entries if self._store else {}

    def _index(self, entries: Entries, progress: ProgressReport = no_progress) -> None:
        """An added or removed source takes the place of the folder's."""
        served = {name: file for name, file in self.listing.files.items() if name not in entries}
        added = {name: file for name, file in entries.items() if file}
        for index, files in zip(self._indexes, (served, added), strict=True):
            index.refresh(_override_records(files, served.keys() | entries.keys()), progress)

    def _publish(self, progress: ProgressReport = no_progress) -> None:
        for _attempt in range(2):
            self._index(self._entries(), progress)
            generation = self._describe()
            progress("Loading", 0, None)
            if not (damaged := self._hold([*self.generations.in_use(), generation])):
                self.generations.publish(generation)
                self._release()
                return
            log.warning("the saved index is damaged; rebuilding it")
            for index in self._indexes:
                index.discard({place.path for place in damaged})
        raise StorageError("the index is damaged as soon as it is written; check the disk")

    def _describe(self) -> Generation:
        live = [each for index in self._indexes for each in index.live]
        views = self._place({place: origins for pack, origins in live for place in pack.places})
        skipped = self.listing.skipped + (self._store.damaged if self._store else [])
        skipped += [entry for each in live for entry in each.skipped()]
        skipped += [
            Skipped(
                name,
                "replaced by an added document" if file else "removed; `remove --undo` restores it",
            )
            for name, file in self._entries().items()
            if name in self.listing.files
        ]
        notices = sorted(notice for each in live for notice in each.notices())
        return Generation(views, sorted(skipped), [pack for pack, _ in live], notices)

    def _place(
        self, stale: dict[SegmentPlace, frozenset[str]]
    ) -> dict[int, tuple[SegmentView, ...]]:
        assignment = planning.assign(stale, self._assignment, self._shards.count)
        self._assignment |= assignment
        views = defaultdict(list)
        for place, shard in assignment.items():
            views[shard].append(SegmentView(place, stale[place]))
        return {shard: tuple(own) for shard, own in views.items()}

    def _hold(self, generations: Sequence[Generation]) -> list[SegmentPlace]:
        held: list[set[SegmentPlace]] = [set() for _ in range(self._shards.count)]
        for generation in generations:
            for shard, views in generation.views.items():
                held[shard].update(view.place for view in views)
        current = {place for pack in generations[-1].packs for place in pack.places}
        return [
            place for place in self._shards.hold(list(map(frozenset, held))) if place in current
        ]

    def _release(self) -> None:
        generations = self.generations.in_use()
        packs = {pack for generation in generations for pack in generation.packs}
        places = {place for pack in packs for place in pack.places}
        if not places.issuperset(self._assignment):
            self._assignment = {
                key: each for key, each in self._assignment.items() if key in places
            }
            self._hold(generations)
        self._generations_held = len(generations)
        for index in self._indexes:
            index.sweep(packs)


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write to the disk: {error.strerror}") from error


def record_origins(source: str) -> list[str]:
    """The origins of which `source` could name a record."""
    return [source[:at] for at, character in enumerate(source) if character == "#"]


def _override_records(files: dict[str, InputFile], names: Collection[str]) -> dict[str, InputFile]:
    """Have a record give way to anything of the same name, so that no two share a source."""
    files = files.copy()
    for name in sorted(name for name in names if "#" in name):
        for file in filter(None, map(files.get, record_origins(name))):
            stamp = locations.digest([file.stamp, name])
            files[file.origin] = file._replace(stamp=stamp, overridden=(*file.overridden, name))
    return files
