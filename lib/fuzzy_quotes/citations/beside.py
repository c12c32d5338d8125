"""Decides which citation belongs to which quote."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from fuzzy_core.asides import BLANK
from fuzzy_quotes.citations.forms import CitationMark
from fuzzy_quotes.citations.patterns import NAME, plain

Span = tuple[int, int]

_MARK, _QUOTED = "\x01", "\x02"
_CLOSERS = "\"'”’“‘»«›‹」』"
_TRIM = rf"[{_CLOSERS}*_}}\]{BLANK}]"
_ADJOINING = re.compile(rf"(?:{_TRIM}|[ \t\xa0~.,;:!?(–-])*+(?:\\end\{{\w+\}}|[\s>{BLANK}(])*+")
_TAIL = re.compile(rf"(?:{_TRIM}|[\s.])*+")
_ALONE = re.compile(rf"(?:{_TRIM}|[ \t{_MARK})])*+(?:[.,;\r\n]|\Z)")
_BREAK = regex.compile(
    rf"(?<!\b(?:\p{{Lu}}|al|pp?|cf|vs?|e\.g|i\.e|Mrs?|Ms|Dr|Prof|St))[.!?](?:{_TRIM}|\))*+"
    rf"(?:{_MARK}++|\ {_MARK}++(?=\.?\s*+(?:\n|\Z|\p{{Lu}})))*+(?=\s++[^\p{{Ll}}]|\s*+\Z)"
    r"|\n[ \t\r>]*+\n|\n[ \t]*+(?:[-*#]++|\d++\.)\ |\u2029"
)
_OPENING = regex.compile(rf"(?r)(?:\\begin\{{\w+\}}|[\s>*_`„{_CLOSERS}{BLANK}])*+")
_CONTRAST = re.compile(
    r"(?i);|\b(?:but|yet|(?:al)?though|whereas|while|unlike|despite|contra\w*|see also|cf)\b"
)
_VERB = (
    r"(?:(?:writ|not|argu|observ|stat|conclud|declar|describ|defin|conced|continu|advis)e[sd]?"
    r"|(?:add|claim|explain|insist|remark|report|warn|call|suggest|maintain|answer|counter|object"
    r"|respond|assert|contend|recall|ask|comment|point)(?:s|ed)?"
    r"|thinks?|thought|believe[sd]?|[a-z]{3,}(?:s|ed)(?=\sthat\b)"
    r"|says?|said|wrote|puts?|repl(?:y|ies|ied)|holds?|held|finds?|found|tells?|told)\b"
)
_NAMES = rf"{NAME}(?:\s(?:and\s|&\s)?{NAME}){{0,4}}(?:\set\sal\.)?"
_ANY_NAMES = regex.compile(rf"\b{_NAMES}")
_SPEAKER = regex.compile(
    rf"\b(?:[Aa]ccording\sto|words\sof|For)\s(?:the\s)?({_NAMES})"
    rf"|\b({_NAMES})(?:,\s[^,]{{1,40}},)?(?:\s(?:\w+ly|also|then|later|ha[sd]))?\s{_VERB}"
    rf"|\b({_NAMES})(?<=['’]s)\s"
)
_SPEAKER_AFTER = regex.compile(rf"\W*+{_VERB}\s({_NAMES})")
_CREDITING = regex.compile(rf"\W*+(?:{_VERB}|as|according\sto|in)\s(?:the\s)?")
_NO_NAME = regex.compile(
    r"(?:(?:He|She|They|It|We|I|You|One|The|This|That|These|As|But|And|Yet|So|In|Then|Later"
    r"|Here|There|Elsewhere|However|Thus|When|While|Although|Both|Also|Again|Since|If|See"
    r"|Unlike|For|Following|\w{4,}ly)(?:['’]s)?(?:,?\s|$))*+"
)
_REACH = 600


class NearbyCitations(NamedTuple):
    """The citation marks that may belong to one quote, and the speaker that its sentence names.

    `marks` follow the quote, the likeliest first. `lead_in` comes before it, as in "Hale (1902)
    says".
    """

    marks: list[CitationMark]
    lead_in: CitationMark | None
    speaker: str
    names: Sequence[str] = ()  # every name in the quote's sentence, before the quote


def bare_name(names: str) -> str:
    """Strip from a name any "'s", and opening words such as "However" that only look like names."""
    found = _NO_NAME.match(names)
    return re.sub(r"['’]s\b", "", names[found.end() if found else 0 :])


class CitationAssigner:
    """Yields the `NearbyCitations` of each quote in an essay's body, or in one of its notes."""

    def __init__(
        self, text: str, offset: int, marks: Sequence[CitationMark], quotes: Sequence[Span]
    ):
        self._text, self._offset, self._quotes = text, offset, quotes
        self._marks, self._starts = marks, [mark.start - offset for mark in marks]
        masked = list(text)
        for start, end in quotes:  # a quote's last mark may end the sentence too
            masked[start - offset : end - offset - 1] = _QUOTED * (end - start - 1)
        for mark in marks:
            masked[mark.start - offset : mark.end - offset] = _MARK * (mark.end - mark.start)
        self._masked = "".join(masked)

    def __iter__(self) -> Iterator[NearbyCitations]:
        spans = [(start - self._offset, end - self._offset) for start, end in self._quotes]
        free = 0  # what comes before this is an earlier quote's
        for index, (start, end) in enumerate(spans):
            stop = spans[index + 1][0] if index + 1 < len(spans) else len(self._text)
            opening = self._sentence_start(min(free, start), start)
            lead_in = self._lead_in(opening, start)
            marks = self._adjoining(end, stop) + self._closing(start, end)
            if not marks and (later := self._later(end, stop)):
                marks = [later] if later.kind == "page" or not lead_in else []
            after = _SPEAKER_AFTER.match(self._masked, end, stop)
            speaker = bare_name(after[1]) if after else self._speaker(opening, start)
            names = map(bare_name, _ANY_NAMES.findall(self._masked, opening, start))
            yield NearbyCitations(marks, lead_in, speaker, list(filter(None, names)))
            free = max([end - 1, *(mark.end - self._offset for mark in marks)])

    def _within(self, start: int, end: int) -> Sequence[CitationMark]:
        return self._marks[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _adjoining(self, end: int, stop: int) -> list[CitationMark]:
        """Return the citation marks that directly follow the quote that ends at `end`."""
        marks: list[CitationMark] = []
        for mark in self._within(end, stop):
            start = mark.start - self._offset
            if mark.kind == "narrative" or not _ADJOINING.fullmatch(self._text, end, start):
                break
            gap, alone = self._text[end - 1 : start], _ALONE.match(self._masked, start)
            # It may open the next sentence, or number the next item of a list.
            if not alone and (
                re.search(r"(?s)[.!?].*\n|\n\s*\n", gap)
                or (mark.kind == "link" and re.search(r"[.!?].*\s", gap))
                or (mark.content.isdecimal() and mark.kind == "page" and re.search("[,;]", gap))
            ):
                break
            marks.append(mark)
            end = mark.end - self._offset
        return marks

    def _closing(self, start: int, end: int) -> list[CitationMark]:
        """Return the citation marks at the end of a quote but inside it, as in a block quote.

        Inside quotation marks, only a note's marker counts.
        """
        marked = self._text[end : end + 1] in set(_CLOSERS)
        marks: list[CitationMark] = []
        for mark in reversed(self._within(start + 1, end)):
            last = min(mark.end - self._offset, end)
            if not _TAIL.fullmatch(self._text, last, end) or (marked and mark.kind != "note"):
                break
            marks.append(mark)
            end = mark.start - self._offset
        # The last is the author's. One before it may be the source's own.
        return marks if marks and marks[0].kind == "label" else marks[:1]

    def _later(self, end: int, stop: int) -> CitationMark | None:
        """Return a mark later in the quote's sentence, if it plainly belongs to the quote."""
        ending = _BREAK.search(self._masked, end - 1, min(stop + 1, end + _REACH))
        last = ending.end() if ending else stop
        shared = last >= stop < len(self._text)  # with the next quote
        for mark in self._within(end, min(last, end + _REACH)):
            start = mark.start - self._offset
            gap = self._masked[end:start]
            if _CONTRAST.search(gap) or re.search(r"[.!?].*\n", self._masked[end - 1 : start]):
                return None
            if _CREDITING.fullmatch(gap) and not (shared and mark.kind == "narrative"):
                return mark
            if mark.kind not in ("narrative", "link") and _ALONE.match(self._masked, start):
                return None if shared else mark
        return None

    def _sentence_start(self, free: int, start: int) -> int:
        """Return where the sentence that leads into the quote at `start` begins, from `free` on.

        For a block quote, that is the last sentence of the paragraph before.
        """
        opening = _OPENING.match(self._masked, free, start)
        last = opening.start() if opening else start
        free = max(free, last - _REACH)
        return max([free, *(found.end() for found in _BREAK.finditer(self._masked, free, last))])

    def _lead_in(self, opening: int, start: int) -> CitationMark | None:
        """Return the citation mark that introduces the quote at `start`, or None."""
        marks = [mark for mark in self._within(opening, start) if mark.kind != "page"]
        if not marks:
            return None
        mark = marks[-1]
        first, end = mark.start - self._offset, mark.end - self._offset
        gap = self._masked[end:start]
        if mark.kind in ("link", "named", "note") and not regex.search(
            rf"{_VERB}|:|^\W*$", gap.replace(_QUOTED, "")
        ):
            return None
        disowned = _CONTRAST.search(gap) or re.search(
            r"(?i)\b(?:unlike|contra\w*|against|pace)\b",
            self._text[max(first - 14, opening) : min(first + 8, end)],
        )
        return None if disowned or self._speaker(end, start) else mark

    def _speaker(self, start: int, end: int) -> str:
        """Return the last name that a span gives as a speaker, as in "Hale writes", or ""."""
        found = _SPEAKER.findall(plain(self._masked[start:end]) + " ")
        return next(filter(None, (bare_name("".join(each)) for each in reversed(found))), "")
