"""Starts a call again once the damaged part of the index that it met has been rebuilt.

A pack is checked only as it is read, so any call may be the first to find damage.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TypeVar

from fuzzy_coordinator.corpus.keeper import Keeper
from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import StorageError, UnavailableError
from fuzzy_core.streams import Stream
from fuzzy_engine.storage.packs import DamagedPackError

T = TypeVar("T")


class Healer:
    """Rebuilds the packs that one call finds damaged."""

    def __init__(self, keeper: Keeper, deadline: Deadline) -> None:
        self._keeper, self._deadline, self._rebuilt = keeper, deadline, 0

    def answer(self, attempt: Callable[[], T]) -> T:
        """Give what `attempt` returns, trying again after each pack that it finds damaged."""
        while True:
            try:
                return attempt()
            except DamagedPackError as damage:
                self._rebuild(damage.path)

    def stream(self, first: Stream[T], attempt: Callable[[], Stream[T]]) -> Stream[T]:
        """Give the parts of `first` or, if it meets damage before it has any, of a new try."""
        parts, has_begun = first, False
        while True:
            try:
                with closing(parts):
                    for part in parts:
                        has_begun = True
                        yield part
                return
            except DamagedPackError as damage:
                self._rebuild(damage.path)
            if has_begun:
                raise UnavailableError("the saved index was damaged and is now rebuilt; ask again")
            parts = self.answer(attempt)

    def _rebuild(self, path: str) -> None:
        views = self._keeper.generations.in_use()[-1].views
        if self._rebuilt > sum(map(len, views.values())):
            raise StorageError("the index is damaged as soon as it is written; check the disk")
        self._rebuilt += 1
        self._keeper.perform(partial(_rebuild, path), self._deadline, repeatable=True)


def _rebuild(path: str, corpus: LiveCorpus, deadline: Deadline) -> None:
    corpus.rebuild(path, deadline)
