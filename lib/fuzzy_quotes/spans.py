"""Cuts text at the spans that are to be highlighted."""

from collections.abc import Iterable

Parts = list[tuple[str, str]]  # text, and its kind; "" for text outside every span


def split_at_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> Parts:
    """Cut `text` into parts, each labelled with the kind of the span that covers it, or "".

    Spans may overlap, be empty, or reach outside the text.
    """
    parts: Parts = []
    done = 0
    for start, end, kind in sorted(spans):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            parts += (text[done:start], ""), (text[start:end], kind)
            done = end
    return [*parts, (text[done:], "")]
