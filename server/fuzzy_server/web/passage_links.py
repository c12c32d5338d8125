"""Links to passages, which still find their passage after its document has changed."""

from typing import NamedTuple, Self

from fuzzy_client import Client
from fuzzy_core.results import Match
from fuzzy_server.web.context import link
from fuzzy_server.web.digests import digest_of, opening_of

_CHARACTERS_A_READ = 1 << 20
_MOST_CANDIDATES = 200


class PassageLink(NamedTuple):
    """A passage as a link names it: by its place, and by a digest and the opening of its text."""

    source: str
    start: int
    end: int
    check: str  # a digest of its text
    opening: str  # by which it is found if it has moved

    @classmethod
    def of(cls, match: Match) -> Self:
        """Make the link for a match."""
        text = match.excerpt
        return cls(
            source=match.source,
            start=match.start,
            end=match.end,
            check=digest_of(text),
            opening=opening_of(text),
        )

    def address(self) -> str:
        """Give the address that opens the document at this passage."""
        return link("document.read", **self._asdict()) + "#passage"

    def text(self, corpus: Client) -> str | None:
        """Read the passage's text. Give None if the document now has other words there."""
        stretch = corpus.read(self.source, self.start, self.end)
        text = stretch.text if stretch else ""
        return text if text and self.check == digest_of(text) else None

    def moved(self, corpus: Client) -> Self | None:
        """Find the nearest place where the document now has this passage's exact text, if any."""
        starts, at = set[int](), 0
        while self.opening:
            end = at + _CHARACTERS_A_READ + len(self.opening)
            stretch = corpus.read(self.source, at, end)
            if not stretch or not stretch.text:
                break
            found = -1
            while (found := stretch.text.find(self.opening, found + 1)) >= 0:
                starts.add(at + found)
            starts = set(sorted(starts, key=self._distance)[:_MOST_CANDIDATES])
            at += _CHARACTERS_A_READ
        for start in sorted(starts, key=self._distance):
            candidate = self._replace(start=start, end=start + self.end - self.start)
            if candidate.text(corpus):
                return candidate
        return None

    def _distance(self, start: int) -> int:
        return abs(start - self.start)
