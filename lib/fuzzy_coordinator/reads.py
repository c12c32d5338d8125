"""Splits a long list of passages into batches, so that no reply from a shard is large."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PASSAGES_A_READ, _WORDS_A_READ = 1_000, 100_000


def in_reads(
    passages: Iterable[T], words_in: Callable[[T], int], most: int = PASSAGES_A_READ
) -> Iterator[list[T]]:
    group, words = list[T](), 0
    for each in passages:
        group.append(each)
        words += words_in(each)
        if len(group) == most or words > _WORDS_A_READ:
            yield group
            group, words = [], 0
    if group:
        yield group
