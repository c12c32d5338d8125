"""Puts a quote's differences into words, in the same way for the command line and the page."""

from fuzzy_core.asides import blanked, closed_up
from fuzzy_core.results import Difference, Verification
from fuzzy_quotes.spans import Parts, split_at_spans


def describe(change: Difference) -> str:
    """Describe a change with its kind, as in `wording: "dog" for "man"`."""
    return f"{change.kind}: {sides(change)}"


def sides(change: Difference) -> str:
    """Say what the quote has in place of the source's words, or what it adds or leaves out."""
    if change.quote and change.source:
        return f'"{change.quote}" for "{change.source}"'
    return f'adds "{change.quote}"' if change.quote else f'leaves out "{change.source}"'


def marked_sides(answer: Verification) -> tuple[Parts, Parts]:
    """Split the quote and its source passage into parts, with each change labelled by its kind."""
    changes, offset = answer.changes, answer.match.start if answer.match else 0
    in_quote = [(each.quote_start, each.quote_end, each.kind) for each in changes]
    in_source = [(each.start - offset, each.end - offset, each.kind) for each in changes]
    excerpt = blanked(answer.match.excerpt, answer.match.asides, offset) if answer.match else ""
    parts = [(closed_up(text), kind) for text, kind in split_at_spans(excerpt, in_source)]
    return split_at_spans(answer.quote, in_quote), parts
