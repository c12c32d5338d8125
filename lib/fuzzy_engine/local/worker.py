"""A child process that runs indexing jobs, since file readers hold the GIL.

The standard process pools would fork a threaded program, re-run its script, or import from the
current folder, which may be the very one being searched.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from typing import TypeVar

from fuzzy_core.machine import be_expendable
from fuzzy_engine.kernels import first_use
from fuzzy_engine.protocol.interface import WorkerDiedError
from fuzzy_engine.protocol.jobs import Job, outcome_of, unwrap

T = TypeVar("T")


class Worker:
    """Starts a child process, and runs jobs in it one at a time."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        # In a session of its own, so that Ctrl-C reaches only the parent.
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)

    def run(self, job: Job[T]) -> T:
        """Run a job in the child, and return its result. Raises `WorkerDiedError` if it dies."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            outcome = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            raise WorkerDiedError from error
        return unwrap(outcome)  # type: ignore[no-any-return]

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(BrokenPipeError), self._process:  # closes the pipes, and waits
            pass


if __name__ == "__main__":
    be_expendable()
    first_use.keep_quiet()
    try:
        while True:
            pickle.dump(outcome_of(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.flush()
    except (EOFError, BrokenPipeError):  # the parent has gone
        os._exit(0)
