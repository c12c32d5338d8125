"""What a coordinator knows of whatever keeps its corpus: this process, or a controller."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from fuzzy_coordinator.corpus.generations import Generation, Generations, Report
from fuzzy_coordinator.corpus.live import LiveCorpus
from fuzzy_core.deadline import Deadline
from fuzzy_documents.bucket import Location

T = TypeVar("T")

# It runs where the corpus is kept, so it must be picklable.
Errand = Callable[[LiveCorpus, Deadline], T]


class Keeper(Protocol):
    generations: Generations

    def incoming(self) -> Location:
        """The folder, which workers can read too, for files that are on their way in."""

    def perform(self, errand: Errand[T], deadline: Deadline, *, repeatable: bool = False) -> T:
        """Once it returns, every front end reads what the errand changed."""

    def report(self, generation: Generation) -> Report: ...

    def close(self) -> None: ...
