"""A passage as a link names it, so that the link outlives a change to its document."""

import hashlib
from typing import NamedTuple, Self

from fuzzy_core.results import Match
from fuzzy_server.web.context import deadline, link, site

_OPENING_CHARACTERS = 48
_CHARACTERS_A_READ = 1 << 20
_MOST_CANDIDATES = 200


class Mark(NamedTuple):
    source: str
    start: int
    end: int
    check: str  # a digest of its text
    opening: str  # by which it is found if it has moved

    @classmethod
    def of(cls, match: Match) -> Self:
        text = match.excerpt
        return cls(match.source, match.start, match.end, _digest(text), text[:_OPENING_CHARACTERS])

    def address(self) -> str:
        return link("document.read", **self._asdict()) + "#passage"

    def text(self) -> str | None:
        """None if the document has other words there now."""
        stretch = site().coordinator.read_text(self.source, self.start, self.end, deadline())
        text = stretch.text if stretch else ""
        return text if text and self.check in ("", _digest(text)) else None

    def moved(self) -> Self | None:
        """Where the very same text now is, as near as may be to where it was."""
        starts, limit, at = set[int](), deadline(), 0
        while self.opening:
            end = at + _CHARACTERS_A_READ + len(self.opening)
            stretch = site().coordinator.read_text(self.source, at, end, limit)
            if not stretch or not stretch.text:
                break
            found = -1
            while (found := stretch.text.find(self.opening, found + 1)) >= 0:
                starts.add(at + found)
            starts = set(sorted(starts, key=self._distance)[:_MOST_CANDIDATES])
            at += _CHARACTERS_A_READ
        for start in sorted(starts, key=self._distance):
            limit.check()
            if (mark := self._replace(start=start, end=start + self.end - self.start)).text():
                return mark
        return None

    def _distance(self, start: int) -> int:
        return abs(start - self.start)


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=5).hexdigest()
