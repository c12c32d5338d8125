"""Works through a stream with a few items under way at once."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from fuzzy_protos.backend import Stream

T = TypeVar("T")
R = TypeVar("R")

# Enough to keep the shards busy while the coordinator works; more would only queue for the GIL.
_WIDTH = 3
_READ_AHEAD = 16


def map_in_order(function: Callable[[T], R], items: Iterable[T]) -> Stream[R]:
    """Unlike `Executor.map`, this reads only a little ahead, and answers while input waits."""
    futures: SimpleQueue[Future[R] | None] = SimpleQueue()
    room = threading.Semaphore(_READ_AHEAD)
    pool = ThreadPoolExecutor(_WIDTH, "pipeline")

    def feed() -> None:
        try:
            for item in items:
                futures.put(pool.submit(function, item))  # raises once the reader has left
                room.acquire()
            futures.put(None)
        except BaseException as error:
            failed = Future[R]()
            failed.set_exception(error)
            futures.put(failed)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while future := futures.get():
            yield future.result()
            room.release()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        room.release()
