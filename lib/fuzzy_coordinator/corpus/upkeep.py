"""A server's background work: merging, repair, and following the served folder."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from fuzzy_coordinator.corpus import updates
from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_coordinator.corpus.served import mount_points
from fuzzy_core.errors import FuzzyError
from fuzzy_documents.bucket import Address, Location

log = logging.getLogger(__name__)

_TIDY_SECONDS = 1.0
_RETRY_SECONDS = 15.0
_FOLLOW_SECONDS, _AUDIT_SECONDS = 2.0, 600.0
# A network volume or a bucket sends no events, so the folder is also scanned this often.
_RESCAN_SECONDS = 30.0


def tidy(live: LiveCorpus) -> None:
    try:
        if live.overlay.unerased:
            updates.erase_records(live)
    finally:
        live.tidy()


class Upkeep:
    """Runs a corpus's background work in threads, until `close` is called."""

    def __init__(self, live: LiveCorpus, watched: Location | None) -> None:
        self._stop = threading.Event()
        self._catalog = live.corpus.metadata
        self._threads = [self._start("merging", partial(tidy, live), self._ticks(_TIDY_SECONDS))]
        if live.store.has_other_writers:
            self._threads += [
                self._start(
                    "following the bucket", live.follow_others, self._ticks(_FOLLOW_SECONDS)
                ),
                self._start("auditing the bucket", live.audit, self._ticks(_AUDIT_SECONDS)),
            ]
        if isinstance(watched, Address):
            self._threads.append(self._start("watching", live.rescan, self._ticks(_RESCAN_SECONDS)))
        elif watched:
            self._threads.append(self._start("watching", live.rescan, self._changes(watched)))
        elif live.listing.unreadable or isinstance(live.corpus.path, Address):
            retry = partial(live.rescan, only_failed=True)
            self._threads.append(self._start("listing", retry, self._ticks(_RETRY_SECONDS)))

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join(_TIDY_SECONDS * 3)  # stopping in mid-step cannot damage an index

    def _start(self, name: str, step: Callable[[], None], cues: Iterator[None]) -> threading.Thread:
        def loop() -> None:
            for _ in cues:
                try:
                    step()
                except Exception as error:
                    if not self._stop.is_set():
                        unexpected = not isinstance(error, FuzzyError)
                        log.error("%s failed: %s", name, error, exc_info=unexpected)
                    self._stop.wait(_RETRY_SECONDS)

        thread = threading.Thread(target=loop, name=name, daemon=True)
        thread.start()
        return thread

    def _ticks(self, seconds: float) -> Iterator[None]:
        while not self._stop.wait(seconds):
            yield

    def _changes(self, path: Path) -> Iterator[None]:
        """Yield whenever the folder at `path` should be scanned again.

        A watch dies with its folder or volume, so a new one is started when either is replaced.
        """
        catalog = _stamp(self._catalog)  # which may lie outside the folder
        while not self._stop.is_set():
            identity = _identity(path)
            due = 0.0  # at once, for what changed while nothing was watching
            for changed in self._events(path):
                if _identity(path) != identity:
                    break
                before, catalog = catalog, _stamp(self._catalog)
                if changed or catalog != before or time.monotonic() > due:
                    yield
                    due = time.monotonic() + _RESCAN_SECONDS

    def _events(self, path: Path) -> Iterator[bool]:
        """Yield, about twice a second, whether the file system has reported a change at `path`."""
        import watchfiles

        try:
            for events in watchfiles.watch(
                # An editor replaces a file, which would end a watch on the file itself.
                path if path.is_dir() else path.parent,
                recursive=path.is_dir(),
                watch_filter=None,
                stop_event=self._stop,
                rust_timeout=500,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                yield bool(events)
        except FileNotFoundError:
            pass  # the scan reports it
        except (OSError, RuntimeError) as error:
            log.warning("scanning every %g s, as events are off: %s", _RESCAN_SECONDS, error)
        for _ in self._ticks(_TIDY_SECONDS):
            yield False


def _stamp(path: object) -> object:
    with suppress(OSError):
        if isinstance(path, Path):
            return (found := path.stat()).st_ino, found.st_size, found.st_ctime_ns
    return None


def _identity(path: Path) -> object:
    with suppress(OSError):
        found = (path if path.is_dir() else path.parent).stat()
        return found.st_dev, found.st_ino, mount_points(path)
    return None
