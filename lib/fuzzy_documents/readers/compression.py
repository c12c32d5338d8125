"""Unpacks gzip, zstd, xz and bzip2, within a limit.

The libraries' file objects are not used: between them they take a cut frame, or a damaged
second stream, for the end of the data.
"""

import bz2
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Protocol

from fuzzy_documents.readers import limits
from fuzzy_documents.readers.errors import UnreadableError, reading
from fuzzy_documents.readers.pieces import gathered, joined

_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
)
_NOT_PADDING = re.compile(rb"[^\x00]")
# zstandard cannot cap its output, but makes no more than 128 MiB of this much input.
_STEP_BYTES = 4096


class _Decompressor(Protocol):
    """A decompressor for one stream (a gzip member, a zstd frame). A file may have several."""

    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, most: int, /) -> bytes: ...


class _Zstd:
    def __init__(self) -> None:
        import zstandard

        # The window of `zstd --long=31`.
        self._frame = zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()

    @property
    def eof(self) -> bool:
        return self._frame.eof

    @property
    def unused_data(self) -> bytes:
        return self._frame.unused_data

    def decompress(self, data: bytes, _most: int, /) -> bytes:
        return self._frame.decompress(data)


def unpack(data: bytes, spend: Callable[[int], None] | None = None) -> bytes:
    """Decompress `data`, or return it as it is if it is not compressed.

    `spend` is called with the size of each part that is unpacked.
    """
    return joined(unpack_pieces(iter([data]), len(data), spend)) if is_packed(data) else data


def is_packed(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


def unpack_pieces(
    pieces: Iterator[bytes], size: int, spend: Callable[[int], None] | None = None
) -> Iterator[bytes]:
    """Decompress content of `size` bytes that arrives in pieces, and return the unpacked pieces."""
    layers = 0
    while signature := _SIGNATURE.match(first := next(pieces, b"")):
        layers += 1
        if layers > limits.MOST_COMPRESSION_LAYERS:
            raise UnreadableError(f"archive: compressed {layers} times or more; unpack it first")
        kind, most = str(signature.lastgroup), limits.most_unpacked_bytes(size)
        pieces = gathered(_unpack_layer(chain([first], pieces), kind, most, spend))
    return chain([first], pieces)


def _unpack_layer(
    pieces: Iterator[bytes], kind: str, most: int, spend: Callable[[int], None] | None
) -> Iterator[bytes]:
    stream, size = None, 0
    for data in pieces:
        position = 0
        while position < len(data):
            if stream is None:
                if not (start := _NOT_PADDING.search(data, position)):
                    break
                stream, position = _decompressor(kind), start.start()
            step = data[position : position + _STEP_BYTES]
            position += len(step)
            with reading(kind):
                part = stream.decompress(step, most + 1 - size)
            size += len(part)
            if spend:
                spend(len(part))
            limits.check_size(size, most, "unpacks to")
            yield part
            if stream.eof:
                position -= len(stream.unused_data)
                stream = None
    if stream is not None:
        raise UnreadableError(f"damaged: the {kind} data is cut short")


def _decompressor(kind: str) -> _Decompressor:
    match kind:
        case "gzip":
            return zlib.decompressobj(16 + zlib.MAX_WBITS)
        case "xz":
            return lzma.LZMADecompressor(lzma.FORMAT_XZ)
        case "bzip2":
            return bz2.BZ2Decompressor()
        case _:
            return _Zstd()
