"""Batches a slow stream without ever waiting to fill a batch."""

import threading
from collections.abc import Callable, Generator, Iterable
from queue import SimpleQueue
from typing import TypeVar

from fuzzy_protos.methods import Stream

T = TypeVar("T")


def as_they_arrive(items: Iterable[T], size: Callable[[T], int], most: int) -> Stream[list[T]]:
    """Whatever has come since the last batch. Another thread reads about `most` ahead."""
    arrived: SimpleQueue[tuple[T] | BaseException | None] = SimpleQueue()
    taken, stop = threading.Event(), threading.Event()

    def feed() -> None:
        waiting = 0
        try:
            for item in items:
                taken.clear()
                arrived.put((item,))
                waiting += size(item)
                if waiting >= most and not stop.is_set():
                    waiting = 0
                    taken.wait()
                if stop.is_set():
                    break
            if isinstance(items, Generator):  # only the thread that runs it can
                items.close()
            arrived.put(None)
        except BaseException as error:
            arrived.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while True:
            ready = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
            taken.set()
            if batch := [each[0] for each in ready if isinstance(each, tuple)]:
                yield batch
            if isinstance(ready[-1], BaseException):
                raise ready[-1]
            if ready[-1] is None:
                return
    finally:
        stop.set()
        taken.set()
