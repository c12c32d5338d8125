"""Groups the items of a slow stream into batches, without ever waiting to fill one."""

import threading
from collections.abc import Callable, Generator, Iterable
from queue import SimpleQueue
from typing import TypeVar

from fuzzy_core.streams import Stream

T = TypeVar("T")


def as_they_arrive(items: Iterable[T], size: Callable[[T], int], most: int) -> Stream[list[T]]:
    """Yield lists of `items`, each holding whatever has arrived since the last list.

    Another thread reads ahead until the sizes of the waiting items add up to about `most`.
    """
    arrived: SimpleQueue[tuple[T] | None] = SimpleQueue()
    taken, stop = threading.Event(), threading.Event()
    # An error holds the frames that it passed through. If one of them held the error in turn,
    # all of an abandoned call would stay in memory until the collector next ran.
    errors: list[BaseException] = []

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
        except BaseException as error:
            errors.append(error)
            if stop.is_set():
                errors.clear()
        arrived.put(None)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while True:
            ready = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
            taken.set()
            if batch := [each[0] for each in ready if each]:
                yield batch
            if ready[-1] is None:
                break
        if errors:
            raise errors.pop()
    finally:
        stop.set()
        errors.clear()
        taken.set()
