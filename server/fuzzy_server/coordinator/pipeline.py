"""Works through a stream with a few items under way at once."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from fuzzy_formats.read_ahead import as_they_arrive
from fuzzy_protos.methods import Stream

T = TypeVar("T")
R = TypeVar("R")

# Enough to keep the shards busy while the coordinator works; more would only queue for the GIL.
_WIDTH = 3
_READ_AHEAD = 8


def map_in_order(function: Callable[[T], R], items: Iterable[T]) -> Stream[R]:
    """Unlike `Executor.map`, this reads only a little ahead, and answers while input waits."""
    pool = ThreadPoolExecutor(_WIDTH, "pipeline")
    # An error holds the frames that it passed through. If one of them held the error in turn,
    # all of an abandoned call would stay in memory until the collector next ran.
    input_errors: list[Exception] = []
    ended = False

    def submit_each() -> Iterator[Future[R]]:
        try:
            for item in items:
                yield pool.submit(function, item)
        except Exception as error:
            input_errors.append(error)
            if ended:
                input_errors.clear()

    try:
        with closing(as_they_arrive(submit_each(), lambda _future: 1, _READ_AHEAD)) as batches:
            for batch in batches:
                while batch:
                    yield batch.pop(0).result()
        if input_errors:
            raise input_errors.pop()
    finally:
        ended = True
        input_errors.clear()
        pool.shutdown(wait=False, cancel_futures=True)
