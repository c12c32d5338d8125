"""Writes records as JSON Lines or CSV, so that a document's text stays text."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from fuzzy_protos.spreadsheet import RecordWriter, csv_writer
from fuzzy_protos.terminal import one_line

# JSON may hold these as they are, but a terminal or a line splitter would act on them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def record_writer(output_format: str, columns: Sequence[str]) -> RecordWriter:
    """`columns` are those of the CSV, whose header is written at once."""
    if output_format == "jsonl":
        return lambda record: sys.stdout.write(json_line(record))
    return csv_writer(sys.stdout, columns)


def print_columns(*values: object) -> None:
    """One line of `plain` output. A tab or line end in a value cannot break it."""
    print(*(one_line(str(value)) for value in values), sep="\t")


def json_line(record: Mapping[str, Any]) -> str:
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _encode(record)) + "\n"
