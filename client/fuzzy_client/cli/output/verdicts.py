"""Prints the answers of `verify`."""

import sys
from collections.abc import Callable, Iterable

from fuzzy_client.cli.output.passages import draw_place
from fuzzy_client.cli.output.records import print_columns, record_writer
from fuzzy_client.cli.output.styles import Painter
from fuzzy_formats import verdict_rows
from fuzzy_formats.lists import Place
from fuzzy_formats.spans import Parts
from fuzzy_formats.verdict_rows import MISATTRIBUTIONS
from fuzzy_protos.asides import as_read
from fuzzy_protos.results import Verification

VerdictWriter = Callable[[Verification, Place | None], object]

_STYLES = {"verbatim": "good", "altered": "match", "not_found": "bad", "error": "bad"}


def verdict_writer(output_format: str, places: bool) -> VerdictWriter:
    """`places` says whether each quote comes with its place in an essay."""
    if output_format == "plain":
        return _print_line
    if output_format == "pretty":
        paint = Painter(sys.stdout)
        return lambda answer, place: print(_draw(answer, place, paint))
    write = record_writer(output_format, verdict_rows.columns(places=places))
    shape = verdict_rows.record if output_format == "jsonl" else verdict_rows.flat_record
    return lambda answer, place: write(shape(answer, place))


def _print_line(answer: Verification, _place: Place | None) -> None:
    match = answer.match
    remarks = [
        answer.error,
        MISATTRIBUTIONS.get(answer.attribution),
        "weak evidence" * bool(match and answer.weak),
        *map(verdict_rows.describe, answer.changes),
        *(f'gap: "{gap}"' for gap in answer.gaps if gap),
    ]
    source, line, excerpt = (
        (match.source, match.line, as_read(match).excerpt) if match else ("", "", "")
    )
    print_columns(
        answer.id, answer.verdict, source, line, "; ".join(filter(None, remarks)), excerpt
    )


def _draw(answer: Verification, place: Place | None, paint: Painter) -> str:
    match, changes = answer.match, answer.changes
    heading = [
        paint(answer.verdict.replace("_", " ").upper(), _STYLES[answer.verdict]),
        paint(f"line {place.line}" if place else answer.id, "strong"),
    ]
    in_quote, in_source = verdict_rows.marked_sides(answer)
    rows = [("quote", "faint", _highlight(in_quote, paint))]
    if match:
        heading += [draw_place(match, paint), *_remarks(answer, paint)]
        rows.append(("source", "faint", _highlight(in_source, paint)))
    if answer.attribution in MISATTRIBUTIONS:
        heading.append(paint(MISATTRIBUTIONS[answer.attribution], "bad"))
    rows += [(each.kind, each.kind, paint(verdict_rows.sides(each))) for each in changes]
    rows += [("gap", "faint", paint(gap.strip())) for gap in answer.gaps]
    rows.append(("error", "bad", paint(answer.error)))
    lines = [
        f"    {paint(label, style)}{' ' * (11 - len(label))}{text}"
        for label, style, text in rows
        if text
    ]
    return "\n".join(["  ".join(heading), *lines, ""])


def _remarks(answer: Verification, paint: Painter) -> Iterable[str]:
    if answer.occurrences > 1:
        yield paint(f"(1 of {answer.occurrences:,} places)", "faint")
    if answer.attribution == "claimed":
        yield paint("in the source that it claims", "faint")
    if answer.weak:
        yield paint("weak evidence: very short", "match")


def _highlight(parts: Parts, paint: Painter) -> str:
    return "".join(paint.mark(text, kind) if kind else paint(text) for text, kind in parts)
