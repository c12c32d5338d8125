"""Takes footnotes out of the body, and finds the marker of each."""

import re
from collections.abc import Sequence

from fuzzy_engine.sources.composer import takes_power
from fuzzy_engine.sources.readers.pdf.lines import SMALLER, Line, Note, Page, Span

_LABEL = re.compile(r"[\[(]?(\d{1,4}(?!\d|[.,]\d)|[*∗†‡§¶‖]{1,3}|(?:[ivx]+|[a-z])\b)[\]).]?\s*")
_FINISHED = re.compile(r"[.!?。][\"'”’)\]]*\s*\Z")


def take_notes(pages: Sequence[Page], size: float) -> None:
    last = None
    for page in pages:
        notes = _labelled_notes(page.body, size)
        taken = {line for note in notes for line in note.lines}
        page.body = [line for line in page.body if line not in taken]
        if last and (rest := _continuation(page.body, last, notes)):
            page.body = [line for line in page.body if line not in rest]
            notes.insert(0, Note(last.label, rest))
        page.notes = notes
        last = notes[-1] if notes else None


def _labelled_notes(lines: list[Line], size: float) -> list[Note]:
    """A note starts with a label, and nothing below it is in larger type."""
    markers = _possible_markers(lines)
    starts: dict[Line, str] = {}
    members: set[Line] = set()
    for line in lines:
        raised = line.spans[0].role == "raised"
        if not (raised or markers):
            continue
        head = line.spans[0].text
        if not (found := (_LABEL.fullmatch if raised else _LABEL.match)(head)):
            continue
        label = found[1]
        calls = [each for each in markers.get(label, ()) if each[0].y > line.y]
        small = line.size < SMALLER * max([size, *(each[0].size for each in calls)])
        if not (small + raised + bool(calls) >= 2 and line.text != head[: found.end()]):
            continue
        if not raised and (label in starts.values() or not _is_spaced(found)):
            continue
        below = [each for each in lines if each.y < line.y and each.overlaps(line)]
        if any(each.size * SMALLER > line.size and each.is_prose for each in below):
            continue
        if not calls and not members and not any(each.y > line.y for each in lines):
            continue
        starts[line] = label
        members |= {line, *_beneath(line, lines)}
        if calls:
            calls[0][1].role = "marker"
        rest = Span(head[found.end() :], line.y, line.size)
        line.spans[:1] = Span(found[0], line.y, line.size, "marker"), rest
    notes: list[Note] = []
    for line in filter(members.__contains__, lines):
        if line in starts or not notes:
            notes.append(Note(starts.get(line, ""), []))
        notes[-1].lines.append(line)
    return notes


def _is_spaced(label: re.Match[str]) -> bool:
    return label[0].endswith(" ") or label.end() == len(label.string) or not label[1].isalnum()


def _beneath(first: Line, lines: list[Line]) -> list[Line]:
    """A short note may stand clear of a later line, but not of the column that both are in."""
    column = [each for each in lines if each.y <= first.y and each.overlaps(first)]
    widest = max(column, key=lambda each: each.right - each.left, default=first)
    return [
        each
        for each in lines
        if each.y < first.y and each.overlaps(widest) and each.size * SMALLER <= first.size
    ]


def _possible_markers(lines: list[Line]) -> dict[str, list[tuple[Line, Span]]]:
    """Raised type by its label. Any that could be a power comes after any that could not."""
    raised = [
        (takes_power("".join(each.text for each in line.spans[:at])), line, span)
        for line in lines
        if len(line.spans) > 1
        for at, span in enumerate(line.spans)
        if at and span.role == "raised"
    ]
    markers: dict[str, list[tuple[Line, Span]]] = {}
    for _, line, span in sorted(raised, key=lambda each: each[0]):
        for label in span.text.split(","):
            markers.setdefault(label.strip("[]() "), []).append((line, span))
    return markers


def _continuation(body: list[Line], last: Note, notes: list[Note]) -> list[Line]:
    """The end of the last page's last note: type of its size, set off at the foot of the body."""
    size = max(last.lines, key=lambda line: len(line.text)).size
    if not body:
        return []
    column = notes[0].lines[0] if notes else min(body, key=lambda line: (line.left // 100, line.y))
    upward = sorted((line for line in body if line.overlaps(column)), key=lambda line: line.y)
    count = next((at for at, line in enumerate(upward) if line.size * SMALLER > size), 0)
    if not count or upward[count].y - upward[count - 1].y < 1.5 * size:
        return []
    touches = bool(notes) and upward[0].y - column.y < 1.5 * size
    if _FINISHED.search(last.lines[-1].text) and not touches:
        return []
    return [line for line in body if line.y <= upward[count - 1].y and line in upward]
