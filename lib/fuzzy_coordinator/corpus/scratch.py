"""Files on their way into a store. They lie where every worker can read them."""

import secrets
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from fuzzy_core.results import Skipped
from fuzzy_documents.bucket import Address, BucketError, Location, delete_all, in_parallel
from fuzzy_documents.documents import Document
from fuzzy_engine.protocol.jobs import Draft, draft_of
from fuzzy_engine.storage import added_format, transfers


class Scratch:
    """Whatever has not been committed by the end of the block is deleted."""

    def __init__(self, incoming: Callable[[], Location]) -> None:
        self._incoming = incoming
        self._made: list[Location] = []
        self._unsent: dict[Address, Path] = {}
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._stack.close()
        # Drafts go last: a job that outlives its call deletes any that it writes after that.
        files = [*self._made, *map(draft_of, self._made)]
        for path in files:
            if isinstance(path, Path):
                path.unlink(missing_ok=True)
        # A bucket that is away would only delay the error. Its store collects these later.
        with suppress(BucketError):
            if not isinstance(error, BucketError):
                delete_all(each for each in files if isinstance(each, Address))

    def new(self) -> tuple[Location, Path]:
        """A file's place, and the path to write so that it is there after `send`."""
        location = self._incoming() / f"{secrets.token_hex(8)}.upload"
        self._made.append(location)
        if isinstance(location, Path):
            return location, location
        return location, self._unsent.setdefault(location, self._local / location.name)

    def draft(self, origin: str, items: Iterable[Document | Skipped] | None) -> Draft:
        """With None for `items`, it is a note that masks the source."""
        location, path = self.new()
        header = added_format.write_stored(path, origin, items or (), removed=items is None)
        if header.removed and isinstance(location, Address):  # the manifest says it all
            del self._unsent[location]
            self._made.pop()
        return Draft(str(location), header, path.stat().st_size)

    def send(self) -> None:
        in_parallel(lambda address: address.upload(self._unsent[address]), list(self._unsent))
        while self._unsent:
            self._unsent.popitem()[1].unlink()

    @cached_property
    def _local(self) -> Path:
        return Path(self._stack.enter_context(transfers.temporary_folder()))
