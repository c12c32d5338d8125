"""Marks the asides of Markdown. The text stays the file's own, so that places point into it."""

import re
from itertools import pairwise

import pyromark

from fuzzy_engine.sources.documents import Division, Document
from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.entities import ENTITY, unread_from
from fuzzy_protos.results import Aside, AsideKind

# Without tables, whose parser drops a row's surplus cells.
_OPTIONS = (
    pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_GFM
)
# The parser would also take text between two rules, anywhere in the file, for front matter.
_FRONT_MATTER = re.compile(
    rb"(---|\+\+\+)[ \t]*\r?\n(?:#[^\n]*\n|\s*\n)*+[\w\"'-]+ ?[:=].*?^(?:\1|\.\.\.)[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
)
_TITLE = re.compile(rb"^title ?[:=][ \t]*([^\r\n]*)", re.MULTILINE)
_HTML = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)"
    rb"|<[/!?]?[a-z](?:\"[^\"<]*\"|'[^'<]*'|[^<>])*+>|(?P<entity>" + ENTITY.encode() + rb")",
    re.DOTALL | re.IGNORECASE,
)
_ENTITY = re.compile(ENTITY.encode())
_OLD_LINE_END = re.compile(rb"\r(?!\n)")
_LIST_NUMBER = re.compile(rb"\s*(\d+[.)])")
_LINE = re.compile(rb"\S(?:[^\r\n]*\S)?")


def read_markdown(text: str, origin: str) -> Document:
    limits.check_size(len(text), limits.MOST_MARKUP_BYTES)
    data, title = _OLD_LINE_END.sub(b"\n", text.encode()), ""
    marks = _Marks(data)
    if front := _FRONT_MATTER.match(data):
        marks.add(0, front.end(), "markup")
        title = found[1].decode().strip("\"' ") if (found := _TITLE.search(front[0])) else ""
    marks.read()
    asides, outline = marks.asides, marks.outline
    if len(data) != len(text):  # the parser counts bytes
        places = {0: 0}
        spans: list[Aside | Division] = [*asides, *outline]
        edges = {0, *(edge for each in spans for edge in (each.start, each.end))}
        for before, at in pairwise(sorted(edges)):
            places[at] = places[before] + len(data[before:at].decode())
        asides = [Aside(places[each.start], places[each.end], *each[2:]) for each in asides]
        outline = [Division(places[start], places[end], kind) for start, end, kind in outline]
    return Document(origin, text, title=title, asides=asides, outline=outline)


class _Marks:
    """Whatever lies between the pieces of text that the parser reports is markup."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._done = 0
        self.asides: list[Aside] = []
        self.outline: list[Division] = []

    def read(self) -> None:
        offset, data = self._done, self._data
        for event, span in pyromark.events_with_range(data[offset:].decode(), options=_OPTIONS):
            start, end = span["start"] + offset, span["end"] + offset
            match event:
                case {"Text": str(text)}:
                    if _ENTITY.fullmatch(data, start, end) and text.encode() != data[start:end]:
                        end = start + unread_from(data[start:end].decode())
                    self._keep(start, end)
                case {"Code": _} | {"InlineMath": _} | {"DisplayMath": _}:
                    fence = end - start - len(data[start:end].lstrip(b"`"))
                    self._keep(start + fence, end - fence)
                case {"FootnoteReference": str(label)}:
                    self.add(start, end, "marker", label)
                case {"Start": {"FootnoteDefinition": str(label)}}:
                    self._pass(start)
                    self.asides.append(Aside(start, self._trimmed(start, end), "note", label))
                case {"End": "FootnoteDefinition"}:
                    self._pass(end)
                case {"Start": "Item"} if number := _LIST_NUMBER.match(data, start):
                    self.add(*number.span(1), "number")
                case {"Start": {"Heading": _}}:
                    self._divide(Division(start, self._trimmed(start, end), "heading"))
                case {"Start": {"BlockQuote": None}}:  # an alert, such as [!NOTE], is no quote
                    self._divide(Division(start, self._trimmed(start, end), "quote"))
                case {"Start": "HtmlBlock"}:
                    self._html(start, end)
        self._pass(len(data))

    def add(self, start: int, end: int, kind: AsideKind, label: str = "") -> None:
        self._pass(start)
        if self._done <= start < end:
            self.asides.append(Aside(start, end, kind, label))
            self._done = end

    def _html(self, start: int, end: int) -> None:
        for found in _HTML.finditer(self._data, start, end):
            shown = unread_from(found[0].decode()) if found["entity"] else 0
            self._keep(start, found.start() + shown)
            start = found.end()
        self._keep(start, end)

    def _keep(self, start: int, end: int) -> None:
        if start < end:
            self._pass(start)
            self._done = max(self._done, end)

    def _pass(self, end: int) -> None:
        """A line at a time, so that paragraphs stay apart."""
        if self._done < end:
            for line in _LINE.finditer(self._data, self._done, end):
                self.asides.append(Aside(*line.span(), "markup"))
            self._done = end

    def _divide(self, division: Division) -> None:
        if not self.outline or self.outline[-1].end <= division.start:
            self.outline.append(division)

    def _trimmed(self, start: int, end: int) -> int:
        return start + len(self._data[start:end].rstrip())
