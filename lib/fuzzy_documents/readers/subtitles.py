"""Reads SRT and WebVTT subtitles, marking cue numbers, times and tags as asides."""

import re
import unicodedata

from fuzzy_documents.documents import Document
from fuzzy_documents.readers.marked_text import ENTITY, MarkedText

_TIME = r"(?:\d+:)?\d+:\d+(?:[.,:]\d+)?"
_TIMES = re.compile(rf"\s*{_TIME}\s*(?:-{{1,2}}|[–—]) ?>\s*{_TIME}")
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")
_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_WORD_TIME = re.compile(rf"<{_TIME}>")
_TAG = re.compile(
    r"<rt>[^<]*</rt>|</?(?:v|font|lang|ruby|rt|br|span|em|strong)(?:[\s./][^<>]*)?>"
    r"|</?[bcisu](?:\.[^<>]*|\s*|\s[^<>=]*=[^<>]*)>"
    rf"|<{_TIME}>|\{{\\[^{{}}]*\}}|\{{/?[biu]\}}|(?P<entity>{ENTITY})",
    re.IGNORECASE,
)


def read_subtitles(text: str, origin: str) -> Document:
    marked = MarkedText(text)
    web = text.lstrip().startswith("WEBVTT")
    # Captions that are timed word by word roll up: each cue repeats the line before.
    rolling = web and _WORD_TIME.search(text) is not None
    lines = list(_LINE.finditer(text))
    timed = [*(bool(_TIMES.match(line[1])) for line in lines), False]
    starts_block, in_comment, spoken = True, False, ""
    for index, line in enumerate(lines):
        content = line[1].strip()
        if not content:
            # In WebVTT a line of spaces is part of its cue.
            if not (web and line[1]):
                starts_block, in_comment = True, False
            continue
        in_comment |= web and starts_block and bool(_BLOCK.match(content))
        in_comment &= not timed[index]
        names_cue = timed[index + 1] and (content.isdecimal() or (web and starts_block))
        starts_block = False
        if (
            in_comment
            or names_cue
            or timed[index]
            or (rolling and _said(content) == spoken and "<" not in content)
        ):
            marked.mark(*line.span(1))
        else:
            spoken = _said(content) if rolling else ""
            for tag in _TAG.finditer(text, *line.span(1)):
                (marked.mark_entity if tag["entity"] else marked.mark)(*tag.span())
    return marked.document(origin)


def _said(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _TAG.sub("", line)).split())
