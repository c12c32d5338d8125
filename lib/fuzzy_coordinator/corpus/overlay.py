"""Lays added documents and removals over the served folder, one changed name at a time."""

from collections.abc import Collection, Iterable, Mapping

from fuzzy_coordinator.corpus.pack_index import Changes
from fuzzy_coordinator.corpus.store import Entries
from fuzzy_core.results import Skipped
from fuzzy_documents.input_files import InputFile

_REPLACED, _REMOVED = "replaced by an added document", "removed; `remove --undo` restores it"


class Overlay:
    """An entry takes the place of the folder's file, and a record gives way to either."""

    def __init__(self) -> None:
        self.masked: dict[str, Skipped] = {}  # the folder's files that have given way
        self.unerased: set[str] = set()  # added files that may still hold a removed record
        self._entries: Entries = {}
        self._claims: dict[str, set[str]] = {}

    def claims(self, origin: str) -> Collection[str]:
        """The names in use that could also be those of its records."""
        return self._claims.get(origin, ())

    def update(
        self, names: Iterable[str], served: Mapping[str, InputFile], entries: Entries
    ) -> tuple[Changes, Changes]:
        """Look up `names` again. Returns the changes to the served files, and to the added ones."""
        touched = set(names)
        for name in list(touched):
            self.masked.pop(name, None)
            self._entries.pop(name, None)
            if name in entries:
                self._entries[name] = entries[name]
                if name in served:
                    self.masked[name] = Skipped(name, _REPLACED if entries[name] else _REMOVED)
            for origin in record_origins(name) if "#" in name else ():
                touched.add(origin)
                self._claim(origin, name, in_use=name in entries or name in served)
        own = {name: None if name in self._entries else served.get(name) for name in touched}
        added = {name: self._entries.get(name) for name in touched}
        self.unerased -= touched
        for name in touched & self._claims.keys():
            claims = tuple(sorted(self._claims[name]))
            for files in (own, added):
                if file := files[name]:
                    files[name] = file._replace(overridden=claims)
            if added[name] and any(self._entries.get(each, True) is None for each in claims):
                self.unerased.add(name)
        return own, added

    def _claim(self, origin: str, name: str, *, in_use: bool) -> None:
        claims = self._claims.setdefault(origin, set())
        (claims.add if in_use else claims.discard)(name)
        if not claims:
            del self._claims[origin]


def record_origins(source: str) -> list[str]:
    """The origins of which `source` could name a record."""
    return [source[:at] for at, character in enumerate(source) if character == "#"]
