"""Cuts large content into pieces, so that records can be read in bounded memory."""

import io
from collections.abc import Iterable, Iterator
from typing import AnyStr

from fuzzy_core.cancellation import stop_if_cancelled

PIECE_BYTES = 4 << 20


def gathered(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Join small parts into pieces of at least `PIECE_BYTES`. The last piece may be smaller."""
    held, size = [], 0
    for part in parts:
        held.append(part)
        size += len(part)
        if size >= PIECE_BYTES:
            stop_if_cancelled()
            yield b"".join(held)
            held, size = [], 0
    if size:
        yield b"".join(held)


def joined(pieces: Iterable[bytes]) -> bytes:
    whole = io.BytesIO()  # hands over its buffer without a copy
    whole.writelines(pieces)
    return whole.getvalue()


def at_line_ends(pieces: Iterable[AnyStr], feed: AnyStr, carriage: AnyStr) -> Iterator[AnyStr]:
    """Yield the same content, cut again so that every piece but the last ends at a line end."""
    held: list[AnyStr] = []
    for piece in pieces:
        # A carriage return at the very end may be half of a line end.
        if cut := piece.rfind(feed) + 1 or piece.rfind(carriage, 0, -1) + 1:
            held.append(piece[:cut])
            yield feed[:0].join(held)
            held.clear()
        held.append(piece[cut:])
    if any(held):
        yield feed[:0].join(held)
