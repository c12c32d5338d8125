"""Makes a document of each record, whatever format the records came in."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from fuzzy_engine.sources.corpus import ReadingOptions
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.json_lines import BadRecordError, is_blank
from fuzzy_engine.sources.metadata import with_record
from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.errors import UnreadableError
from fuzzy_protos.results import Skipped

Row = TypeVar("Row")
Record = Mapping[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


class Fields:
    """The names that a record's text and id may have, best first."""

    def __init__(self, options: ReadingOptions) -> None:
        self.given_text, self.given_id = options.get("text_field"), options.get("id_field")
        self.text = (
            [self.given_text] if self.given_text else ["text", "content", "contents", "body"]
        )
        self.id = [self.given_id] if self.given_id else ["id", "_id"]
        self.all = [*self.text, *self.id, "title", "url"]

    def has_text(self, record: object) -> bool:
        return isinstance(record, dict) and any(
            isinstance(_value(record, name), str) for name in self.text
        )

    def no_text(self, names: Iterable[str]) -> str:
        present = (
            ", ".join(name for name in names if name and name not in self.text)[:200] or "none"
        )
        return f'no "{self.text[0]}"; --text-field can name another field ({present})'


def read_records(
    rows: Iterable[tuple[int, Row]], parse: Callable[[Row], Record], origin: str, fields: Fields
) -> Iterator[Document | Skipped]:
    """A row's number names it unless it has an id. `parse` may raise `BadRecordError`."""
    return limits.listing_few(_items(rows, parse, origin, fields), origin, "bad record")


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _items(
    rows: Iterable[tuple[int, Row]], parse: Callable[[Row], Record], origin: str, fields: Fields
) -> Iterator[Document | Skipped]:
    seen: set[str] = set()
    used = set(fields.all)
    for number, row in rows:
        source = f"{origin}:{number}"
        try:
            record = parse(row)
            given = next(filter(None, (_label(record, key) for key in fields.id)), "")
            name = given or str(number)
            if name in seen:
                # `origin#id` is the record that was kept.
                raise BadRecordError(f"the id {name[:60]!r} is repeated")
            if given:
                source = f"{origin}#{given}"
            title = _string(record, "title")[: limits.MOST_LABEL_CHARACTERS]
            document = Document(origin, _text(record, fields), name, title, _label(record, "url"))
        except BadRecordError as error:
            yield Skipped(source, well_formed(f"bad record: {error}"))
        except UnreadableError as error:
            yield Skipped(source, error.reason)
        else:
            seen.add(name)
            if fields.given_id and not given:
                notice = f'has no "{fields.given_id}", so its number is its id'
                document = document._replace(notice=notice)
            yield with_record(document, record, used)


def _text(record: Record, fields: Fields) -> str:
    present = [key for key in fields.text if not is_blank(_value(record, key))]
    if not present:
        raise BadRecordError(fields.no_text(record))
    text = next(filter(None, (_string(record, key) for key in present)), "")
    limits.check_words(text)
    return text


def _label(record: Record, key: str) -> str:
    """A field that would be wrong if it were cut short."""
    value, most = _string(record, key), limits.MOST_LABEL_CHARACTERS
    if len(value) > most:
        raise BadRecordError(f'"{key}" has more than {most:,} characters')
    return value


def _string(record: Record, key: str) -> str:
    value = _value(record, key)
    if is_blank(value):
        return ""
    if not isinstance(value, str):
        raise BadRecordError(f'"{key}" is not a string')
    return well_formed(value)


def _value(record: Record, key: str) -> object:
    """`a.b` is the field `b` inside `a`, unless a field has that very name."""
    if key in record or "." not in key:
        return record.get(key)
    outer, _, inner = key.partition(".")
    return _value(record[outer], inner) if isinstance(record.get(outer), dict) else None
