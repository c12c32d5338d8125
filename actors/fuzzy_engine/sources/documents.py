"""What readers produce."""

from typing import NamedTuple


class Document(NamedTuple):
    """One searchable text. `origin` names the file or upload; a record has an `id` within it."""

    origin: str
    text: str
    id: str | None = None
    title: str = ""
    url: str = ""

    @property
    def source(self) -> str:
        return self.origin if self.id is None else f"{self.origin}#{self.id}"
