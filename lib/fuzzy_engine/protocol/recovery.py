"""What becomes of a job whose process died, on Ray and on this machine alike."""

from typing import TypeVar

from fuzzy_engine.protocol.interface import WorkerDiedError
from fuzzy_engine.protocol.jobs import Divisible, Job

T = TypeVar("T")

# Finding one file among 4,000 takes 14. With many more, the files are not the cause.
_MOST_DEATHS = 40


class Recovery:
    """Halves such a job until the file that kills it stands alone, and then skips that file."""

    def __init__(self) -> None:
        self._deaths = 0
        self._retried: list[object] = []

    def instead_of(self, job: Job[T]) -> list[Job[T]]:
        self._deaths += 1
        if self._deaths > _MOST_DEATHS:
            raise WorkerDiedError
        if isinstance(job, Divisible) and (halves := job.halves()):
            return list(halves)
        if job not in self._retried:  # its node may have been lost
            self._retried.append(job)
            return [job]
        if isinstance(job, Divisible) and (skipping := job.skipping()):
            return [skipping]
        raise WorkerDiedError
