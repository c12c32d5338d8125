"""Checks a list or an essay, with all that the file itself says about its quotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Protocol

from fuzzy_engine.sources.documents import Document
from fuzzy_formats.citations import read_citations
from fuzzy_formats.findings import Finding
from fuzzy_formats.lists import Quote
from fuzzy_protos.methods import Stream
from fuzzy_protos.results import DocumentInfo, Verification

_WORD = re.compile(r"\S*\w\S*")
_OWN_WORDS, _FEWEST_OWN_WORDS, _QUOTED_WORDS = 6, 3, 2
_REACH = 200  # in characters, which those words fit in
_MOST_PIECES = 40
# Each piece is looked for in this many places, at this score; a draft has this share of them.
_PLACES, _THRESHOLD, _LEAST_SHARE = 30, 0.85, 0.3


class Sources(Protocol):
    """The part of a corpus that quotes are checked against."""

    def verify(
        self, quotes: Iterable[Quote], without: Sequence[str], drafts: Sequence[str]
    ) -> Stream[Verification]: ...

    def holders(self, phrases: Sequence[str], threshold: float, top: int) -> Iterable[set[str]]:
        """For each phrase, the sources of its best matches."""

    def documents(self) -> Iterable[DocumentInfo]: ...


def check_list(
    sources: Sources, quotes: Iterable[Quote], itself: Sequence[str], drafts: Sequence[str] = ()
) -> Stream[Finding]:
    """`itself` has the file's own names in the corpus."""
    sent: deque[Quote] = deque()

    def remembered() -> Iterator[Quote]:
        for quote in quotes:
            sent.append(quote)
            yield quote

    with closing(sources.verify(remembered(), itself, drafts)) as answers:
        yield from (Finding(sent.popleft(), answer) for answer in answers)


def check_essay(
    sources: Sources, document: Document, quotes: Sequence[Quote], itself: Sequence[str]
) -> Stream[Finding]:
    drafts = _find_drafts(sources, document.text, quotes) - set(itself)
    own = drafts.union(itself)  # no citation means these, though they may share its title
    citations = read_citations(
        document, quotes, lambda: (each for each in sources.documents() if each.source not in own)
    )
    cited = [
        quote._replace(source=each.source, pages=each.pages * bool(each.source), citation=each.text)
        if each
        else quote
        for quote, each in zip(quotes, citations, strict=True)
    ]
    pairs = zip(check_list(sources, cited, itself, sorted(drafts)), citations, strict=True)
    return (finding._replace(citation=each) for finding, each in pairs)


def _find_drafts(sources: Sources, text: str, quotes: Sequence[Quote]) -> set[str]:
    """The documents that have the author's own words too."""
    pieces = list(dict.fromkeys(_framings(text, quotes)))
    pieces = pieces[:: len(pieces) // _MOST_PIECES + 1]
    holders = Counter(name for own in sources.holders(pieces, _THRESHOLD, _PLACES) for name in own)
    least = max(_LEAST_SHARE * len(pieces), min(len(pieces), 2))
    return {name for name, count in holders.items() if count >= least}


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
