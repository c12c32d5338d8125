"""Takes apart the description of a work: an entry of a reference list, a note, or "Hale 1902"."""

import re
from typing import NamedTuple

import regex

from fuzzy_quotes.citations.patterns import NAME, YEAR, addresses, without_addresses, words

# Words that do not help to tell which work is meant.
FILLERS = frozenset(
    "a al an and cit d ed eds et for in loc n of on op s supra the to".split()  # noqa: SIM905
)

_INITIAL = r"\p{Lu}\.(?:-?\p{Lu}\.)*+"
_PERSON = rf"(?:(?:{_INITIAL}|{NAME}|and\b|&|et\sal\b\.?|\(?[Ee]ds?\.\)?)\s?)"
_AUTHORS = [
    regex.compile(pattern)
    for pattern in (
        # Hale, A., & Cole, B. (1902). Title
        rf"((?:{_PERSON}|,\s){{1,60}}+)\.?\s?\(?(?:{YEAR}|n\.d\.)(?:,[\w ]++(?=\)))?\W++(?=\w)",
        # Hale, Ann, and Bob Cole. Title
        rf"({NAME}(?:\s{NAME})?,\s(?:{_PERSON}|,\s){{1,40}}?)(?:\.|(?<=\.))\s?+"
        rf"(?!{_INITIAL}|and\b|[&,])(?=\W?\w)",
        # A. Hale, B. Cole, and Cy Dee, Title
        rf"({_PERSON}{{1,12}}+(?:,\s(?:and\s|&\s|(?={_INITIAL})){_PERSON}{{1,8}}+)*+)"
        r"[,.:]\s(?=\W?\p{L})",
    )
]
_NAMES_ONLY = regex.compile(rf"(?:{_PERSON}|{YEAR}|[\W\d]){{0,200}}+")
_YEAR = re.compile(rf"(?<!\d){YEAR}")
_FIRST_AUTHOR = re.compile(r"(.*?)(?:[,(:]|\band\b|&|\bet al\b|\d|(?<=\w\w)\.|$)")
_SEVERAL = re.compile(r"\band\b|&|\bet al\b")
_BREAK = re.compile(r"""[,:;?!()\[\]"“”‘`]|\.(?!\w)|(?<!\w)['’]|['’](?!\w)|\s[|–—-]+\s""")
_LONGEST, _MOST_PIECES = 600, 24


class Work(NamedTuple):
    """What a reference or a citation says about a work: its author, year, title and address."""

    words: frozenset[str]
    lead: list[str]  # the words of the first author's name
    surname: str
    coauthored: bool
    years: list[str]  # such as "1902a"
    title: frozenset[str]  # its words, up to the first mark of punctuation
    titles: list[str]  # what its title could be, the longest first
    addresses: list[str]
    described: bool  # it gives more than authors and a year


def read_work(text: str) -> Work:
    """Parse the description of a work, such as an entry of a reference list."""
    links, text = addresses(text), without_addresses(text)[:_LONGEST].strip()
    found = next(filter(None, (pattern.match(text) for pattern in _AUTHORS)), None)
    authors, title_at = (found[1], found.end()) if found else (text, 0)
    first = _FIRST_AUTHOR.match(authors)
    lead = [word for word in words(first[1] if first else "") if word not in FILLERS]
    title = _BREAK.split(text[title_at:].lstrip("\"“‘`'"))[0]
    return Work(
        frozenset(words(text)),
        lead,
        next((word for word in reversed(lead) if len(word) > 1), ""),
        bool(_SEVERAL.search(authors)),
        _YEAR.findall(text),
        frozenset(words(title) if found and not title[:1].islower() else ()),
        _titles(text, title_at),
        links,
        described=bool(found),
    )


def _titles(text: str, title_at: int) -> list[str]:
    """Return the pieces of a reference that could be its title, the longest first.

    A piece goes from one punctuation mark to another, and only names may come before it. A short
    piece could be an author, a city or a journal, so it counts only at `title_at`.
    """
    breaks = [found.span() for found in _BREAK.finditer(text)][:_MOST_PIECES]
    ends = [start for start, _ in breaks] + [len(text)]
    titles = []
    for start in [0] + [end for _, end in breaks]:
        in_place = not words(text[min(start, title_at) : max(start, title_at)])
        if in_place or _NAMES_ONLY.fullmatch(text, 0, start):
            pieces = (text[start:end] for end in ends if end > start)
            titles += [each for each in pieces if len(words(each)) >= (1 if in_place else 3)]
    return sorted(titles, key=lambda title: -len(words(title)))


def differ(one: Work, other: Work) -> bool:
    """Whether two descriptions with one author are surely of two works."""
    years = [{year[:4] for year in work.years} for work in (one, other)]
    alike = one.title - FILLERS <= other.words or other.title - FILLERS <= one.words
    return not alike or (all(years) and not years[0] & years[1])


def meant_by(mention: Work, works: list[Work]) -> list[Work]:
    """Return the works that a short form, such as "Hale 1902" or "Hale, Tides", may stand for."""
    telling = mention.words - FILLERS
    fitting = [
        work
        for work in works
        if telling <= work.words
        and set(mention.lead) & set(work.lead)
        and all(any(own.startswith(year) for own in work.years) for year in mention.years)
    ]
    return [work for work in fitting if work.coauthored == mention.coauthored] or fitting
