"""Prints the answers of `verify`."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from fuzzy_client.passages import draw_place
from fuzzy_client.records import MATCH_FIELDS, flattened, match_record, print_columns, record_writer
from fuzzy_client.styles import Painter
from fuzzy_protos.results import Difference, Verification, as_record
from fuzzy_protos.rows import Place

VerdictWriter = Callable[[Verification, Place | None], object]

_STYLES = {"verbatim": "good", "altered": "match", "not_found": "bad", "error": "bad"}
MISATTRIBUTIONS = {
    "elsewhere": "not in the source that it claims",
    "unknown_source": "the source that it claims is not in the corpus",
}
_COLUMNS = (
    *("id", "verdict", "quote", "changes", "gaps", "exact", "occurrences", "weak", "attribution"),
    *flattened("match", dict.fromkeys(MATCH_FIELDS)),
    "error",
)


def verdict_writer(output_format: str, places: bool) -> VerdictWriter:
    """`places` says whether each quote comes with its place in an essay."""
    if output_format == "plain":
        return _print_line
    if output_format == "pretty":
        paint = Painter(sys.stdout)
        return lambda answer, place: print(_draw(answer, place, paint))
    place_columns = flattened("place", dict.fromkeys(Place._fields)) if places else {}
    write = record_writer(output_format, (*_COLUMNS, *place_columns))
    shape = _record if output_format == "jsonl" else _flat_record
    return lambda answer, place: write(shape(answer, place))


def _record(answer: Verification, place: Place | None) -> dict[str, Any]:
    record: dict[str, Any] = as_record(answer)
    record["match"] = answer.match and match_record(answer.match)
    return record | ({"place": place._asdict()} if place else {})


def _flat_record(answer: Verification, place: Place | None) -> dict[str, Any]:
    record = _record(answer, place)
    record["changes"] = "; ".join(map(_describe, answer.changes))
    record["gaps"] = " | ".join(answer.gaps)
    return record | flattened("match", record["match"]) | flattened("place", record.get("place"))


def _print_line(answer: Verification, _place: Place | None) -> None:
    match = answer.match
    remarks = [
        answer.error,
        MISATTRIBUTIONS.get(answer.attribution),
        "weak evidence" * bool(match and answer.weak),
        *map(_describe, answer.changes),
    ]
    source, line, excerpt = (match.source, match.line, match.excerpt) if match else ("", "", "")
    print_columns(
        answer.id, answer.verdict, source, line, "; ".join(filter(None, remarks)), excerpt
    )


def _describe(change: Difference) -> str:
    return f"{change.kind}: {_sides(change)}"


def _sides(change: Difference) -> str:
    if change.quote and change.source:
        return f'"{change.quote}" for "{change.source}"'
    return f'adds "{change.quote}"' if change.quote else f'leaves out "{change.source}"'


def _draw(answer: Verification, place: Place | None, paint: Painter) -> str:
    match, changes = answer.match, answer.changes
    heading = [
        paint(answer.verdict.replace("_", " ").upper(), _STYLES[answer.verdict]),
        paint(f"line {place.line}" if place else answer.id, "strong"),
    ]
    in_quote = [(each.quote_start, each.quote_end, each.kind) for each in changes]
    rows = [("quote", "faint", _highlight(answer.quote, in_quote, paint))]
    if match:
        heading += [draw_place(match, paint), *_remarks(answer, paint)]
        spans = [(each.start - match.start, each.end - match.start, each.kind) for each in changes]
        rows.append(("source", "faint", _highlight(match.excerpt, spans, paint)))
    if answer.attribution in MISATTRIBUTIONS:
        heading.append(paint(MISATTRIBUTIONS[answer.attribution], "bad"))
    rows += [(each.kind, each.kind, paint(_sides(each))) for each in changes]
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


def _highlight(text: str, spans: Iterable[tuple[int, int, str]], paint: Painter) -> str:
    parts: list[str] = []
    done = 0
    for start, end, style in sorted(spans):
        start, end = max(start, done), min(end, len(text))
        if start < end:
            parts += paint(text[done:start]), paint.mark(text[start:end], style)
            done = end
    return "".join([*parts, paint(text[done:])])
