"""Finds the drafts of a manuscript in the corpus: those that have its author's own words too."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fuzzy_client import Client, Quote

_WORD = re.compile(r"\S*\w\S*")
_OWN_WORDS, _FEWEST_OWN_WORDS, _QUOTED_WORDS = 6, 3, 2
_REACH = 200  # in characters, which those words fit in
_MOST_PIECES = 40
# Each piece is looked for in this many places, at this score; a draft has this share of them.
_PLACES, _THRESHOLD, _LEAST_SHARE = 30, 0.85, 0.3


def find_drafts(client: Client, text: str, quotes: Sequence[Quote], source: str) -> list[str]:
    pieces = list(dict.fromkeys(_framings(text, quotes)))
    pieces = pieces[:: len(pieces) // _MOST_PIECES + 1]
    holders = Counter(
        name
        for answer in client.search_many(pieces, _THRESHOLD, top=_PLACES, source=source)
        for name in {match.source for match in answer.matches}
    )
    least = max(_LEAST_SHARE * len(pieces), min(len(pieces), 2))
    return sorted(name for name, count in holders.items() if count >= least)


def _framings(text: str, quotes: Sequence[Quote]) -> Iterator[str]:
    """The words that lead into each quote and out of it, with the first or last few of its own."""
    spans = sorted(quote.place[:2] for quote in quotes if quote.place)
    bounds = [(0, 0), *spans, (len(text), len(text))]
    for (_, earliest), (start, end), (latest, _) in zip(bounds, spans, bounds[2:], strict=False):
        quoted = _WORD.findall(text, start, end)
        before = _WORD.findall(text, max(start - _REACH, earliest), start)[-_OWN_WORDS:]
        after = _WORD.findall(text, end, min(end + _REACH, latest))[:_OWN_WORDS]
        if len(before) >= _FEWEST_OWN_WORDS:
            yield " ".join(before + quoted[:_QUOTED_WORDS])
        if len(after) >= _FEWEST_OWN_WORDS:
            yield " ".join(quoted[-_QUOTED_WORDS:] + after)
