"""Finds the quotes in an essay or a model's answer: in quotation marks, or as Markdown blocks."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fuzzy_formats.lists import Place, Quote

_Span = tuple[int, int]

_LINE_END = re.compile(r"\r\n?|\n")
_WORD = re.compile(r"[^\W_]")
# Code, link targets and HTML tags, whose marks quote nobody.
_MARKUP = re.compile(
    r"""^[ \t>]*+(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n(?s:.*?)^[ \t>]*+(?P=fence)[`~]*+
      |(?<!`)(?P<ticks>`++)(?:(?!\n[ \t]*\n|'')(?s:.)){1,1000}?(?<!`)(?P=ticks)(?!`)
      |(?<=\])\([^\s()]++[ ]"[^"\n]*+"\)
      |<[a-zA-Z][\w-]*+(?:\s++[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'))++\s*+/?>""",
    re.MULTILINE | re.VERBOSE,
)
_LINK = re.compile(r"\[([^\[\]]*+)\]\((?:https?://|[#/])[^()]*+\)")
# A line with no marker still belongs to the block if it carries on a sentence.
_BLOCK = re.compile(
    r"(?:^[ \t]*>.*+\n?(?:(?:(?<=[\w,;-]\n)|(?<=[\w,;-] \n))[ \t]*[a-z].*+\n?)*)+", re.MULTILINE
)
_MARKER = re.compile(r"^(?:[ \t]*>)+ ?", re.MULTILINE)
_CREDIT = re.compile(r"\n[ \t*_]*+(?:--|[—–―])[ \t*_]*+[^\Wa-z][^\n]{0,120}\s*\Z")
_ALERT = re.compile(r"\s*\[![A-Za-z]+\]")

_FAMILIES = {
    mark: marks for marks in ('"“”„＂', "'‘’‚", "«»", "‹›", "「」", "『』") for mark in marks
}
_SINGLE, _OPENING = _FAMILIES["'"], "“„‘‚«‹「『"
# German closes with the marks that others open with.
_REVERSED = {"„": "“", "‚": "‘", "»": "«", "›": "‹"}
_MARK = re.compile(f"[{''.join(_FAMILIES)}]")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|\n[ \t]*(?:#+|[-*]|\d+\.) +(?=[^a-z])|\u2029")
_NEW_LINE = re.compile(r"[\n.!?:][ \t]*\n[ \t]*\Z")
_ELISION = re.compile(r"(?i)(?:t(?:is|was|were|will|would|ill?)|em|n|cause|bout|\d\ds?)\b")
# Where a closing mark may be an inch mark, a possessive or a dropped "g" instead.
_MEASURE = re.compile(r"(?<=[\d¼½¾]).")
_APOSTROPHE = re.compile(r"(?:(?<=[sS])|(?<=in)|(?<=\b[no])).\s+\w")
_DEEPEST, _LOOK_AHEAD = 8, 20
# How far a quotation may run over paragraphs that do not each reopen it.
_LONGEST_UNMARKED = 1_500


def extract_quotes(text: str) -> list[Quote]:
    """The outermost quotes, in order. An id is the line number, or "7.2" for line 7's second."""
    prose = _prose(text)
    blocks = [found.span() for found in _BLOCK.finditer(prose)]
    found = [each for start, end in blocks for each in _block_quotes(text, prose, start, end)]
    for start, end in _between(blocks, len(text)):
        found += [(a, b, _unmarked(text, a, b, again)) for a, b, again in _scan(prose, start, end)]
    line_at, seen = line_finder(text), Counter[int]()
    quotes = []
    for start, end, words in sorted(found):
        if _WORD.search(prose, start, end):
            start += len(text[start:end]) - len(text[start:end].lstrip())
            end = start + len(text[start:end].rstrip())
            line = line_at(start)
            seen[line] += 1
            name = f"{line}.{seen[line]}" if seen[line] > 1 else str(line)
            quotes.append(Quote(_LINK.sub(r"\1", words).strip(), name, "", Place(start, end, line)))
    return quotes


def unclosed_lines(text: str, quotes: Iterable[Quote]) -> list[int]:
    """The lines that surely open a quotation, outside all of the text's `quotes`."""
    prose, line_at, lines = _prose(text), line_finder(text), set()
    places = [quote.place[:2] for quote in quotes if quote.place]
    for start, end in _between(places, len(text)):
        for found in _MARK.finditer(prose, start, end):
            mark = _read_mark(prose, found.start())
            sure = mark.opens and not (mark.closes or mark.doubtful or mark.family == _SINGLE)
            if sure and _WORD.match(prose, found.end(), end):
                lines.add(line_at(mark.at))
    return sorted(lines)


def _prose(text: str) -> str:
    """With code and markup blanked out. It keeps the length of `text`, so spans hold in both."""
    lines = text.replace("\r\n", " \n").replace("\r", "\n")
    return _MARKUP.sub(lambda found: re.sub(r"\S", "\0", found[0]), lines)


def line_finder(text: str) -> Callable[[int], int]:
    """Gives the line, from 1, at an offset in `text`."""
    starts = [found.end() for found in _LINE_END.finditer(text)]
    return lambda offset: bisect_right(starts, offset) + 1


def _between(spans: Iterable[_Span], end: int, start: int = 0) -> Iterator[_Span]:
    for first, last in spans:
        yield start, first
        start = last
    yield start, end


def _unmarked(text: str, start: int, end: int, marks: Iterable[_Span]) -> str:
    inside = [(a, b) for a, b in marks if start <= a and b <= end]
    return "".join(text[a:b] for a, b in _between(inside, end, start))


def _block_quotes(text: str, prose: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    markers = [found.span() for found in _MARKER.finditer(prose, start, end)]
    body = _MARKER.sub(lambda found: " " * len(found[0]), prose[start:end])
    if _ALERT.match(body):
        return
    if credit := _CREDIT.search(body):
        body = body[: credit.start()]
    spans = _scan(body, 0, len(body))
    # A block that only sets off quotations, perhaps several, stands for those.
    outside = _between([(a, b) for a, b, _ in spans], len(body))
    if any(_WORD.search(body, a, b) for a, b in outside):
        spans = [(len(body) - len(body.lstrip()), len(body.rstrip()), [])]
    for a, b, again in spans:
        inside = markers[bisect_left(markers, (start + a,)) : bisect_left(markers, (start + b,))]
        marks = sorted(inside + [(start + c, start + d) for c, d in again])
        yield start + a, start + b, _unmarked(text, start + a, start + b, marks)


class _Mark(NamedTuple):
    """A quotation mark, and what the characters around it allow it to be."""

    at: int
    sign: str
    family: str
    opens: bool
    closes: bool
    doubtful: bool  # it may be no quotation mark at all


class _Open(NamedTuple):
    mark: _Mark
    again: list[_Span]  # the marks that reopen it in later paragraphs


def _scan(text: str, start: int, end: int) -> list[tuple[int, int, list[_Span]]]:
    """The spans inside outermost pairs. A mark that is never closed hides nothing after it."""
    marks = [_read_mark(text, found.start()) for found in _MARK.finditer(text, start, end)]
    marks = [mark for mark in marks if mark.opens or mark.closes or mark.sign in "“‘«‹"]
    spans: list[tuple[int, int, list[_Span]]] = []
    stack: list[_Open] = []
    for index, mark in enumerate(marks):
        if stack and _reopens(text, stack[0].mark, mark):
            stack[0].again.append((mark.at, mark.at + 1))
            del stack[1:]
            continue
        if stack and _PARAGRAPH_END.search(text, marks[index - 1].at, mark.at):
            stack = stack[:1] if _outlasts_paragraph(stack[0].mark, mark) else []
        kin = [depth for depth, each in enumerate(stack) if each.mark.family == mark.family]
        if kin and _closes(stack[kin[-1]].mark, mark):
            opener, again = stack[kin[-1]]
            following = marks[index + 1 : index + _LOOK_AHEAD]
            if mark.doubtful and (opener.doubtful or _closed_later(text, mark, following)):
                continue
            while spans and spans[-1][0] > opener.at:
                spans.pop()
            spans.append((opener.at + 1, mark.at, again))
            del stack[kin[-1] :]
        elif mark.opens and not (kin and mark.doubtful):
            stack = [*stack[-_DEEPEST:], _Open(mark, [])]
    return spans


def _read_mark(text: str, at: int) -> _Mark:
    sign, family = text[at], _FAMILIES[text[at]]
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    leads = not after.isspace() and (
        before.isspace() or (before in "([{*_/—–-" and after.isalnum())
    )
    trails = not before.isspace() and (
        after.isspace() or (before.isalnum() and not after.isalnum())
    )
    if family == _SINGLE:
        opens = sign != "’" and not trails and not before.isalnum() and not after.isspace()
        closes = sign != "‚" and not before.isspace() and not after.isalnum()
        if sign in "‘’" and max(before, after) >= "\u3000":  # these scripts have no apostrophe
            opens, closes = sign == "‘", sign == "’"
        doubtful = _ELISION.match(text, at + 1) if opens else _APOSTROPHE.match(text, at)
        measure = closes and _MEASURE.match(text, at)
        return _Mark(at, sign, family, opens, closes and sign != "‘", bool(doubtful or measure))
    if sign in _OPENING:
        return _Mark(at, sign, family, True, False, False)
    if sign in '"＂':
        measure = _MEASURE.match(text, at)
        adrift = before.isspace() and after.isspace()
        return _Mark(
            at, sign, family, not trails and not measure, not leads, bool(measure or adrift)
        )
    measure = sign == "”" and _MEASURE.match(text, at)
    return _Mark(at, sign, family, leads and sign in "”»›", True, bool(measure))


def _closes(opener: _Mark, mark: _Mark) -> bool:
    return mark.closes or _REVERSED.get(opener.sign) == mark.sign


def _reopens(text: str, opener: _Mark, mark: _Mark) -> bool:
    """A long quotation opens each of its paragraphs, and closes only the last."""
    alike = mark.sign == opener.sign and mark.opens and not (opener.doubtful or mark.doubtful)
    if not alike or not _NEW_LINE.search(text, max(mark.at - 40, 0), mark.at):
        return False
    last = text.rfind(mark.sign, opener.at, mark.at)
    return len(_PARAGRAPH_END.findall(text, last, mark.at)) <= 1


def _outlasts_paragraph(opener: _Mark, mark: _Mark) -> bool:
    """Stanzas are quoted with one pair of marks, but only a sure pair is trusted so far."""
    if opener.doubtful or opener.family == _SINGLE or mark.at - opener.at > _LONGEST_UNMARKED:
        return False
    return mark.family != opener.family or (_closes(opener, mark) and not mark.doubtful)


def _closed_later(text: str, mark: _Mark, following: list[_Mark]) -> bool:
    """Whether the paragraph has a sure closing mark that would otherwise be left over."""
    for other in following:
        if other.family == mark.family and not other.doubtful:
            ends = other.closes and not other.opens
            return ends and not _PARAGRAPH_END.search(text, mark.at, other.at)
    return False
