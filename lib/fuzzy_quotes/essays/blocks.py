"""Finds block quotes, and the part of each that is quoted."""

import re
from collections import Counter
from collections.abc import Iterator

from fuzzy_core.asides import BLANK
from fuzzy_quotes.essays.manuscript import Manuscript, Run
from fuzzy_quotes.essays.quotation_marks import Span

# A line with no marker still belongs to the block if it carries on a sentence.
_MARKED = re.compile(
    r"(?:^[ \t]*>.*+\n?(?:(?:(?<=[\w,;-]\n)|(?<=[\w,;-] \n))[ \t]*[a-z].*+\n?)*)+", re.MULTILINE
)
_MARKER = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)
_TAGGED = re.compile(r"<blockquote>((?:(?!</?blockquote>).)*+)</blockquote>", re.DOTALL)
_ALERT = re.compile(r"[\s>]*\[![A-Za-z]+\]")

_LINE = re.compile(r"^([ \t]*+)[^\s\x1f].*+", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*+•◦▪]|\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]|\[\^?\w+\]:?)\s")
_NOT_PROSE = re.compile(
    r"[=<>{}\\|\0]|\w\(|\w_\w|\w {4,}\w|\w\t\w|\s--?[a-z]|://|\w/\w+/|^\s*(?:[$#] |import )"
)
_INTRODUCES = re.compile(r":[\s\x1f*_]*(?:\[\^?\w+\])?\s*\Z")
_SENTENCE_END = re.compile(r"""[.!?…][\s"'”’\x1f]*(?:[(\[][^()]*[)\]]\.?\s*)?\Z""")
_LEAST_INDENT, _FEWEST_WORDS, _FEWEST_UNINTRODUCED = 2, 3, 8

_NAME = (
    r"(?:[A-ZÀ-ÖØ-Þ\d][\w'’]*+|(?:pp?|ch|chap|vol|para|n|et al|ibid|qtd|in|at|of|the|and|see|cf|de"
    r"|van|von|[ivxlc]++|emphasis|added|mine|original)\b)"
)
_NAMES = rf"""[*_“"]*+{_NAME}(?:[\s,.;:/&§*_“”"–\x1f-]++{_NAME}){{0,14}}+[.*_”"]*+"""
_CITATION = rf"(?:\({_NAMES}\)|(?:\[\^?\d[\d, –-]*+\]|\[@[^\]]++\]|【[^】]*+】)++)"
_DASH = r"(?:---?|[—–―])"
_LINE_END = r"(?=[ \t\x1f]*+(?:[\n\u2029]|\Z))"
# After a sentence's end, these close a quote, and another may follow in the same block.
_CREDIT = re.compile(
    rf"""(?<=[.!?…"”’])[\s*_]*+{_CITATION}\.?{_LINE_END}
      |(?<=[.!?…"”’])[*_]*+[ ]++{_DASH}[ ]?{_NAMES}(?=\s*+\Z)
      |[\n\u2029][ \t*_\x1f]*+{_DASH}[ \t*_]*+[^\Wa-z][^\n\u2029]{{0,120}}+
        (?=\s*+\Z|(?<![.!?…,])[ ]*+\n[ \t]*+\n)""",
    re.VERBOSE,
)
_DIALOGUE = re.compile(rf"\s*{_DASH}")


def find_blocks(manuscript: Manuscript, run: Run) -> list[Span]:
    """Return the spans of the block quotes in `run`, sorted and not overlapping."""
    found = []
    for start, end, kind in manuscript.document.outline:
        inside = run.offset <= start and end <= run.offset + len(run.prose)
        if kind == "quote" and inside and run.prose[start - run.offset : end - run.offset].strip():
            found.append((start - run.offset, end - run.offset))
    if manuscript.layout == "plain" and ">" in run.prose:
        found += (each.span() for each in _MARKED.finditer(run.prose) if not _ALERT.match(each[0]))
    if manuscript.layout in ("plain", "markdown") and not run.note:
        found += _indented(run.prose)
        found += (each.span(1) for each in _TAGGED.finditer(run.prose))
    blocks: list[Span] = []
    for start, end in sorted(found):
        gap = run.prose[blocks[-1][1] : start] if blocks else "none"
        if not gap or (manuscript.layout == "pages" and gap.isspace()):
            blocks[-1] = blocks[-1][0], max(blocks[-1][1], end)
        else:
            blocks.append((start, end))
    return blocks


def unmarked(block: Run) -> Run:
    """Return a block quote with the `>` at the start of each line blanked out."""
    shown, prose = list(block.shown), list(block.prose)
    for found in _MARKER.finditer(block.prose):
        span = slice(*found.span())
        shown[span], prose[span] = BLANK * len(found[0]), " " * len(found[0])
    return block._replace(shown="".join(shown), prose="".join(prose))


def credit_spans(block: str) -> list[Span]:
    """Return the spans of a block quote's credit lines and closing citations."""
    return [] if _DIALOGUE.match(block) else [found.span() for found in _CREDIT.finditer(block)]


def _indented(text: str) -> Iterator[Span]:
    """Yield the spans of prose that is indented further than the text around it."""
    if "\n  " not in text and "\n\t" not in text:
        return
    lines = [(found.span(), len(found[1].expandtabs())) for found in _LINE.finditer(text)]
    margin = min((indent for _, indent in lines), default=0)
    groups = list(_indented_groups(lines, margin + _LEAST_INDENT))
    # Where paragraphs start with an indent, one indented line shows nothing.
    first_lines = Counter(
        lines[last][1]
        for _, last in groups
        if last + 1 < len(lines) and lines[last + 1][0][0] == lines[last][0][1] + 1
    )
    for first, last in groups:
        before = text[slice(*lines[first - 1][0])] if first else ""
        introduced = bool(_INTRODUCES.search(before))
        touches = first > 0 and lines[first - 1][0][1] + 1 == lines[first][0][0]
        runs_on = last + 1 < len(lines) and lines[last + 1][0][0] == lines[last][0][1] + 1
        end_line = last
        if runs_on and last > first:
            parted = lines[last][0][0] > lines[last - 1][0][1] + 1
            if parted or lines[last][1] != lines[last - 1][1]:
                end_line, runs_on = last - 1, False
        start, end = lines[first][0][0], lines[end_line][0][1]
        block = text[start:end]
        if _NOT_PROSE.search(block) or _ITEM.match(block) or len(block.split()) < _FEWEST_WORDS:
            continue
        wrapped = end_line > first and lines[first + 1][0][0] == lines[first][0][1] + 1
        ended = bool(_SENTENCE_END.search(block[-200:]) or credit_spans(block))
        if introduced:
            yield start, end
        elif not (touches or runs_on or _ITEM.match(before)):
            alone = lines[first][1] not in first_lines and 2 * (last - first + 1) < len(lines)
            if (wrapped or alone) and ended and len(block.split()) >= _FEWEST_UNINTRODUCED:
                yield start, end


def _indented_groups(lines: list[tuple[Span, int]], least: int) -> Iterator[Span]:
    """Yield the first and last index of each group of lines indented by `least` or more."""
    first = None
    for index, (_, indent) in enumerate([*lines, ((0, 0), 0)]):
        if indent >= least and first is None:
            first = index
        elif indent < least and first is not None:
            yield first, index - 1
            first = None
