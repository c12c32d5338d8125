"""Unpacks gzip, zstd, xz and bzip2, within a limit.

The libraries' file objects are not used: between them they take a cut frame, or a damaged
second stream, for the end of the data.
"""

import io
import re
from collections.abc import Callable
from typing import Protocol

from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.errors import UnreadableError, reading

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
    """Unpacks one stream (a member, a frame) of the several that a file may hold."""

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
    """What is under the compression of `data`, if any. `spend` is told of each part's size."""
    most = limits.most_unpacked_bytes(len(data))
    layers = 0
    while signature := _SIGNATURE.match(data):
        layers += 1
        if layers > limits.MOST_COMPRESSION_LAYERS:
            raise UnreadableError(f"archive: compressed {layers} times or more; unpack it first")
        kind = str(signature.lastgroup)
        with reading(kind):
            data = _unpack_layer(data, kind, most, spend)
    return data


def _unpack_layer(data: bytes, kind: str, most: int, spend: Callable[[int], None] | None) -> bytes:
    unpacked = io.BytesIO()  # hands over its buffer without a copy
    position = 0
    while start := _NOT_PADDING.search(data, position):
        stream, position = _decompressor(kind), start.start()
        while not stream.eof:
            step = data[position : position + _STEP_BYTES]
            if not step:
                raise UnreadableError(f"damaged: the {kind} data is cut short")
            position += len(step)
            size = unpacked.write(stream.decompress(step, most + 1 - unpacked.tell()))
            if spend:
                spend(size)
            limits.check_size(unpacked.tell(), most, "unpacks to")
        position -= len(stream.unused_data)
    return unpacked.getvalue()


def _decompressor(kind: str) -> _Decompressor:
    match kind:
        case "gzip":
            import zlib

            return zlib.decompressobj(16 + zlib.MAX_WBITS)
        case "xz":
            import lzma

            return lzma.LZMADecompressor(lzma.FORMAT_XZ)
        case "bzip2":
            import bz2

            return bz2.BZ2Decompressor()
        case _:
            return _Zstd()
