"""A verdict as records and in words, the same for the command line and the web page."""

from typing import Any

from fuzzy_formats.lists import Place
from fuzzy_formats.spans import Parts, split_at_spans
from fuzzy_formats.spreadsheet import flattened
from fuzzy_protos.asides import blanked, closed_up
from fuzzy_protos.results import MATCH_FIELDS, Difference, Verification, as_record, match_record

MISATTRIBUTIONS = {
    "elsewhere": "not in the source that it claims",
    "unknown_source": "the source that it claims is not in the corpus",
}


def columns(*, places: bool) -> tuple[str, ...]:
    """`places` says whether each quote comes with its place in an essay."""
    return (
        *("id", "verdict", "quote", "changes", "gaps", "exact", "occurrences", "weak"),
        "attribution",
        *flattened("match", dict.fromkeys(MATCH_FIELDS)),
        "error",
        *flattened("place", dict.fromkeys(Place._fields * places)),
    )


def record(answer: Verification, place: Place | None) -> dict[str, Any]:
    fields: dict[str, Any] = as_record(answer)
    fields["match"] = answer.match and match_record(answer.match)
    return fields | ({"place": place._asdict()} if place else {})


def flat_record(answer: Verification, place: Place | None) -> dict[str, Any]:
    fields = record(answer, place)
    fields["changes"] = "; ".join(map(describe, answer.changes))
    fields["gaps"] = " | ".join(answer.gaps)
    return fields | flattened("match", fields["match"]) | flattened("place", fields.get("place"))


def describe(change: Difference) -> str:
    return f"{change.kind}: {sides(change)}"


def sides(change: Difference) -> str:
    if change.quote and change.source:
        return f'"{change.quote}" for "{change.source}"'
    return f'adds "{change.quote}"' if change.quote else f'leaves out "{change.source}"'


def marked_sides(answer: Verification) -> tuple[Parts, Parts]:
    """The quote and its source passage, with each change marked by its kind."""
    changes, offset = answer.changes, answer.match.start if answer.match else 0
    in_quote = [(each.quote_start, each.quote_end, each.kind) for each in changes]
    in_source = [(each.start - offset, each.end - offset, each.kind) for each in changes]
    excerpt = blanked(answer.match.excerpt, answer.match.asides, offset) if answer.match else ""
    parts = [(closed_up(text), kind) for text, kind in split_at_spans(excerpt, in_source)]
    return split_at_spans(answer.quote, in_quote), parts
