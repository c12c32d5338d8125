"""CSV in which a document's text stays text."""

import csv
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TextIO

from fuzzy_formats.terminal import printable

RecordWriter = Callable[[Mapping[str, Any]], object]
ColumnsWriter = Callable[[Sequence[Sequence[Any]]], object]

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")


def csv_writer(file: TextIO, columns: Sequence[str]) -> RecordWriter:
    """Writes the header at once."""
    writer = csv.writer(file)
    writer.writerow(columns)
    return lambda record: writer.writerow([_cell(record.get(key)) for key in columns])


def csv_columns_writer(file: TextIO, names: Sequence[str]) -> ColumnsWriter:
    """As `csv_writer`, for many rows at a time, given as columns that each have one type."""
    writer = csv.writer(file)
    writer.writerow(names)

    def write(columns: Sequence[Sequence[Any]]) -> None:
        cells = (map(_cell, each) if isinstance(each[0], str) else each for each in columns)
        writer.writerows(zip(*cells, strict=True))

    return write


def flattened(name: str, record: Mapping[str, Any] | None) -> dict[str, Any]:
    """A nested record as cells of a row, such as `match_source`."""
    return {f"{name}_{key}": value for key, value in (record or {}).items()}


def _cell(value: Any) -> Any:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    return printable("'" + value if _FORMULA.match(value) else value)
