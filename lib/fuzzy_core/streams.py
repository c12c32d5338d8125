"""The type of an answer that comes in parts."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

# Closing a stream stops the work behind it.
Stream = Generator[T, None, None]
