"""Decides what to do with a job whose process died, on Ray and on this machine alike."""

from typing import TypeVar

from fuzzy_engine.protocol.interface import WorkerDiedError
from fuzzy_engine.protocol.jobs import Divisible, Job

T = TypeVar("T")

# Isolating one file among 4,000 takes 14 deaths. After many more, the files are not the cause.
_MOST_DEATHS = 40


class Recovery:
    """Splits a job that kills its process until the guilty file is alone, then skips that file."""

    def __init__(self) -> None:
        self._deaths = 0
        self._retried: list[object] = []

    def instead_of(self, job: Job[T]) -> list[Job[T]]:
        """Give the jobs to run in place of one whose process died.

        Raises `WorkerDiedError` if there is nothing left to try.
        """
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
