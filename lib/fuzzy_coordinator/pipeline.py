"""Applies a function to a stream of items, a few at a time, on threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from fuzzy_core.read_ahead import as_they_arrive
from fuzzy_core.streams import Stream

T = TypeVar("T")
R = TypeVar("R")

# Enough to keep the shards busy while the coordinator works; more would only queue for the GIL.
_WIDTH = 3
_READ_AHEAD = 8


def map_in_order(function: Callable[[T], R], items: Iterable[T]) -> Stream[R]:
    """Yield `function(item)` for each item in order, computing a few at once on threads.

    Unlike `Executor.map`, it reads only a little ahead, and yields results while waiting for input.
    """
    pool = ThreadPoolExecutor(_WIDTH, "pipeline")
    futures = (pool.submit(function, item) for item in items)
    try:
        with closing(as_they_arrive(futures, lambda _future: 1, _READ_AHEAD)) as batches:
            for batch in batches:
                # A future left in the list would form a reference cycle with its error.
                while batch:
                    yield batch.pop(0).result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
