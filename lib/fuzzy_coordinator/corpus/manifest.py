"""The manifest, which says what added documents a bucket holds. Later releases must read it.

It is one object, replaced only by a conditional put. Its first line is the SHA-256 of the rest,
which is JSON: `{"format", "commits", "base", "changes"}`. So that a small change costs little, most
entries are in the *base*, an immutable object `{"format", "entries"}` with such a first line too.

An entry is `[object, size, stamp]` for a stored file, or `[]` for a note that masks a source.
In `changes`, null stands for an entry of the base that has gone.
"""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fuzzy_core.errors import StorageError
from fuzzy_documents.bucket import Address, bare_etag

FORMAT = 1
_MOST_CHANGES = 1_000
_COMMITS_KEPT = 200

Row = list[Any]


@dataclass(frozen=True)
class Manifest:
    address: Address
    objects: Address  # the folder of the base
    etag: str = ""  # empty until it is stored
    # The latest commits' names. A writer that got no reply looks here to see if it succeeded.
    commits: tuple[str, ...] = ()
    base: str = ""
    base_rows: Mapping[str, Row] = field(default_factory=dict)
    changes: Mapping[str, Row | None] = field(default_factory=dict)

    def get(self, origin: str) -> Row | None:
        return self.changes.get(origin, self.base_rows.get(origin))

    def rows(self) -> dict[str, Row]:
        merged = {**self.base_rows, **self.changes}
        return {origin: row for origin, row in merged.items() if row is not None}

    def differences(self, other: Self) -> set[str]:
        names = {*self.changes, *other.changes}
        if self.base != other.base:
            names.update(self.base_rows, other.base_rows)
        return {name for name in names if self.get(name) != other.get(name)}

    def latest(self) -> Self:
        """Read the manifest that is stored now. Raises `FileNotFoundError` if there is none."""
        missing = ""
        while True:
            data, etag = self.address.read()
            fields = _decode(data, self.address)
            base, rows = fields["base"], self.base_rows if fields["base"] == self.base else {}
            try:
                if base and base != self.base:
                    rows = _decode((at := self.objects / base).read_bytes(), at)["entries"]
            except FileNotFoundError:
                if base == missing:
                    raise StorageError(f"{self.objects / base} is missing; restore it") from None
                missing = base  # another writer may just have replaced it
                continue
            commits, changes = tuple(fields["commits"]), fields["changes"]
            return replace(
                self, etag=etag, commits=commits, base=base, base_rows=rows, changes=changes
            )

    def commit(self, name: str, changes: Mapping[str, Row | None], *, bare: bool = False) -> Self:
        """Store a new manifest with `changes` applied, and return it.

        Raises `ChangedError` if another writer has replaced this manifest. `bare` is for a server
        that wants an ETag without its quotation marks.
        """
        merged = {**self.changes, **changes}
        new = replace(
            self,
            commits=(*self.commits, name)[-_COMMITS_KEPT:],
            changes={k: row for k, row in merged.items() if row is not None or k in self.base_rows},
        )
        if len(new.changes) > _MOST_CHANGES:
            new = replace(
                new, base=f"{secrets.token_hex(16)}.base", base_rows=new.rows(), changes={}
            )
            (self.objects / new.base).write_bytes(_encode(entries=new.base_rows))
        data = _encode(commits=new.commits, base=new.base, changes=new.changes)
        etag = bare_etag(self.etag) if bare else self.etag
        return replace(new, etag=self.address.write_bytes(data, replacing=etag))


def _encode(**fields: object) -> bytes:
    body = json.dumps({"format": FORMAT, **fields}, separators=(",", ":")).encode()
    return hashlib.sha256(body).hexdigest().encode() + b"\n" + body


def _decode(data: bytes, address: Address) -> Any:
    checksum, _, body = data.partition(b"\n")
    if checksum != hashlib.sha256(body).hexdigest().encode():
        raise StorageError(f"{address} is damaged; restore an earlier version of it")
    if (fields := json.loads(body))["format"] > FORMAT:
        raise StorageError(f"{address} was stored by a later release; upgrade")
    return fields
