"""Writes records as JSON Lines or CSV, so that a document's text stays text."""

import csv
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fuzzy_protos.results import Match
from fuzzy_protos.terminal import one_line, printable

MATCH_FIELDS = Match._fields[:-2]  # `before` and `after` are given only on request

RecordWriter = Callable[[Mapping[str, Any]], object]

# JSON may hold these as they are, but a terminal or a line splitter would act on them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def record_writer(output_format: str, columns: Sequence[str]) -> RecordWriter:
    """`columns` are those of the CSV, whose header is written at once."""
    if output_format == "jsonl":
        return lambda record: sys.stdout.write(json_line(record))
    writer = csv.writer(sys.stdout)
    writer.writerow(columns)
    return lambda record: writer.writerow([spreadsheet_cell(record.get(key)) for key in columns])


def match_record(match: Match, fields: Sequence[str] = MATCH_FIELDS) -> dict[str, Any]:
    return dict(zip(fields, match, strict=False))


def flattened(name: str, record: Mapping[str, Any] | None) -> dict[str, Any]:
    """A nested record as cells of a CSV row, such as `match_source`."""
    return {f"{name}_{key}": value for key, value in (record or {}).items()}


def print_columns(*values: object) -> None:
    """One line of `plain` output. A tab or line end in a value cannot break it."""
    print(*(one_line(str(value)) for value in values), sep="\t")


def json_line(record: Mapping[str, Any]) -> str:
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _encode(record)) + "\n"


def spreadsheet_cell(value: Any) -> Any:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    return printable("'" + value if _FORMULA.match(value) else value)
