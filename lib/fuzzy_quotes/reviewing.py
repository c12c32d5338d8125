"""Checks a list or an essay, with all that the file itself says about its quotes."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple, Protocol

from fuzzy_core.results import DocumentInfo, Verification
from fuzzy_core.streams import Stream
from fuzzy_documents.documents import Document
from fuzzy_documents.globs import exact_glob
from fuzzy_quotes.citations import read_citations
from fuzzy_quotes.findings import CheckedQuote
from fuzzy_quotes.lists import Quote

_WORD = re.compile(r"\S*\w\S*")
# An apostrophe within a word is no quotation mark. LaTeX has braces and grave accents.
_QUOTATION_MARK = re.compile(r"""["“”„‟‚‘«»‹›「」『』`{}]|(?<!\w)['’]|['’](?!\w)""")
_OWN_WORDS, _FEWEST_OWN_WORDS, _QUOTED_WORDS = 6, 3, 2
_REACH = 200  # in characters, which those words fit in
_MOST_PIECES, _MOST_COMPARED = 40, 7
# Each piece is looked for in this many places, at this score; a draft has this share of them.
_PLACES, _THRESHOLD, _LEAST_SHARE = 30, 0.85, 0.3


class _Framing(NamedTuple):
    words: str
    marked: bool  # a quotation mark parts them from the quote's, as it does not for a block quote


class QuoteCorpus(Protocol):
    """The part of a corpus that quotes are checked against."""

    def verify(
        self, quotes: Iterable[Quote], without: Sequence[str], drafts: Sequence[str]
    ) -> Stream[Verification]: ...

    def holders(self, phrases: Sequence[str], threshold: float, top: int) -> Iterable[set[str]]:
        """For each phrase, the sources of its best matches."""

    def documents(self) -> Iterable[DocumentInfo]: ...


def check_list(
    sources: QuoteCorpus, quotes: Iterable[Quote], itself: Sequence[str], drafts: Sequence[str] = ()
) -> Stream[CheckedQuote]:
    """`itself` has the file's own names in the corpus."""
    sent: deque[Quote] = deque()

    def remembered() -> Iterator[Quote]:
        for quote in quotes:
            sent.append(quote)
            yield quote

    with closing(sources.verify(remembered(), itself, drafts)) as answers:
        yield from (CheckedQuote(sent.popleft(), answer) for answer in answers)


def check_essay(
    sources: QuoteCorpus, document: Document, quotes: Sequence[Quote], itself: Sequence[str]
) -> Stream[CheckedQuote]:
    drafts = _find_drafts(sources, document.text, quotes, itself)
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
    return (checked._replace(citation=each) for checked, each in pairs)


def _find_drafts(
    sources: QuoteCorpus, text: str, quotes: Sequence[Quote], itself: Sequence[str]
) -> set[str]:
    """The documents that have the author's own words too, and quote where the essay quotes."""
    pieces = list(dict.fromkeys(_framings(text, quotes)))
    pieces = pieces[:: len(pieces) // _MOST_PIECES + 1]
    held = defaultdict[str, list[_Framing]](list)
    holders = sources.holders([piece.words for piece in pieces], _THRESHOLD, _PLACES)
    for piece, names in zip(pieces, holders, strict=True):
        for name in names:
            held[name].append(piece)
    least = max(_LEAST_SHARE * len(pieces), min(len(pieces), 2))
    return {
        name
        for name, own in held.items()
        if len(own) >= least
        and name not in itself
        and _sets_quotes_off(sources, name, own, rivals=sorted(held.keys() - {name}))
    }


def _sets_quotes_off(
    sources: QuoteCorpus, name: str, pieces: Sequence[_Framing], rivals: Sequence[str]
) -> bool:
    """Whether a document mostly sets the quoted words off, as a draft does.

    A source that the essay paraphrases closely has the same words, but runs straight on.
    """
    pieces = pieces[:_MOST_COMPARED]
    rows = [Quote(piece.words, source=exact_glob(name)) for piece in pieces]
    with closing(sources.verify(rows, rivals, ())) as answers:
        set_off = [
            bool(_QUOTATION_MARK.search(match.excerpt))
            or (not piece.marked and "\n" in match.excerpt)
            for piece, answer in zip(pieces, answers, strict=True)
            if (match := answer.match) and match.source == name
        ]
    return not set_off or 2 * sum(set_off) > len(set_off)


def _framings(text: str, quotes: Sequence[Quote]) -> Iterator[_Framing]:
    """The words that lead into each quote and out of it, with the first or last few of its own."""
    spans = sorted(quote.place[:2] for quote in quotes if quote.place)
    bounds = [(0, 0), *spans, (len(text), len(text))]
    for (_, earliest), (start, end), (latest, _) in zip(bounds, spans, bounds[2:], strict=False):
        quoted = _WORD.findall(text, start, end)
        marked = bool(_QUOTATION_MARK.search(text[max(start - 2, 0) : start]))
        before = _WORD.findall(text, max(start - _REACH, earliest), start)[-_OWN_WORDS:]
        after = _WORD.findall(text, end, min(end + _REACH, latest))[:_OWN_WORDS]
        if len(before) >= _FEWEST_OWN_WORDS:
            yield _Framing(" ".join(before + quoted[:_QUOTED_WORDS]), marked)
        if len(after) >= _FEWEST_OWN_WORDS:
            yield _Framing(" ".join(quoted[-_QUOTED_WORDS:] + after), marked)
