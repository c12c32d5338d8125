"""Reads JSON Lines: one document a record."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.json_lines import PADDING, BadRecordError, is_blank, parse_record
from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_protos.results import Skipped

_OBJECT_START = re.compile(r'\s*\{[ \t]*"')
_ARRAY_START = re.compile(r"\s*\[\s*\{")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAMPLED_LINES = 5


def looks_like_records(text: str) -> bool:
    """Whether the first lines all open an object, and one of them is a record."""
    if not _OBJECT_START.match(text):
        return False
    lines = [line for _, line in islice(_lines(text), _SAMPLED_LINES)]
    return any(map(_is_record, lines)) and (
        _is_record(lines[0]) or all(line.startswith("{") for line in lines)
    )


def read_records(text: str, origin: str) -> Iterator[Document | Skipped]:
    if _ARRAY_START.match(text) and text.rstrip().endswith("]"):
        raise UnreadableError("bad record: a JSON array; give one object a line: `jq -c '.[]'`")
    seen: set[str] = set()
    bad = 0
    for number, line in _lines(text):
        source = f"{origin}:{number}"
        try:
            record = _parse(line)
            given = _id(record)
            name = given or str(number)
            if name in seen:
                # `origin#id` is the record that was kept.
                raise UnreadableError(f"bad record: the id {name[:60]!r} is repeated")
            if given:
                source = f"{origin}#{given}"
            document = _document(record, origin, name)
        except UnreadableError as error:
            bad += 1
            if bad <= limits.MOST_LISTED_RECORDS:
                yield Skipped(source, error.reason)
        else:
            seen.add(name)
            yield document
    if bad > limits.MOST_LISTED_RECORDS:
        yield Skipped(origin, f"bad record: {bad - limits.MOST_LISTED_RECORDS:,} more, not listed")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered. `splitlines` would also cut at U+2028."""
    line_end = "\n" if "\n" in text else "\r"
    start = number = 0
    while start < len(text):
        end = text.find(line_end, start)
        end = len(text) if end < 0 else end
        number += 1
        if line := text[start:end].strip().strip(PADDING):
            yield number, line
        start = end + 1


def _is_record(line: str) -> bool:
    try:
        return isinstance(_parse(line).get("text"), str)
    except UnreadableError:
        return False


def _parse(line: str) -> dict[str, Any]:
    try:
        return parse_record(line)
    except BadRecordError as error:
        raise UnreadableError(f"bad record: {error}") from error


def _id(record: dict[str, Any]) -> str:
    return _label(record, "id") or _label(record, "_id")


def _document(record: dict[str, Any], origin: str, name: str) -> Document:
    if record.get("text") is None:
        raise UnreadableError('bad record: no "text"')
    text = _string(record, "text")
    limits.check_words(text)
    title = _string(record, "title")[: limits.MOST_LABEL_CHARACTERS]
    return Document(origin, text, name, title, _label(record, "url"))


def _label(record: dict[str, Any], key: str) -> str:
    """A field that would be wrong if it were cut short."""
    value, most = _string(record, key), limits.MOST_LABEL_CHARACTERS
    if len(value) > most:
        raise UnreadableError(f'bad record: "{key}" has more than {most:,} characters')
    return value


def _string(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if is_blank(value):
        return ""
    if not isinstance(value, str):
        raise UnreadableError(f'bad record: "{key}" is not a string')
    try:
        value.encode()
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair
        return _SURROGATE.sub("\ufffd", value)
    return value
