"""Runs jobs as Ray tasks."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError

from fuzzy_actors.actor import run_job
from fuzzy_core.cancellation import PATIENCE_SECONDS, stop_if_cancelled
from fuzzy_engine.protocol.jobs import Job, unwrap
from fuzzy_engine.protocol.recovery import Recovery

T = TypeVar("T")


def run_jobs(jobs: Sequence[Job[T]], runners: Sequence[Any] = (run_job,)) -> Iterator[T]:
    """Run `jobs` on Ray, and yield their results as they finish.

    First attempts go to each of `runners` in turn. A job that kills its worker is retried as a
    task.
    """
    running = {runner.remote(job): job for job, runner in zip(jobs, cycle(runners))}
    recovery = Recovery()
    try:
        while running:
            while not (ready := ray.wait(list(running), timeout=PATIENCE_SECONDS)[0]):
                stop_if_cancelled()
            (done,) = ready
            job = running.pop(done)
            try:
                result = unwrap(ray.get(done))
            except (RayError, MemoryError):
                running |= {run_job.remote(each): each for each in recovery.instead_of(job)}
            else:
                yield result
    finally:
        for reference in running:
            ray.cancel(reference)
