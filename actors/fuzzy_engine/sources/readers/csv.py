"""Reads a table that a spreadsheet saved: one document a row, if a column is named for the text."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fuzzy_engine.sources.corpus import ReadingOptions
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.json_lines import PADDING, BadRecordError
from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_engine.sources.readers.records import Fields, Record, read_records
from fuzzy_engine.sources.readers.text import read_text
from fuzzy_protos.results import Skipped

_DELIMITERS = "\t,;|"
_MOST_TITLE_LINES = 20


class _Header(NamedTuple):
    titles: int  # how many lines come before it
    delimiter: str
    columns: list[str]


def read_csv(text: str, origin: str, options: ReadingOptions) -> Iterable[Document | Skipped]:
    fields = Fields(options)
    if not fields.given_text:
        return [read_text(text, origin)]
    csv.field_size_limit(limits.MOST_FILE_BYTES - 1)  # a cell may hold a book
    lines = io.StringIO(text.rstrip(PADDING), newline="").readlines()
    header = _find_header(lines[:_MOST_TITLE_LINES], fields)
    columns = header.columns
    places = {name: columns.index(_plain(name)) for name in fields.all if _plain(name) in columns}

    def parse(cells: list[str] | None) -> Record:
        if cells is None:
            raise BadRecordError("a quotation mark is never closed")
        if "".join(cells[len(columns) :]).strip():
            advice = f"put text that has {header.delimiter!r} in quotation marks"
            raise BadRecordError(f"more cells than the header; {advice}")
        return {name: cells[at].strip() for name, at in places.items() if at < len(cells)}

    rows = (
        (number, cells)
        for number, cells in enumerate(_rows(lines, header), header.titles + 2)
        if cells is None or ("".join(cells).strip() and list(map(_plain, cells)) != columns)
    )
    return read_records(rows, parse, origin, fields)


def _find_header(lines: list[str], fields: Fields) -> _Header:
    """It may be under title rows, or Excel's `sep=` line."""
    candidates = [
        _Header(titles, delimiter, list(map(_plain, _cells(line, delimiter))))
        for titles, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]
    found = [each for each in candidates if _plain(fields.text[0]) in each.columns]
    if not found:
        first = max((each.columns for each in candidates[: len(_DELIMITERS)]), key=len, default=[])
        raise UnreadableError(f"bad record: {fields.no_text(first)}")
    # A title may be that very word.
    return max(found, key=lambda each: sum(map(bool, each.columns)))


def _rows(lines: list[str], header: _Header) -> Iterator[list[str] | None]:
    """A stray quotation mark costs its own line at most: those that it took are read again."""
    start = header.titles + 1
    while start < len(lines):
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        try:
            yield next(reader)
            start += reader.line_num
        except csv.Error:
            line, start = lines[start], start + 1
            if header.delimiter == "\t":  # programs that write tabs seldom quote
                yield line.split("\t")
            else:
                yield None if line.count('"') % 2 else _cells(line, header.delimiter)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _plain(name: str) -> str:
    return name.strip().lower()
