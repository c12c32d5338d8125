"""A folder of packs that mirrors a set of files.

Nothing records which packs are current: a file's documents are those of the newest pack that read
it with the stamp that it has now. So a crash at any moment leaves an index that opens, and any
number of processes can share one. Each holds a shared lock on the packs that it uses, and only a
pack that nobody holds is deleted.
"""

import contextlib
import fcntl
import logging
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fuzzy_engine import packs
from fuzzy_engine.jobs import BuildPack, InputFile
from fuzzy_engine.requests import SegmentPlace
from fuzzy_engine.shards import Shards
from fuzzy_protos.terminal import ProgressReport
from fuzzy_server import planning

log = logging.getLogger(__name__)

# Opening a file takes about as long as indexing this many bytes.
_BYTES_PER_FILE = 1_000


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


class Index:
    def __init__(self, folder: Path, analyzer: str, shards: Shards) -> None:
        self.folder = folder
        self.live: list[LivePack] = []
        self._analyzer = analyzer
        self._shards = shards
        self._held: dict[Path, Pack] = {}

    def refresh(self, files: Mapping[str, InputFile], progress: ProgressReport) -> None:
        """Bring `live` up to date with `files`, reading only those that no pack has."""
        with self._exclusive(progress):
            self._discover()
            _, missing = self._claim(files)
            total = sum(map(_cost, files.values()))
            parallelism = max(self._shards.count, self._shards.workers)
            target = min(
                planning.pack_size(total, parallelism),
                planning.pack_size(sum(map(_cost, missing)), parallelism),
            )
            groups = planning.split(missing, _cost, target)
            paths = self._new_paths(len(groups))
            jobs = [
                BuildPack(path, self._analyzer, files=tuple(group))
                for path, group in zip(paths, groups, strict=True)
            ]
            self._build(jobs, progress)
            self.live, _ = self._claim(files)

    def discard(self, paths: Collection[str]) -> None:
        """Delete packs that proved damaged, whoever holds them."""
        for path in map(Path, paths):
            if path in self._held:
                path.unlink(missing_ok=True)
                self._held.pop(path).release()

    def sweep(self, in_use: Collection[Pack]) -> None:
        """Let go of the packs that are neither live nor `in_use`, and delete those that we can."""
        kept = {*in_use, *(live.pack for live in self.live)}
        for pack in [pack for pack in self._held.values() if pack not in kept]:
            self._held.pop(pack.path).release()
            delete_unless_held(pack.path)

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].release()

    @contextlib.contextmanager
    def _exclusive(self, progress: ProgressReport) -> Iterator[None]:
        progress("Opening the index", 0, None)
        with (self.folder / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for draft in self.folder.glob("*.tmp"):
                draft.unlink(missing_ok=True)
            yield

    def _discover(self) -> None:
        problems = set()
        for path in set(self.folder.glob("*.pack")) - self._held.keys():
            try:
                pack = self._held[path] = Pack(path)
            except FileNotFoundError:  # another process has just swept it
                continue
            except packs.DamagedPackError as problem:
                problems.add(str(problem))
                delete_unless_held(path)
                continue
            for origin in pack.contents.retry:
                pack.contents.stamps[origin] = ""
        for description in problems:
            log.warning("the saved index %s; rebuilding it", description)

    def _claim(self, files: Mapping[str, InputFile]) -> tuple[list[LivePack], list[InputFile]]:
        """The packs that hold current files, and the files that none holds."""
        unclaimed = {origin: file.stamp for origin, file in files.items()}
        live = []
        for _, pack in sorted(self._held.items(), reverse=True):
            stamps = pack.contents.stamps
            current = {origin for origin, stamp in stamps.items() if unclaimed.get(origin) == stamp}
            if current:
                live.append(LivePack(pack, frozenset(stamps.keys() - current)))
            for origin in current:
                del unclaimed[origin]
        return live, [files[origin] for origin in sorted(unclaimed)]

    def _new_paths(self, count: int) -> list[str]:
        """Names that sort after every present one, and were never used before."""
        number = max((int(path.name.partition("-")[0]) for path in self._held), default=0) + 1
        names = (f"{number:012}-{secrets.token_hex(6)}.pack" for _ in range(count))
        return [str(self.folder / name) for name in names]

    def _build(self, jobs: Sequence[BuildPack], progress: ProgressReport) -> None:
        if not jobs:
            return
        progress("Indexing", 0, len(jobs))
        for done, job in enumerate(self._shards.run(jobs), 1):
            self._held[Path(job.path)] = Pack(Path(job.path))
            progress("Indexing", done, len(jobs))


def delete_unless_held(path: Path) -> bool:
    """Delete a pack, unless some process is using it. Returns whether it is gone."""
    try:
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
    except BlockingIOError:
        return False
    except FileNotFoundError:
        pass
    return True


def _cost(file: InputFile) -> int:
    return file.size + _BYTES_PER_FILE
