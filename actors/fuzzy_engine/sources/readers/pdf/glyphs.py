"""The characters of a page, and where PDFium says that each is drawn."""

import ctypes
import math
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter, deque
from itertools import accumulate, compress, repeat
from typing import Any

import pypdfium2
from pypdfium2 import raw

GONE = "\0"  # holds the place of a character that became part of another
# PDFium puts U+FFFE or U+0002 for a hyphen at a line end. Any other control character is a
# glyph with no Unicode value, and must not count as the end of a page.
_HYPHEN, _CONTROL = re.compile("[\ufffe\x02]"), re.compile("[\0-\t\x0b-\x1f\x7f-\xa0]")
_INKED = bytes(byte not in b"\0\n " for byte in range(256))
_ACCENTS = dict(
    zip(
        "`´^ˆ~˜¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_BATCH = 4096

# Where a character starts on its baseline, its size, and whether it runs as most of the page does.
Setting = tuple[float, float, float, bool]


def _bare(function: Any, result: Any = ctypes.c_int) -> Any:
    """Without checks of its arguments or a release of the GIL, which cost more than the call."""
    bare = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None  # type: ignore[assignment]
    return bare


_get_box, _get_origin = _bare(raw.FPDFText_GetLooseCharBox), _bare(raw.FPDFText_GetCharOrigin)
_get_matrix = _bare(raw.FPDFText_GetMatrix)
_get_size = _bare(raw.FPDFText_GetFontSize, ctypes.c_double)
# PDFium's answers land here. Its one caller at a time makes that safe.
_BOXES, _MATRIX, _ORIGIN = (
    (ctypes.c_float * (4 * _BATCH))(),
    (ctypes.c_float * 6)(),
    (ctypes.c_double * 2)(),
)
_BOX_SLOTS = [ctypes.byref(_BOXES, 16 * slot) for slot in range(_BATCH)]
_TO_MATRIX, _TO_X, _TO_Y = ctypes.byref(_MATRIX), ctypes.byref(_ORIGIN), ctypes.byref(_ORIGIN, 8)


class TextLayer:
    """PDFium's view of a page, turned so that most of its text runs from left to right."""

    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._handle = ctypes.byref(layer.raw.contents)
        count = layer.count_chars()
        text: str = layer.get_text_range(errors="replace")
        if len(text) != count:  # it leaves out characters that it counts
            codes = (raw.FPDFText_GetUnicode(layer.raw, at) for at in range(count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        self.text = _CONTROL.sub(" ", _HYPHEN.sub("-", text).replace("\r\n", " \n"))
        sample = (at for at in range(0, count, count // 16 + 1) if not self.text[at].isspace())
        turns = Counter(map(self._quarter_turns, sample))
        self._turns = max(turns, key=turns.__getitem__, default=0)

    def boxes(self, places: list[int]) -> list[list[float]]:
        """The left, top, right and bottom edges of the characters at `places`."""
        values = array("f")
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            deque(map(_get_box, repeat(self._handle), batch, _BOX_SLOTS), 0)
            values.frombytes(memoryview(_BOXES).cast("B")[: 16 * len(batch)])
        left, top, right, bottom = (values[side::4].tolist() for side in range(4))
        for _ in range(self._turns):
            left, top, right, bottom = bottom, [-x for x in left], top, [-x for x in right]
        return [left, top, right, bottom]

    def setting(self, place: int) -> Setting:
        _get_matrix(self._handle, place, _TO_MATRIX)
        _get_origin(self._handle, place, _TO_X, _TO_Y)
        along, across, x, y = _MATRIX[0], _MATRIX[1], _ORIGIN[0], _ORIGIN[1]
        for _ in range(self._turns):
            along, across, x, y = across, -along, y, -x
        size = abs(_get_size(self._handle, place) * _MATRIX[2 if self._turns % 2 else 3])
        return x, y, size or 1.0, abs(across) < 0.3 * abs(along)

    def _quarter_turns(self, place: int) -> int:
        _get_matrix(self._handle, place, _TO_MATRIX)
        sign = math.copysign(1, _get_size(self._handle, place))
        angle = math.atan2(sign * _MATRIX[1], sign * _MATRIX[0])
        return round(angle / (math.pi / 2)) % 4 if math.isfinite(angle) else 0


class Glyphs:
    """The characters that are not space. `places` has where each is in `text`."""

    def __init__(self, layer: TextLayer) -> None:
        self.text, self._layer = layer.text, layer
        self._drawn: dict[int, int] = {}  # the place that PDFium knows each moved character by
        inked = self.text.encode("ascii", "replace").translate(_INKED)
        self.places = list(compress(range(len(inked)), inked))
        self.left, self.top, self.right, self.bottom = layer.boxes(self.places)
        for accent in reversed(list(_ACCENT.finditer(self.text))):
            if self.text[accent.start()] == accent[0]:
                self._place_accent(bisect_left(self.places, accent.start()))
        # Standing alone, these are a font's forms of the ASCII signs, and no letters.
        self.text = self.text.replace("ˆ", "^").replace("˜", "~")

    def setting(self, place: int) -> Setting:
        return self._layer.setting(self._drawn.get(place, place))

    def drawn_spaces(self, start: int, end: int) -> list[float]:
        """The middles of the spaces that the page has as glyphs, and PDFium did not guess."""
        left, _, right, _ = self._layer.boxes(
            [at for at in range(start, end) if self.text[at] == " "]
        )
        return sorted((a + b) / 2 for a, b in zip(left, right, strict=True) if a < b)

    def measure_as(self, glyph: int, other: int) -> None:
        self._drawn[self.places[glyph]] = self.places[other]

    def rearrange(self, order: list[int], spelt: list[str]) -> None:
        """`spelt` has the character of each glyph in `order`, after any space before it."""
        drawn = [self._drawn.get(self.places[glyph], self.places[glyph]) for glyph in order]
        self.text, self.places = "".join(spelt), [end - 1 for end in accumulate(map(len, spelt))]
        self._drawn = dict(zip(self.places, drawn, strict=True))
        for edges in (self.left, self.top, self.right, self.bottom):
            edges[:] = [edges[glyph] for glyph in order]

    def _place_accent(self, accent: int) -> None:
        """An accent that is drawn over a letter becomes part of it."""
        text, place = self.text, self.places[accent]
        middle = (self.left[accent] + self.right[accent]) / 2
        # One that is raised for a capital may come some way from it.
        reach = 1 if text[place].isascii() else 100
        for base in (accent + side * step for step in range(1, reach + 1) for side in (1, -1)):
            if (
                0 <= base < len(self.places)
                and self.left[base] < middle < self.right[base]
                and self.bottom[base] < (self.top[accent] + self.bottom[accent]) / 2
                and self.bottom[accent] < (self.top[base] + self.bottom[base]) / 2
            ):
                at = self.places[base]
                letter = text[at].replace("ı", "i") + _ACCENTS[text[place]]
                if len(letter := unicodedata.normalize("NFC", letter)) == 1:
                    self.text = text[:at] + letter + text[at + 1 :]
                    self._remove(accent)
                    return

    def _remove(self, glyph: int) -> None:
        """With the spaces beside it, since only the gap that is left can tell if one belongs."""
        start = self.places[glyph - 1] + 1 if glyph else 0
        end = self.places[glyph + 1] if glyph + 1 < len(self.places) else len(self.text)
        self.text = self.text[:start] + GONE * (end - start) + self.text[end:]
        for values in (self.places, self.left, self.top, self.right, self.bottom):
            del values[glyph]
