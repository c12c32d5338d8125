"""Writes records as JSON Lines or CSV, so that a document's text stays text."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from fuzzy_formats.spreadsheet import (
    ColumnsWriter,
    RecordWriter,
    by_runs,
    csv_columns_writer,
    csv_writer,
)
from fuzzy_formats.terminal import one_line

# JSON may hold these as they are, but a terminal or a line splitter would act on them.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False).encode
_ENCODERS: dict[type, Callable[[Any], str]] = {
    str: json.encoder.encode_basestring,
    int: repr,
    float: repr,
    bool: _encode,
}


def record_writer(output_format: str, columns: Sequence[str]) -> RecordWriter:
    """`columns` are those of the CSV, whose header is written at once."""
    if output_format == "jsonl":
        return lambda record: sys.stdout.write(json_line(record))
    return csv_writer(sys.stdout, columns)


def columns_writer(output_format: str, names: Sequence[str]) -> ColumnsWriter:
    """As `record_writer`, and several times as fast, for columns that each have one plain type."""
    if output_format == "csv":
        return csv_columns_writer(sys.stdout, names)
    template = json_line(dict.fromkeys(names, "%s")).replace('"%s"', "%s")

    def write(columns: Sequence[Sequence[Any]]) -> None:
        values = map(_encoded, columns)
        sys.stdout.write(_escaped("".join(map(template.__mod__, zip(*values, strict=True)))))

    return write


def print_columns(*values: object) -> None:
    """One line of `plain` output. A tab or line end in a value cannot break it."""
    print(*(one_line(str(value)) for value in values), sep="\t")


def json_line(record: Mapping[str, Any]) -> str:
    return _escaped(_encode(record)) + "\n"


def _encoded(column: Sequence[Any]) -> Iterator[str]:
    if isinstance(column[0], dict):
        return by_runs(_encode, column)
    return map(_ENCODERS[type(column[0])], column)


def _escaped(text: str) -> str:
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
