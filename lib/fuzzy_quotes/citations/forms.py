"""Finds whatever in an essay has the form of a citation."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import regex

from fuzzy_core.asides import BLANK, blanked, outermost
from fuzzy_documents.documents import Document, Inline
from fuzzy_quotes.citations.links import with_targets
from fuzzy_quotes.citations.patterns import (
    IBID,
    NAME,
    OTHER_PLACE,
    PAGE_WORD,
    PAGES,
    PART,
    REMARK,
    URL,
    YEAR,
    addresses,
    plain,
)

Kind = Literal["note", "label", "named", "narrative", "link", "page"]

_AUTHORS = rf"{NAME}(?:(?:,?\s(?:and|\\?&)\s|,\s(?={NAME},?\s(?:and|&))|\s){NAME}){{0,5}}"
_AUTHORS += r"(?:\set\sal\.?(?:['’]s)?)?"
_INSIDE = r"(?:[^()]|\([^()]{0,300}+\)){1,300}+"
_FORMS = regex.compile(
    rf"""\\(?P<command>[a-zA-Z]{{0,6}}[cC]ite[a-z]{{0,6}})\*?(?:\[(?P<option>[^\]]{{0,80}})\]){{0,2}}
          \{{(?P<keys>[^{{}}]{{1,200}})\}}
      |\\href\{{(?P<target>[^{{}}]++)\}}\{{[^{{}}]*+\}}
      |(?<!!)\[(?P<words>[^\[\]]{{0,300}}+|\[\d++\])\]
          \((?P<target>(?:[^\s()]|\([^\s()]*+\))++)(?:\s"[^"\n]*+")?\)
      |(?<=["”»]\]\()(?P<target>[^\s()]++)\)
      |(?:\\url\{{|<)?(?P<target>{URL})[}}>]?
      |(?:\\?\[|\{{\[\}})(?P<label>[^\[\]{{}}\\]{{1,100}}+)(?:\\?\]|\{{\]\}})
      |(?P<legal>[*_]?\b{IBID}[*_]?(?:,?\s(?:{PAGE_WORD})?{PAGES})?
          |\b(?:{NAME}\.?\s){{0,5}}+(?:v\.\s[^,\n]{{1,80}}+|{NAME})?[*_]?,\s
           \d{{1,4}}\s(?:\p{{Lu}}[\w.]*+\s){{1,3}}
           (?:at\s{PAGES}|\d++(?:,\s{PAGES})?\s\([^()]{{0,40}}\d{{4}}\)))
      |(?=[—–―-])(?<=^[>\ \t*_]*|["”][*_]*\ )(?:[—–―]|--++)[\ *_]*+
          (?P<credit>{_AUTHORS}[*_]*+(?:(?:,|\ \().{{1,200}})?)(?=\.?[\ \r]*$)
      |\((?P<round>{_INSIDE})\)""",
    regex.VERBOSE | regex.MULTILINE,
)
_MORE = regex.compile(
    rf"(?P<pages>,?\s?\({PAGE_WORD}{PAGES}\)|,\s{PAGE_WORD}{PAGES})?(?:\.?\s?\({REMARK}\)){{0,3}}"
)
_AUTHORS_BEFORE = regex.compile(rf"\b({_AUTHORS})[*_]?\s\Z")
_DATED = regex.compile(rf"(?:{YEAR}|n\.d\.)(?:/{YEAR})?(?:[,:;].*)?")
_PAGE_ONLY = regex.compile(rf"(?:{PAGE_WORD}|(?!{YEAR})){PAGES}(?:[,;]\s{REMARK})?")
_SIGNAL = r"(?i:(?:see(?:\salso)?|cf\.|e\.g\.|(?:as\s)?(?:qtd\.|quoted|cited)\s(?:in|by)),?\s)?"
_NAMED = regex.compile(
    rf"{_SIGNAL}(?:{IBID}|(?!{PART}\s?[\dA-Z]\b|{PART}\s?\d)[\"“‘]?{NAME}[^;]{{0,120}}?"
    rf"(?:[\s,:”\"]{PAGE_WORD}?(?:{OTHER_PLACE}|{PAGES}(?:n\d++)?)"
    rf"|\s{YEAR}|\sn\.d\.)(?:$|[,;:]))"
)
_NUMBERS = regex.compile(r"[1-9]\d{0,2}(?:\s?[,;:–-].*)?|-?@.*")
_FOOTNOTE = regex.compile(
    r"\\(?:foot|end)note(?:\[\d+\])?(\{((?:[^{}]++|(?<!\\footnote)(?1))*+)\})"
)


class CitationMark(NamedTuple):
    """Something in an essay that looks like a citation, such as "(Hale 7)", "[2]" or a link."""

    start: int
    end: int
    kind: Kind
    text: str  # as it is shown
    content: str  # without its brackets


class Note(NamedTuple):
    """The span of a footnote or an endnote, and the marker in the text that calls it."""

    start: int
    end: int
    marker: CitationMark | None


def read_notes(document: Document) -> tuple[list[Note], list[CitationMark]]:
    """Return a document's notes, and a citation mark for each note marker in its text.

    Numbering may restart in each chapter, so markers and notes with one label are paired in order.
    """
    text, notes, markers = document.text, dict[int, Note](), []
    asides = list(outermost(document.asides))
    labelled = defaultdict(list)
    for aside in asides:
        if aside.kind == "note":
            labelled[aside.label].append(aside)
            notes[aside.start] = Note(aside.start, aside.end, None)
    calls = defaultdict(list)
    for aside in asides:
        if aside.kind == "marker":
            calls[aside.label].append(aside)
    for label, own in calls.items():
        for index, call in enumerate(own):
            if not (choices := labelled[label]):
                markers.append(CitationMark(call.start, call.end, "label", label, label))
                continue
            if len(choices) != len(own):
                index = min(bisect_left(choices, (call.start,)), len(choices) - 1)
            note = choices[index]
            words = _note_text(document, note.start, note.end)
            markers.append(CitationMark(call.start, call.end, "note", words, words))
            if not notes[note.start].marker:
                notes[note.start] = Note(note.start, note.end, markers[-1])
    for found in _FOOTNOTE.finditer(text):
        if not any(at in notes for at in range(found.start(), found.start(2) + 1)):
            markers.append(CitationMark(*found.span(), "note", plain(found[2]), found[2]))
            notes[found.start(2)] = Note(*found.span(2), markers[-1])
    return sorted(notes.values(), key=lambda note: note.start), markers


def _note_text(document: Document, start: int, end: int) -> str:
    first, last = (bisect_left(document.asides, (at,)) for at in (start, end))
    text = blanked(document.text[start:end], document.asides[first:last], start, {"marker"})
    text = with_targets(document, text, start)
    return " ".join(re.sub(rf"^\[\^[^\]]*\]:|[{BLANK}↩\ufe0e]", "", text).split())


def find_marks(text: str, start: int, end: int, labels: Collection[str]) -> Iterator[CitationMark]:
    """Yield the citation marks in a span of `text`, in order.

    `labels` are the labels of the entries in the essay's reference list.
    """
    at = done = start
    while found := _FORMS.search(text, at, end):
        if not (mark := _read(found, labels, done)):
            at = found.start() + 1
            continue
        yield (mark := _completed(mark, text, end))
        at = done = mark.end


def with_links(
    text: str,
    marks: Iterable[CitationMark],
    links: Iterable[Inline],
    quotes: Sequence[tuple[int, int]],
    labels: Collection[str],
) -> list[CitationMark]:
    """Merge a document's hyperlinks into its citation marks, and return them all in order.

    A link inside a mark adds its address to that mark. Another link may become a mark of its own.
    """
    found = [_after_its_quote(mark, text, quotes) for mark in marks]
    for start, end, target in links:
        at = bisect_left(found, (end,)) - 1
        index = bisect_left(quotes, (end,)) - 1
        first, last = quotes[index] if index >= 0 else (0, 0)
        titled = at >= 0 and found[at].start < first < found[at].end  # it is in a citation
        if start < last and not re.search(r"\w", text[first:start] + text[end:last]) and not titled:
            # The quote is the link's text. A link on part of a quote may be its source's own.
            insort(found, CitationMark(last + 1, last + 1, "link", target, target))
        elif at >= 0 and start < (mark := found[at]).end:
            if mark.kind == "page" or (mark.kind == "label" and _label(mark) not in labels):
                # A link whose text is a bare number is a numbered reference, and not a page.
                paged = regex.match(PAGE_WORD, mark.content)
                pages = mark.content if paged else mark.content.partition(",")[2]
                found[at] = mark._replace(kind="link", content=f"{target} {pages}")
            elif mark.kind != "label" and not regex.match(IBID, mark.content):
                found[at] = mark._replace(content=f"{mark.content} {target}")
        elif last <= start:
            mark = CitationMark(start, end, "link", "", f"{target} {plain(text[start:end])}")
            mark = _completed(mark, text, found[at + 1].start if found[at + 1 :] else len(text))
            found.insert(at + 1, mark._replace(text=f"{mark.text} <{target}>"))
    return found


def _after_its_quote(
    mark: CitationMark, text: str, quotes: Sequence[tuple[int, int]]
) -> CitationMark:
    """Move a LaTeX link whose text is a quote to just after the quote, so that it cites it."""
    if mark.kind != "link" or not text.startswith("\\href", mark.start):
        return mark
    target = mark.content.partition(" ")[0]
    for start, end in quotes[bisect_left(quotes, (mark.start,)) :][:1]:
        around = text[mark.start : start].partition("}")[2] + text[end : mark.end]
        if end < mark.end and not re.search(r"\w", around):
            return CitationMark(end + 1, mark.end, "link", target, target)
    return mark


def _label(mark: CitationMark) -> str:
    return re.split("[,;:–-]", mark.content)[0].strip()


def _completed(mark: CitationMark, text: str, end: int) -> CitationMark:
    """Extend `mark` over the page numbers and remarks that follow it, and fill in its `text`."""
    more = _MORE.match(text, mark.end, end)
    assert more
    pages = f", {more['pages'].strip(' ,()')}" if more["pages"] else ""
    shown = " ".join(text[mark.start : more.end()].replace(BLANK, "").split())
    return mark._replace(end=more.end(), text=shown, content=mark.content + pages)


def _read(found: regex.Match[str], labels: Collection[str], earliest: int) -> CitationMark | None:
    """Turn a match of `_FORMS` into a citation mark, or return None if it is no citation."""

    def mark(kind: Kind, content: str, start: int = found.start()) -> CitationMark:
        return CitationMark(start, found.end(), kind, "", content)

    if found["keys"]:
        if found["command"] == "nocite":
            return None
        keys = ";".join(f"@{key.strip()}" for key in found["keys"].split(","))
        return mark("label", f"{keys}: {plain(found['option'] or '')}")
    if target := found["target"]:
        words = plain(found["words"] or "")
        # A quote that is a link's text is not part of its citation.
        if not addresses(target) or words.endswith(('"', "”", "»")):
            return None
        return mark("link", f"{target} {words}")
    if found["label"]:
        label = plain(found["label"])
        if _NUMBERS.fullmatch(label) or label.partition(",")[0] in labels:
            return mark("label", label)
        return mark("named", label) if addresses(label) or _NAMED.match(label) else None
    if words := found["legal"] or found["credit"]:
        return mark("named", plain(words))
    words = plain(found["round"])
    if _DATED.fullmatch(words):
        near = max(earliest, found.start() - 150)
        if authors := _AUTHORS_BEFORE.search(found.string, near, found.start()):
            return mark("narrative", f"{plain(authors[1])} {words}", authors.start())
        return mark("page", words)
    if _PAGE_ONLY.fullmatch(words):
        return mark("page", words)
    if addresses(words) and not re.search(r'["“].{30}', words):
        return mark("named", words)
    title_or_name = regex.fullmatch(_AUTHORS, words) and not words.isupper()
    return mark("named", words) if title_or_name or _NAMED.match(words) else None
