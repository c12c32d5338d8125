"""Keeps a tool's answer small enough for a model's context, and says what that left out."""

import json
from collections.abc import Generator, Iterable
from itertools import islice
from typing import Any

from fuzzy_core.results import Record

MOST_RESULTS = 100
MOST_CHARACTERS = 20_000  # of an answer's results, as JSON
MOST_TEXT = 2_000
MOST_ITEMS = 50  # of a list inside a result
_LEAST_TEXT = 100

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def bounded(
    answers: Iterable[Any],
    limit: int,
    offset: int = 0,
    *,
    more: str = "Call again with offset={}.",
    most_text: int = MOST_TEXT,
    most_items: int = MOST_ITEMS,
) -> Record:
    """Build a tool's answer from one page of `answers`, cut to fit a model's context.

    The answer has `results`, and in `cut` a sentence for each thing left out. `more` is the advice
    on how to get the following results.
    """
    results: list[Record] = []
    notes: list[str] = []
    room = MOST_CHARACTERS - len("[]")
    try:
        for answer in islice(answers, offset, None):
            reason = f"`limit` is {limit}"
            if len(results) < limit:
                record, own_notes = _fitted(answer.to_dict(), most_text, most_items)
                room -= len(compact(record)) + bool(results)
                if room >= 0:
                    results.append(record)
                    notes += own_notes
                    continue
                reason = f"an answer holds {MOST_CHARACTERS:,} characters"
            advice = more.format(offset + len(results))
            notes.append(f"There are more results than these {len(results)}, as {reason}. {advice}")
            break
    finally:
        if isinstance(answers, Generator):  # which stops the work
            answers.close()
    return {"results": results, "cut": list(dict.fromkeys(notes))}


def shortened(text: str, most: int = MOST_TEXT) -> str:
    """Cut the middle out of a text of over `most` characters, and say so in its place."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}[… {len(text) - 2 * half:,} characters cut …]{text[-half:]}"


def _fitted(record: Record, most_text: int, most_items: int) -> tuple[Record, list[str]]:
    """Shorten a record until it would fit in an answer alone. Give it with notes on the cuts."""
    while True:
        notes: list[str] = []
        cut = _cut("", record, most_text, most_items, notes)
        if len(compact(cut)) <= MOST_CHARACTERS - len("[]") or most_items == 0:
            return cut, notes
        most_text, most_items = max(most_text // 2, _LEAST_TEXT), most_items // 2


def _cut(name: str, value: Any, most_text: int, most_items: int, notes: list[str]) -> Any:
    """Copy a value with its long texts and lists shortened, and add a note for each to `notes`."""
    if isinstance(value, dict):
        return {key: _cut(key, each, most_text, most_items, notes) for key, each in value.items()}
    if isinstance(value, list):
        if len(value) > most_items:
            notes.append(f"A list of `{name}` has only its first {most_items} of {len(value):,}.")
        return [_cut(name, each, most_text, most_items, notes) for each in value[:most_items]]
    if isinstance(value, str) and len(value) > most_text:
        notes.append(f"A long `{name}` has lost its middle, where it says so. Do not quote that.")
        return shortened(value, most_text)
    return value
