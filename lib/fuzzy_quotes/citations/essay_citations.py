"""Resolves an essay's citations in reading order, so that "ibid." finds the one before it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import regex

from fuzzy_core.asides import BLANK, blanked
from fuzzy_core.results import DocumentInfo
from fuzzy_documents.documents import Document
from fuzzy_quotes.citations.beside import CitationAssigner, NearbyCitations, Span
from fuzzy_quotes.citations.forms import CitationMark, Note, find_marks, read_notes, with_links
from fuzzy_quotes.citations.links import links_in
from fuzzy_quotes.citations.patterns import IBID, YEAR, addresses, plain
from fuzzy_quotes.citations.references import read_references, within_any
from fuzzy_quotes.citations.resolver import (
    NO_SOURCE,
    Citation,
    Resolver,
    own_pages,
    refers_back,
    unresolved,
)

_NOTHING_BEFORE = "refers to an earlier work, but it is unclear which one"
_BLOCK_MARKS = re.compile(r"(?m)^>[> ]*")
_SPECIFIC = regex.compile(rf"\d|\b{IBID}|, \p{{Lu}}")
_TITLED = regex.compile(rf"^\W*\w[^,]{{0,60}},\s\W?\p{{Lu}}|[(,]\s?{YEAR}")
# "Hale, Tides, 7:" or "Ibid. (", just before a quote.
_INTRODUCTION = regex.compile(rf"(?:\d|{IBID})[).\s]*+[:(]\W*+$")
_EDGES = " \"'“”‘’`,:;"


class EssayCitations:
    """All the citations in an essay's body and notes, with the quotes that they belong to."""

    def __init__(
        self,
        document: Document,
        quotes: Sequence[Span],
        sources: Callable[[], Iterable[DocumentInfo]],
    ) -> None:
        self._references, self._sources = read_references(document), sources
        notes, self._markers = read_notes(document)
        self._beside: dict[Span, NearbyCitations] = {}
        self._resolved: dict[CitationMark, Citation] = {}
        self._in_notes = set(self._markers)
        unread = {"head", "page", "furniture"}
        text = blanked(document.text, document.asides, kinds=unread)
        text = _BLOCK_MARKS.sub(lambda found: " " * len(found[0]), text)
        apart = [*self._references.spans, *(n[:2] for n in notes), *(m[:2] for m in self._markers)]
        is_apart = within_any(apart)
        in_body = [span for span in quotes if not is_apart(span[0])]
        body = _without(text, apart)
        marks = sorted([*self._marks(document, body, (0, len(body)), in_body), *self._markers])
        placed = [(mark.start, mark) for mark in self._read_run(body, 0, marks, in_body)]
        for note in notes:
            inside = quotes[bisect_left(quotes, (note.start,)) : bisect_left(quotes, (note.end,))]
            own = self._read_note(document, text, note, inside) if inside else []
            self._in_notes.update(own)
            placed += [((note.marker or note).start, mark) for mark in own]
        self._order = [mark for _, mark in sorted(placed, key=lambda each: each[0])]
        self._index = {mark: index for index, mark in enumerate(self._order)}
        self._owners = {mark: each for each in self._beside.values() for mark in each.marks}
        self._settled = 0

    @cached_property
    def _resolver(self) -> Resolver:
        notes = [mark for mark in self._order if mark.kind == "note"]
        return Resolver(self._references, notes, self._sources)

    def citation(self, quote: Span) -> Citation | None:
        """Return the resolved citation of the quote with this span, or None if it has none."""
        beside = self._beside.get(quote)
        if not beside:
            return None
        marks = [mark for mark in beside.marks if self._is_citation(mark)]
        if not marks and beside.lead_in and self._is_citation(beside.lead_in):
            marks = [beside.lead_in]
        if not marks:
            return None
        first, *others = map(self._resolve, marks)
        rivals = [b for a, b in zip(marks[1:], others, strict=True) if a.kind == marks[0].kind]
        if marks[0].kind != "note" and any(each.source != first.source for each in rivals):
            text = " ".join(mark.text for mark in sorted(marks))
            return Citation(text, problem="names several works")
        if marks[0].kind != "note" and addresses(marks[0].content) and not first.pages:
            # What follows a link may give the page, or name a source where the link names none.
            fuller = (each for each in others if each.source and first.source in ("", each.source))
            return next(fuller, first)
        return first

    def _marks(
        self, document: Document, text: str, run: Span, quotes: Sequence[Span]
    ) -> list[CitationMark]:
        labels = self._references.labelled
        marks = find_marks(text, *run, labels)
        links = links_in(document, text[slice(*run)], run[0])
        return with_links(text, marks, links, quotes, labels)

    def _read_run(
        self, text: str, offset: int, marks: list[CitationMark], quotes: Sequence[Span]
    ) -> list[CitationMark]:
        """Assign citation marks to the quotes of the body or a note, and return the author's marks.

        A mark inside a quote that does not cite it was copied from the source, and is left out.
        """
        # Quotation marks inside a citation enclose a title, and not a quote.
        quotes = [span for span in quotes if not _covers(marks, *span)]
        found = list(CitationAssigner(text, offset, marks, quotes))
        self._beside.update(zip(quotes, found, strict=True))
        owned = {mark for each in found for mark in each.marks}
        return [
            mark
            for mark in marks
            if mark in owned
            or mark.kind == "note"
            or not (mark.kind == "page" or _covers(quotes, mark.start, mark.end))
        ]

    def _read_note(
        self, document: Document, text: str, note: Note, quotes: Sequence[Span]
    ) -> list[CitationMark]:
        """Assign citations to the quotes inside a note, and return the marks that cite them.

        A note may also cite without brackets, before its quote or after it.
        """
        first, last = (bisect_left(document.asides, (at,)) for at in note[:2])
        own = text[note.start : note.end]
        own = blanked(own, document.asides[first:last], note.start, {"marker", "number"})
        own = re.sub(r"^\[\^[^\]]*\]:", lambda found: BLANK * len(found[0]), own)
        marks = self._marks(document, text, note[:2], quotes)
        self._read_run(own, note.start, marks, quotes)
        quotes = [span for span in quotes if span in self._beside]
        edges = [note.start, *(at for span in quotes for at in span), note.end]
        gaps = [
            own[a - note.start : b - note.start]
            for a, b in zip(edges[::2], edges[1::2], strict=True)
        ]
        cited, taken = [], False
        for index, span in enumerate(quotes):
            # What comes before a semicolon may have gone to the quote before.
            before = gaps[index].partition(";")[2] if taken else gaps[index]
            after, beside = gaps[index + 1], self._beside[span]
            if _INTRODUCTION.search(before):
                words, taken = before.rpartition(";")[2], False
            else:
                closed = index + 1 == len(quotes) or ";" in after
                words, taken = after.partition(";")[0] if closed else "", True
            words = plain(words).strip(_EDGES).rstrip("(").lstrip(".) ").strip()
            gap = text[span[1] : beside.marks[0].start] if beside.marks else "none"
            bracketed = not re.search(r"\w", gap) or (taken and beside.lead_in)
            if not bracketed and words[:1].isupper() and _SPECIFIC.search(words):
                beside = self._beside[span] = NearbyCitations(
                    [CitationMark(*span, "note", words, words)], None, ""
                )
            cited += [*filter(None, [beside.lead_in]), *beside.marks]
        return cited

    def _is_citation(self, mark: CitationMark) -> bool:
        """Whether `mark` really cites a work, and is not just a remark or a name in brackets."""
        if mark.kind == "page":
            return bool(own_pages(mark))
        if mark.kind in ("label", "link") or addresses(mark.content) or refers_back(mark):
            return True
        if mark.kind != "note":
            return bool(_SPECIFIC.search(mark.content)) or self._resolver.knows(mark.content)
        found = self._resolve(mark)
        return found.problem != NO_SOURCE or bool(found.pages or _TITLED.search(mark.content))

    def _resolve(self, mark: CitationMark) -> Citation:
        if mark not in self._resolved:
            if not refers_back(mark):
                self._resolved[mark] = self._resolver.resolve(mark)
            else:
                # In order, so that a long chain of them does not recurse.
                while self._settled < self._index.get(mark, 0):
                    self._settled += 1
                    if refers_back(earlier := self._order[self._settled - 1]):
                        self._resolve(earlier)
                self._resolved[mark] = self._refer_back(mark)
        return self._resolved[mark]

    def _refer_back(self, mark: CitationMark) -> Citation:
        """Resolve "ibid." or a bare page number, from the speaker or the citation before it."""
        pages, owner = own_pages(mark), self._owners.get(mark)
        if owner and mark.kind == "page":
            if owner.lead_in:
                lead = self._resolve(owner.lead_in)
                return lead._replace(text=f"{lead.text} … {mark.text}", pages=pages)
            year = re.match(YEAR, mark.content)
            if owner.speaker:
                name = f"{owner.speaker} {year[0] if year else ''}"
                named = self._resolver.named(mark.text, name, pages)
                return named._replace(text=f"{owner.speaker} … {mark.text}")
            if year:
                return Citation(mark.text, "", pages, "names no author")
        earlier = self._before(mark)
        if not earlier or not all(map(self._resolver.is_one_work, earlier)):
            return Citation(mark.text, "", pages, _NOTHING_BEFORE)
        found = [self._resolve(each) for each in earlier]
        if problem := next((each.problem for each in found if each.problem), ""):
            return Citation(mark.text, "", pages, problem)
        if len(sources := sorted({each.source for each in found})) > 1:
            return Citation(mark.text, "", pages, unresolved(sources))
        # A page alone may be of a work that the sentence names in passing.
        for name in owner.names if owner and mark.kind == "page" else ():
            other = self._resolver.named(mark.text, name, pages).source
            if other != sources[0] and (other or self._resolver.knows(name)):
                return Citation(mark.text, "", pages, _NOTHING_BEFORE)
        # "Ibid." alone means the same page too, and "ibid., ch. 3" does not.
        same_page = not re.search(r"\d", mark.content)
        return Citation(mark.text, sources[0], found[0].pages if same_page else pages)

    def _before(self, mark: CitationMark) -> list[CitationMark]:
        """Return the earlier citations that an "ibid." at `mark` may refer to.

        One is the last citation. If that is in a note and `mark` is in the body, or the reverse,
        the last citation on the side of `mark` is returned too.
        """
        found: list[CitationMark] = []
        for index in reversed(range(self._index.get(mark, 0))):
            earlier = self._order[index]
            alike = (earlier in self._in_notes) == (mark in self._in_notes)
            if (alike or not found) and self._is_citation(earlier):
                found.append(earlier)
                if alike:
                    break
        return found


def _covers(spans: Sequence[Span] | Sequence[CitationMark], start: int, end: int) -> bool:
    """Whether one of `spans`, which are sorted and do not overlap, contains `start` to `end`."""
    index = bisect_left(spans, (start + 1,)) - 1
    return index >= 0 and end <= spans[index][1]


def _without(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with these spans blanked out."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = BLANK * (end - start)
    return "".join(characters)
