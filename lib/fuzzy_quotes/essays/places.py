"""Says where an offset is, in terms that a manuscript's author can find."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable

from fuzzy_core.asides import outermost
from fuzzy_core.results import Aside
from fuzzy_quotes.essays.manuscript import Manuscript
from fuzzy_quotes.lists import Place

_LINE_END = re.compile(r"\r\n?|\n")
_PARAGRAPH = re.compile(r"\S[^\n]*")
_HEADING_ATTRIBUTES = re.compile(r"\s*\{[#.-][^{}]*\}\Z")


def line_finder(text: str) -> Callable[[int], int]:
    """Return a function that gives the line number, from 1, of an offset in `text`."""
    starts = [found.end() for found in _LINE_END.finditer(text)]
    return lambda offset: bisect_right(starts, offset) + 1


class Places:
    """Turns offsets in a manuscript into lines, pages, headings and paragraphs."""

    def __init__(self, text: str, manuscript: Manuscript) -> None:
        document, layout = manuscript.document, manuscript.layout
        self._manuscript, self._line_at = manuscript, line_finder(text)
        self._headings = [each for each in document.outline if each.kind == "heading"]
        self._labels = [each for each in document.asides if each.kind == "page"]
        self._sheets = [0, *_starts(re.compile("\f"), text)] if layout == "pages" else []
        flowing = layout == "paragraphs"
        self._paragraphs = _starts(_PARAGRAPH, manuscript.body.shown) if flowing else []
        self._markers = _markers(manuscript) if manuscript.notes and layout != "latex" else {}

    def at(self, start: int, end: int, note: Aside | None = None) -> Place:
        """Return the place of a span. `note` is the note that it is in, if any."""
        anchor = self._markers.get(note, start) if note else start
        heading, since = "", 0
        if index := bisect_right(self._headings, anchor, key=lambda each: each.start):
            first, since, _ = self._headings[index - 1]
            words = self._manuscript.words(self._manuscript.body.shown[first:since])
            heading = _HEADING_ATTRIBUTES.sub("", " ".join(words.split()))
        paragraph = bisect_right(self._paragraphs, anchor) - bisect_left(self._paragraphs, since)
        # A printed note is on a page of its own, which may not be its marker's.
        printed = start if self._sheets else anchor
        index = bisect_right(self._labels, printed, key=lambda each: each.start)
        return Place(
            start,
            end,
            self._line_at(start),
            bisect_right(self._sheets, start),
            self._labels[index - 1].label if index and not self._manuscript.typed else "",
            heading,
            max(paragraph, 1) if self._paragraphs else 0,
            note.label if note else "",
        )


def _starts(pattern: re.Pattern[str], text: str) -> list[int]:
    return [found.start() for found in pattern.finditer(text)]


def _markers(manuscript: Manuscript) -> dict[Aside, int]:
    """Map each note to the offset of its marker. Those with the same label are paired in order."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for aside in outermost(manuscript.document.asides):
        if aside.kind == "marker":
            waiting[aside.label].append(aside.start)
    notes = (run.note for run in manuscript.notes if run.note)
    return {note: waiting[note.label].popleft() for note in notes if waiting[note.label]}
