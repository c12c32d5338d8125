"""Colour for the `pretty` format."""

import os
from typing import TextIO

from fuzzy_protos.terminal import one_line

_CODES = {
    "source": "35",
    "place": "32",
    "match": "1;33",
    "faint": "2",
    "strong": "1",
    "bad": "1;31",
}


class Painter:
    """Makes text safe for a terminal, and colours it if `stream` is one."""

    def __init__(self, stream: TextIO) -> None:
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self.coloured = stream.isatty() and not plain

    def __call__(self, text: str, style: str = "") -> str:
        text = one_line(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style and text and self.coloured else text
