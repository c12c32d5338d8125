"""Reads the markers, such as [2] or [lease], with which a model names the chunk that it quotes."""

import re
from collections.abc import Iterator, Sequence

from fuzzy_quotes.lists import Quote

_MARKER = (
    r"\[\[?\^?([^\[\]\n]{1,200})\]\]?(?:\([^()\s]*\))?"
    r"|【([^【】†\n]{1,200}+)[^【】\n]*+】"
    r"|\(([^()\n]{1,200})\)"
)
_NEXT = re.compile(rf"[ ,;]*(?:{_MARKER})")
_CLOSING = re.compile(r"(?:\[\^?[\d, –-]+\]|【[^】]*】)+[.\s]*\Z")
_ADJOINING = re.compile(r"""["'”’»」』*_ \t.,;:!?]*(?:\n[>—– \t-]*)?""")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n\s*\n")
_SENTENCE_START = re.compile(r"(?s:.*)(?:[.!?](?:\s*\[[^\[\]]*\])*\s|\n\s*\n(?!\s*>))")
_LABEL = re.compile(r"(?i)(?:sources?|chunks?|doc(?:ument)?s?|passages?|refs?|see)[\s:#_]*")
_RANGE = re.compile(r"(\d{1,4})\s*[-–]\s*(\d{1,4})")
_REMARK = re.compile(r"(?i)sic|[.… ]+|emphasis.*")


def cited_chunks(answer: str, quotes: Sequence[Quote], names: Sequence[str]) -> Iterator[list[str]]:
    """Yield, for each quote in a model's answer, the names of the chunks that it cites.

    The markers just after the quote count, or failing that those elsewhere in its sentence.
    """
    spans = [quote.place[:2] for quote in quotes if quote.place]
    for index, (start, end) in enumerate(spans):
        if inside := _CLOSING.search(answer, max(end - 300, start), end):  # as in a block quote
            end = inside.start()
        adjoining = _ADJOINING.match(answer, end)
        assert adjoining
        if found := _markers_at(answer, adjoining.end(), names)[0]:
            yield found
            continue
        # Up to the sentence's end, but not into another quote, whose markers are its own.
        stop = spans[index + 1][0] if index + 1 < len(spans) else len(answer)
        closed = (
            answer[end - 1] in ".!?" and answer[adjoining.end() : adjoining.end() + 1].isupper()
        )
        ending = _SENTENCE_END.search(answer, end, stop)
        after = range(end, end if closed else min(ending.end() + 2, stop) if ending else stop)
        earliest = spans[index - 1][1] if index else 0
        opening = _SENTENCE_START.match(answer, earliest, start)
        before = range(opening.end() if opening else start if index else 0, start)
        yield _markers_in(answer, after, names) or _markers_in(answer, before, names)


def _markers_in(answer: str, span: range, names: Sequence[str]) -> list[str]:
    """Return the chunk names cited by the first group of markers in `span` that cites any."""
    done = 0
    for at in span:
        if at >= done and answer[at] in "[【(":
            found, done = _markers_at(answer, at, names)
            if found:
                return found
    return []


def _markers_at(answer: str, at: int, names: Sequence[str]) -> tuple[list[str], int]:
    """Return the chunk names cited by the markers that start at `at`, and where those end."""
    found: list[str] = []
    while marker := _NEXT.match(answer, at):
        text, at = marker[marker.lastindex or 0].strip(), marker.end()
        own = [text] if text in names else list(_resolve(text, names))
        # Round brackets hold ordinary remarks too.
        if not _REMARK.fullmatch(text) and (
            marker[3] is None or set(own) & set(names) or _LABEL.match(text)
        ):
            found += own
    return found, at


def _resolve(text: str, names: Sequence[str]) -> Iterator[str]:
    """Yield the chunk names that one marker's text refers to. Unknown items are yielded as is.

    A number means the chunk whose name ends in it. If no name ends in a number, it means the chunk
    at that position, counted from 1.
    """
    by_number = {
        found[0].lstrip("0") or "0": name for name in names if (found := re.search(r"\d+$", name))
    }
    if len(by_number) < len(names):
        by_number = {str(at): name for at, name in enumerate(names, 1)} if not by_number else {}
    folded = {name.casefold(): name for name in names}
    for item in map(str.strip, re.split(r"[,;]|\band\b", text)):
        bare = _LABEL.sub("", item, count=1) if _LABEL.match(item) else item
        if span := _RANGE.fullmatch(bare):
            yield from (
                by_number.get(str(at), item) for at in range(int(span[1]), int(span[2]) + 1)
            )
        elif item:
            yield (
                folded.get(item.casefold())
                or folded.get(bare.casefold())
                or by_number.get(bare, item)
            )
