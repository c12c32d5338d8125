"""A folder of packs that mirrors a set of files.

Nothing records which packs are current: a file's documents are those of the newest pack that read
it with the stamp that it has now. So a crash at any moment leaves an index that opens, and any
number of processes can share one. Each holds a shared lock on the packs that it uses, and only a
pack that nobody holds is deleted.
"""

import fcntl
import logging
import os
import secrets
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fuzzy_engine.protocol.interface import Shards
from fuzzy_engine.protocol.jobs import BuildPack, CarriedPack, InputFile
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.sources.corpus import reading_options
from fuzzy_engine.sources.readers.errors import is_readable_now
from fuzzy_engine.storage import packs, saved_indexes
from fuzzy_protos.errors import StorageError
from fuzzy_protos.progress import ProgressReport, no_progress
from fuzzy_protos.results import Notice, Skipped
from fuzzy_server.corpus import planning

log = logging.getLogger(__name__)

# Opening and decoding a file takes about as long as indexing this many bytes.
_BYTES_PER_FILE = 5_000
_MOST_SMALL_PACKS = 6


class Pack:
    """A saved pack, which no process deletes while this holds it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("rb")
        try:
            fcntl.flock(self._file, fcntl.LOCK_SH)
            self.contents = packs.read_contents(self._file)
        except BaseException:
            self._file.close()
            raise
        self.places = [SegmentPlace(str(path), *entry) for entry in self.contents.segments]

    def release(self) -> None:
        self._file.close()


class LivePack(NamedTuple):
    pack: Pack
    stale: frozenset[str]  # origins that have changed or gone since

    def skipped(self) -> Iterator[Skipped]:
        for origin, entries in self.pack.contents.skipped.items():
            if origin not in self.stale:
                yield from map(Skipped._make, entries)

    def notices(self) -> Iterator[Notice]:
        notices = self.pack.contents.notices
        return (Notice(*notices[origin]) for origin in notices.keys() - self.stale)

    def size(self) -> int:
        """About how many characters are current."""
        contents = self.pack.contents
        return (
            contents.characters * (len(contents.stamps) - len(self.stale)) // len(contents.stamps)
        )


class PackFolder:
    def __init__(self, root: Path, about: dict[str, Any], shards: Shards) -> None:
        self.live: list[LivePack] = []
        self._folder = saved_indexes.index_folder(root, about)
        self._about = about
        self._shards = shards
        self._files: Mapping[str, InputFile] | None = None
        self._held: dict[Path, Pack] = {}
        self._temporary: tempfile.TemporaryDirectory[str] | None = None

    def refresh(self, files: Mapping[str, InputFile], progress: ProgressReport) -> None:
        """Bring `live` up to date with `files`, reading only those that no pack has."""
        if files == self._files or not (files or self._held or self._folder_exists()):
            return
        try:
            self._refresh(files, progress)
        except OSError as error:
            if self.live or self._temporary or not self._shards.shared_disk:
                raise
            log.warning("cannot save the index (%s), so it is built each time", error.strerror)
            self._temporary = tempfile.TemporaryDirectory(prefix="fuzzygrid-")
            self._folder = Path(self._temporary.name)
            self._refresh(files, progress)

    def merge(self, progress: ProgressReport = no_progress) -> bool:
        """Rewrite some packs that are small or hold stale text. Returns whether there were any."""
        target = planning.pack_size(sum(each.size() for each in self.live), self._parallelism())
        small = [each for each in self.live if each.size() < target // 4]
        chosen = [each for each in self.live if each.stale]
        if len(small) >= _MOST_SMALL_PACKS:
            chosen += [each for each in small if not each.stale]
        groups = planning.split(chosen, LivePack.size, target)
        groups = [group for group in groups if len(group) > 1 or group[0].stale]
        if not groups or self._files is None:
            return False
        with saved_indexes.exclusive(self._folder, self._about):
            jobs = [
                BuildPack(
                    self._new_path(),
                    self._about["analyzer"],
                    sum(each.size() for each in group),
                    reused=tuple(CarriedPack(str(pack.path), stale) for pack, stale in group),
                )
                for group in groups[: self._shards.workers]
            ]
            try:
                self._build(jobs, "Merging", progress)
            except packs.DamagedPackError:
                log.warning("the saved index is damaged; rebuilding it")
                self.discard({each.path for job in jobs for each in job.reused})
                return True
            self.live, _ = self._claim(self._files)
        return True

    def discard(self, paths: Collection[str]) -> None:
        """Delete packs that proved damaged, whoever holds them."""
        for path in map(Path, paths):
            if path in self._held:
                path.unlink(missing_ok=True)
                self._held.pop(path).release()
                self._files = None

    def sweep(self, in_use: Collection[Pack]) -> None:
        """Let go of the packs that are neither live nor `in_use`, and delete those that we can."""
        kept = {*in_use, *(live.pack for live in self.live)}
        for pack in [pack for pack in self._held.values() if pack not in kept]:
            self._held.pop(pack.path).release()
            packs.delete_unless_held(pack.path)

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].release()
        if self._temporary:
            self._temporary.cleanup()

    def _folder_exists(self) -> bool:
        return os.access(self._folder, os.W_OK)

    def _parallelism(self) -> int:
        return max(self._shards.count, self._shards.workers)

    def _refresh(self, files: Mapping[str, InputFile], progress: ProgressReport) -> None:
        progress("Opening the index", 0, None)
        with saved_indexes.exclusive(self._folder, self._about):
            self._discover()
            live, missing = self._claim(files)
            target = planning.pack_size(sum(map(_cost, missing)), self._parallelism())
            jobs = [
                BuildPack(
                    self._new_path(),
                    self._about["analyzer"],
                    sum(map(_cost, group)),
                    tuple(group),
                    reading=reading_options(self._about),
                )
                for group in planning.split(missing, _cost, target)
            ]
            # One large file of records is cut into segments that the shards can share.
            jobs = [
                replace(job, segment_size=target) if job.size > 1.5 * target else job
                for job in jobs
            ]
            jobs.sort(
                key=lambda job: -len(job.files)
            )  # the slowest first, so that all end together
            self._build(jobs, "Indexing", progress)
        self.live, self._files = self._claim(files)[0] if jobs else live, files

    def _discover(self) -> None:
        problems = set()
        for path in set(self._folder.glob("[0-9]*-*.pack")) - self._held.keys():
            try:
                pack = self._held[path] = Pack(path)
            except FileNotFoundError:  # another process has just swept it
                continue
            except packs.DamagedPackError as problem:
                problems.add(str(problem))
                packs.delete_unless_held(path)
                continue
            for origin in pack.contents.retry:
                pack.contents.stamps[origin] = ""
            for origin, skipped in pack.contents.skipped.items():
                if any(is_readable_now(reason) for _, reason in skipped):
                    pack.contents.stamps[origin] = ""
        for description in problems:
            log.warning("the saved index %s; rebuilding it", description)

    def _claim(self, files: Mapping[str, InputFile]) -> tuple[list[LivePack], list[InputFile]]:
        """The packs that hold current files, and the files that none holds."""
        unclaimed = {origin: file.stamp for origin, file in files.items()}
        live = []
        for _, pack in sorted(self._held.items(), key=lambda item: item[0].name, reverse=True):
            stamps = pack.contents.stamps
            current = {origin for origin, stamp in stamps.items() if unclaimed.get(origin) == stamp}
            if current:
                live.append(LivePack(pack, frozenset(stamps.keys() - current)))
            for origin in current:
                del unclaimed[origin]
        return live, [files[origin] for origin in sorted(unclaimed)]

    def _new_path(self) -> str:
        """A name that sorts after every present one, and was never used before."""
        number = max((int(path.name.partition("-")[0]) for path in self._held), default=0) + 1
        return str(self._folder / f"{number:012}-{secrets.token_hex(6)}.pack")

    def _build(self, jobs: Sequence[BuildPack], task: str, progress: ProgressReport) -> None:
        if not jobs:
            return
        progress(task, 0, len(jobs))
        for done, path in enumerate(map(Path, self._shards.run(jobs)), 1):
            try:
                self._held[path] = Pack(path)
            except packs.DamagedPackError as problem:
                raise StorageError(
                    f"an index that was just built {problem}; every node needs the same versions"
                ) from problem
            progress(task, done, len(jobs))


def _cost(file: InputFile) -> int:
    return file.size + _BYTES_PER_FILE
