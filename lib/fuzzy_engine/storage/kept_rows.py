"""Gives an upload its catalogue rows: those sent with it, or those of the file that it replaces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fuzzy_core.fields import Fields
from fuzzy_core.queries import MetadataRow
from fuzzy_core.results import Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.metadata import with_fields, with_rows
from fuzzy_engine.storage.added_format import read_rows, read_stored
from fuzzy_engine.storage.stored_sources import HAS_PROPERTIES

_FILE_PROPERTIES = frozenset(("title", "author", "date"))
_MOST_NAMED = 6


class KeptRows:
    """Chooses the catalogue rows for one upload, and applies them to its documents.

    `sent` came with the upload, `replaces` is the path of the stored file that it replaces, and
    `served` are the rows of the served file of the same name.
    """

    def __init__(
        self, origin: str, sent: Sequence[MetadataRow], replaces: str, served: Sequence[MetadataRow]
    ) -> None:
        self._origin, self._sent = origin, sent
        # The rows to store, complete once `apply` has ended. A source's last row counts.
        self.rows = list(sent or served)
        # By source, the fields of a stored file that does not say which came from a catalogue.
        self._unsorted: dict[str, Mapping[str, str]] = {}
        self._kept: set[str] = set()
        self._dropped: set[str] = set()
        if replaces and not sent:
            # Either it is lost, or another writer replaced it and the upload will be read again.
            with suppress(FileNotFoundError):
                self._read(Path(replaces), origin)

    def apply(self, items: Iterable[Document | Skipped]) -> Iterable[Document | Skipped]:
        """Add the rows' fields to the documents. An inherited row that matches none is ignored."""
        if self._sent:
            return with_rows(items, self._sent)
        if self._unsorted.keys() - {self._origin}:
            self._recover_file_row(items := list(items))
        rows = dict(self.rows)
        return (self._inherit(i, rows) if isinstance(i, Document) else i for i in items)

    def notices(self) -> Iterator[str]:
        """Say which fields were carried over, and which could not be."""
        if self._kept:
            yield f"keeps these fields of the version that it replaces: {_listed(self._kept)}"
        if self._dropped:
            yield (
                f"no longer has these fields: {_listed(self._dropped)}; "
                "if a catalogue gave them, add it again with --metadata"
            )

    def _read(self, path: Path, origin: str) -> None:
        if (rows := read_rows(path)) is not None:
            self.rows = rows or self.rows
            return
        for item in read_stored(path, origin):
            if isinstance(item, Document):
                self._unsorted[item.source] = item.all_fields()

    def _recover_file_row(self, items: Sequence[Document | Skipped]) -> None:
        """Make the whole file's row from the fields that all its old records shared.

        New records then get them too. A field that an old record's new version has is its own.
        """
        first, *others = self._unsorted.values()
        own = {"title", "url"}
        for item in items:
            if isinstance(item, Document) and item.source in self._unsorted:
                own.update(name.lower() for name in item.all_fields())
        shared = {
            name: value
            for name, value in first.items()
            if name.lower() not in own and all(each.get(name) == value for each in others)
        }
        if not shared.keys() <= _FILE_PROPERTIES:
            row = Fields({**dict(self.rows).get(self._origin, {}), **shared})
            self.rows.append(MetadataRow(self._origin, row))

    def _inherit(self, document: Document, rows: Mapping[str, Fields]) -> Document:
        for name in dict.fromkeys((document.origin, document.source)):
            if name in rows:
                document = with_fields(document, rows[name])
                self._kept.update(rows[name])
        old = self._unsorted.pop(document.source, None)
        if old and (lacking := self._lacking(document, old)):
            row = Fields({**rows.get(document.source, {}), **lacking})
            self.rows.append(MetadataRow(document.source, row))
            self._kept.update(lacking)
            return with_fields(document, lacking)
        return document

    def _lacking(self, document: Document, old: Mapping[str, str]) -> dict[str, str]:
        """Give the `old` fields that `document` lacks and that may have come from a catalogue."""
        own = {name.lower() for name in document.all_fields()}
        lacking = {name: value for name, value in old.items() if name.lower() not in own}
        # With no other field to show that there was a row, these may be the old file's properties.
        if old.keys() <= _FILE_PROPERTIES and not document.source.lower().endswith(".txt"):
            self._dropped.update(lacking)
            return {}
        if HAS_PROPERTIES.search(document.source):
            self._dropped.update(lacking.keys() & _FILE_PROPERTIES)
            return {name: value for name, value in lacking.items() if name not in _FILE_PROPERTIES}
        return lacking


def _listed(names: set[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more
