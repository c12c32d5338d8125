"""Draws a page of a PDF, with some of the text that was read from it marked."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import pypdfium2
from PIL import Image, ImageChops, ImageDraw
from rapidfuzz.fuzz import partial_ratio_alignment

from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.errors import reading
from fuzzy_engine.sources.readers.guard import run_guarded
from fuzzy_engine.sources.readers.pdf.glyphs import TextLayer

_LONGEST_SIDE = 1_600  # in pixels
_YELLOW = (255, 226, 110)
_LEAST_LIKENESS = 75  # of a line to the glyphs that are taken for it, out of 100

Spans = Sequence[tuple[int, int]]


def draw_page(data: bytes, page: int, text: str, marks: Spans) -> bytes:
    """A PNG of a page, counted from 1, whose `text` has the `marks`. Raises `UnreadableError`."""
    work = partial(_draw, data, page, text, marks)
    (picture,) = run_guarded(work, len(data), limits.Allowance(len(data)))
    return picture


def _draw(data: bytes, page: int, text: str, marks: Spans) -> Iterator[bytes]:
    with reading("PDF"), closing(pypdfium2.PdfDocument(data)) as pdf:
        sheet = pdf[page - 1]
        bitmap = sheet.render(scale=_LONGEST_SIDE / max(sheet.get_size()))
        picture, layer = bitmap.to_pil().convert("RGB"), sheet.get_textpage()
        to_pixels = bitmap.get_posconv(sheet).to_bitmap
        ink = Image.new("RGB", picture.size, "white")
        pen = ImageDraw.Draw(ink)
        for first, last in _marked_glyphs(TextLayer(layer).text, text, marks):
            for glyph in range(first, last + 1):
                left, bottom, right, top = layer.get_charbox(glyph, loose=True)
                xs, ys = zip(to_pixels(left, top), to_pixels(right, bottom), strict=True)
                if xs[0] != xs[1] and ys[0] != ys[1]:  # a space that PDFium guessed has no size
                    pen.rectangle((min(xs) - 4, min(ys), max(xs) + 4, max(ys)), _YELLOW)
        ImageChops.multiply(picture, ink).save(file := io.BytesIO(), "PNG", compress_level=3)
    yield file.getvalue()


def _marked_glyphs(drawn: str, text: str, marks: Spans) -> Iterator[tuple[int, int]]:
    """The first and last glyph of each mark's part of each line.

    Reading puts lines in another order than they are drawn in, so each is sought by itself. It is
    sought after the one before, and takes its glyphs, so that repeated words stay apart.
    """
    unclaimed, glyphs = _letters(drawn)
    cursor = 0
    for line in re.finditer(r"[^\n]+", text):
        letters, places = _letters(line[0], line.start())
        if not letters or not (found := _find(letters, unclaimed, cursor)):
            continue
        start, cursor = min(found), max(found) + 1
        unclaimed = unclaimed[:start] + " " * (cursor - start) + unclaimed[cursor:]
        for low, high in marks:
            if own := [glyphs[i] for i, at in zip(found, places, strict=False) if low <= at < high]:
                yield min(own), max(own)


def _find(line: str, page: str, cursor: int) -> range | None:
    """Where each of its letters is. They may be drawn backwards, as Arabic often is."""
    if (at := page.find(line, cursor)) >= 0 or (at := page.find(line)) >= 0:
        return range(at, at + len(line))
    found, least = None, float(_LEAST_LIKENESS)
    for step in (1, -1):
        if near := partial_ratio_alignment(line[::step], page, score_cutoff=least):
            found, least = range(near.dest_start, near.dest_end)[::step], min(near.score + 1, 100)
    return found


def _letters(text: str, offset: int = 0) -> tuple[str, list[int]]:
    """Its letters and digits, with ligatures and accents undone, and the place of each."""
    found = [
        (letter, at)
        for at, character in enumerate(text, offset)
        for letter in unicodedata.normalize("NFKD", character)
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in found), [at for _, at in found]
