"""The interface through which a coordinator reads and changes its corpus.

The keeper is a `LiveCorpus` in this process, or a `Follower` of a cluster's controller.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from fuzzy_coordinator.corpus.generations import Generation, Generations, Report
from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_core.deadline import Deadline
from fuzzy_documents.bucket import Location

T = TypeVar("T")

# A function to run on the corpus. It may be sent to another process, so it must be picklable.
Errand = Callable[[LiveCorpus, Deadline], T]


class Keeper(Protocol):
    generations: Generations

    def incoming(self) -> Location:
        """Give the folder for uploads that are not stored yet. Workers can read it too."""

    def perform(self, errand: Errand[T], deadline: Deadline, *, repeatable: bool = False) -> T:
        """Run `errand` in the process that keeps the corpus, and return its result.

        Once this returns, every front end sees what the errand changed. A `repeatable` errand is
        run again if the controller is lost.
        """

    def report(self, generation: Generation) -> Report: ...

    def close(self) -> None: ...
