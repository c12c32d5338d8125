"""Draws matches for people, with overlapping windows as one passage."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fuzzy_client.cli.output.styles import Painter
from fuzzy_core.asides import as_read, pages_of
from fuzzy_core.bylines import byline
from fuzzy_core.results import Match

# A low threshold can chain windows through a whole book.
_LONGEST_PASSAGE = 2_000
# A shared passage can be a whole book; a terminal gets this many characters from each end.
_SHOWN_END = 300


class Passage(NamedTuple):
    """`match` spans all the windows, and has the best of their scores."""

    match: Match
    windows: int = 1


def join_overlaps(matches: Iterable[Match]) -> Iterator[Passage]:
    held: Match | None = None
    windows = 0
    for match in matches:
        if (
            held
            and held.source == match.source
            and held.start <= match.start < held.end <= match.end
            and len(held.excerpt) < _LONGEST_PASSAGE + len(match.excerpt)
        ):
            held = held._replace(
                score=max(held.score, match.score),
                end=match.end,
                excerpt=held.excerpt[: match.start - held.start] + match.excerpt,
                after=match.after,
                end_page_label=match.end_page_label,
                asides=tuple(dict.fromkeys(held.asides + match.asides)),
            )
            windows += 1
            continue
        if held:
            yield Passage(held, windows)
        held, windows = match, 1
    if held:
        yield Passage(held, windows)


def draw_place(match: Match, paint: Painter) -> str:
    page = paint(f" {pages}", "place") if (pages := pages_of(match)) else ""
    return f"{paint(match.source, 'source')}:{paint(str(match.line), 'place')}{page}"


def draw_fields(fields: Mapping[str, str], paint: Painter, without: str = "") -> str:
    """An indented line, with its end; or nothing."""
    line = byline(fields, without)
    return line and f"    {paint(line, 'faint')}\n"


def draw_passage(passage: Passage, paint: Painter) -> str:
    match = as_read(passage.match)
    windows = paint(f" (best of {passage.windows} windows)", "faint") * (passage.windows > 1)
    excerpt = paint.mark(match.excerpt, "match")
    return (
        f"{draw_place(match, paint)}  {paint(draw_score(match.score), 'strong')}{windows}\n"
        f"{draw_fields(match.fields, paint)}"
        f"    {paint(match.before.lstrip())}{excerpt}{paint(match.after.rstrip())}\n"
    )


def shortened(text: str, paint: Painter) -> str:
    if len(text) <= 3 * _SHOWN_END:
        return paint(text)
    return paint(text[:_SHOWN_END]) + paint(" […] ", "faint") + paint(text[-_SHOWN_END:])


def draw_score(score: float) -> str:
    """Only a perfect score reads as 1.00."""
    return f"{score if score == 1 else min(score, 0.99):.2f}"
