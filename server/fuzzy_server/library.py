"""Keeps the shards in step with the corpus, and hands out consistent snapshots of it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fuzzy_engine.machine import allow_open_files
from fuzzy_engine.requests import SegmentPlace, SegmentView
from fuzzy_engine.shards import Shards
from fuzzy_protos.corpus import Corpus
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import StorageError, UnavailableError
from fuzzy_protos.results import Skipped
from fuzzy_protos.terminal import ProgressReport
from fuzzy_server import locations, planning
from fuzzy_server.index import Index
from fuzzy_server.listing import Listing, list_files

log = logging.getLogger(__name__)

# How long a call waits for a server that is still starting.
_PATIENCE_SECONDS = 30.0


@dataclass(frozen=True, eq=False)
class Manifest:
    """One generation of the corpus."""

    views: dict[int, tuple[SegmentView, ...]]  # by shard, for the shards that hold anything
    skipped: list[Skipped]


class Library:
    def __init__(self, corpus: Corpus, shards: Shards) -> None:
        self._corpus = corpus
        self._shards = shards
        self._index: Index | None = None
        self._manifest = Manifest({}, [])
        self.opened = threading.Event()

    def open(self, progress: ProgressReport) -> None:
        allow_open_files()
        if self._corpus.path:
            listing = list_files(self._corpus.path, [locations.cache_root(self._corpus.data_dir)])
            folder = locations.index_folder(self._corpus)
            locations.make_private(folder)
            self._index = Index(folder, self._corpus.analyzer, self._shards)
            self._load(self._index, listing, progress)
        else:
            self._shards.hold([frozenset()] * self._shards.count)
        self.opened.set()

    def _load(self, index: Index, listing: Listing, progress: ProgressReport) -> None:
        for _attempt in range(2):
            index.refresh(listing.files, progress)
            hidden = {place: stale for pack, stale in index.live for place in pack.places}
            assignment = planning.assign(hidden, {}, self._shards.count)
            held: list[list[SegmentPlace]] = [[] for _ in range(self._shards.count)]
            for place, shard in assignment.items():
                held[shard].append(place)
            progress("Loading", 0, None)
            damaged = self._shards.hold(list(map(frozenset, held)))
            if not damaged:
                break
            log.warning("the saved index is damaged; rebuilding it")
            index.discard({place.path for place in damaged})
        else:
            raise StorageError("the index is damaged as soon as it is written; check the disk")
        skipped = listing.skipped + [
            Skipped(*entry)
            for pack, stale in index.live
            for origin, entries in pack.contents.skipped.items()
            if origin not in stale
            for entry in entries
        ]
        views = {
            shard: tuple(SegmentView(place, hidden[place]) for place in places)
            for shard, places in enumerate(held)
            if places
        }
        self._manifest = Manifest(views, sorted(skipped))
        index.sweep(())

    @contextmanager
    def pin(self, deadline: Deadline) -> Iterator[Manifest]:
        remaining = deadline.remaining()
        if not self.opened.wait(min(_PATIENCE_SECONDS, remaining or _PATIENCE_SECONDS)):
            raise UnavailableError("the server is still loading its corpus")
        yield self._manifest

    def close(self) -> None:
        if self._index:
            self._index.close()
