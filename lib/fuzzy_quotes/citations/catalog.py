"""Finds a work among the corpus's sources, by their URLs, file names and titles."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

import regex

from fuzzy_core.results import DocumentInfo
from fuzzy_quotes.citations.patterns import folded, words
from fuzzy_quotes.citations.works import FILLERS, Work

_SCHEME = re.compile(r"(?i)(?:https?://)(?:www\.)?|www\.")
_PACKED = (".gz", ".bz2", ".xz", ".zst")
_PUNCTUATION = re.compile(r"[\W_]+")
_ASCII_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_ARTICLE = re.compile(r"(?:the|an?)[ _-]")
_SUBTITLE = re.compile(r": | [|–—-] ")
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)(?:[a-z](?![a-z]))?")
# Any number of works go by these names.
_COMMON = re.compile(
    r"\d{0,4}|index|main|paper|article|document|download|file|full(?:text)?|pdf|content|default"
    r"|readme|manual|report|book|draft|notes?|untitled|introduction|preface|home|(?:chapter|ch)\d*"
)

_Table = dict[str, list[DocumentInfo]]


class Catalog:
    """Looks up cited works among the corpus's sources, building each index when first needed."""

    def __init__(self, sources: Iterable[DocumentInfo]) -> None:
        self._sources = list(sources)

    def find(self, work: Work, others: Sequence[Work] = ()) -> list[str]:
        """Return the names of the sources that may be `work`, by its address, title or author.

        `others` are the other works by the same author that the essay cites.
        """
        found = [each for address in work.addresses for each in self._at(address)]
        if not found:
            titled, named = self._titled(work), self._by_author(work, others)
            found = [each for each in titled if each in named] or titled + named
        return sorted({each.source for each in found})

    def keyed(self, key: str) -> list[str]:
        """Return the names of the sources whose file is named after the BibTeX key `key`."""
        return sorted(each.source for each in self._stems.get(_squashed(key), []))

    def _at(self, address: str) -> list[DocumentInfo]:
        """Return the sources that a URL or a file name refers to."""
        remote = _SCHEME.match(address)
        if remote and (found := self._urls.get(_location(address))):
            return found
        path = _unpacked(_location(address).partition("?")[0] if remote else unquote(address))
        if "#" in path and not self._stems.get(_squashed(_stem(path))):
            path = path.partition("#")[0]
        stem = _squashed(_stem(path))
        found = self._stems.get(stem, [])
        if remote:
            # A source that knows its own address is not the file of that name on another site.
            host = path.partition("/")[0]
            found = [each for each in found if not each.url or _location(each.url) == path]
            if _COMMON.fullmatch(stem) or host == path:
                return [each for each in found if _composed(each.source).endswith(path)]
            if len(words(_stem(path))) > 2 or re.search(r"\d{5}", stem):
                return _closest(path, found) or found  # a slug or a number, in whatever format
        return _closest(path, found)

    def _titled(self, work: Work) -> list[DocumentInfo]:
        """Return the sources whose title or file name is the title of `work`."""
        years = {year[:4] for year in work.years}
        for title in work.titles:
            key = _squashed(title)
            # An author's name alone is no title, unless nothing says that it is an author's.
            if not _COMMON.fullmatch(key) and (work.described or not years or key != work.surname):
                found = self._titles.get(key, [])
                subtitled = any(other.startswith(f"{title}:") for other in work.titles)
                whole = [each for each in found if set(words(each.title)) <= work.words]
                # Works of a series differ only in their subtitles.
                found = whole or [s for s in found if not (subtitled and ": " in s.title)]
                found += self._stems.get(key, [])
                if found := [each for each in found if not _other_year(each, years)]:
                    return found
        return []

    def _by_author(self, work: Work, others: Sequence[Work]) -> list[DocumentInfo]:
        """Return the sources that are named after the work's author, such as hale1902.pdf."""
        ranked = defaultdict[int, list[DocumentInfo]](list)
        for name in {work.surname, "".join(work.lead)} - {""}:
            at = bisect_left(self._sorted_stems, (name,))
            while at < len(self._sorted_stems) and self._sorted_stems[at][0].startswith(name):
                for each in self._stems[self._sorted_stems[at][1]]:
                    ranked[_fit(work, name, _stem(each.source), others)].append(each)
                at += 1
        best = max(ranked, default=0)
        return ranked[best] if best else []

    @cached_property
    def _stems(self) -> _Table:
        return _table((_squashed(_stem(each.source)), each) for each in self._sources)

    @cached_property
    def _sorted_stems(self) -> list[tuple[str, str]]:
        return sorted((stem.lstrip("0123456789"), stem) for stem in self._stems)

    @cached_property
    def _titles(self) -> _Table:
        """The sources, keyed by their titles without any subtitle or web site's name."""
        titled = (each for each in self._sources if each.title)
        return _table((_squashed(_SUBTITLE.split(each.title, 1)[0]), each) for each in titled)

    @cached_property
    def _urls(self) -> _Table:
        remote = (each for each in self._sources if each.url or "://" in each.source)
        return _table((_location(each.url or each.source), each) for each in remote)


def _fit(work: Work, name: str, stem: str, others: Sequence[Work]) -> int:
    """Score how well the file name `stem` fits `work`, from 0 (not at all) to 3.

    `stem` starts with the letters of the author's `name`. `others` are that author's other works.
    """
    years = _YEAR.findall(stem)
    parts = [part for part in words(_HUMP.sub(" ", stem)) if not part.isdecimal()]
    length = next((n for n in range(1, 6) if "".join(parts[:n]) == name), 0)
    rest = [part for part in parts[length:] if len(part) > 1 and part not in FILLERS | {"etal"}]
    shared = [part for part in rest if part in work.words]
    if shared and rest[-1] not in shared and any(w.startswith(rest[-1]) for w in work.words):
        shared.append(rest[-1])  # reference managers cut a long name short
    foreign = len(rest) - len(shared)
    dated = any(_same_year(a, b, bool(shared)) for a in years for b in work.years)
    if not length or (years and work.years and not dated):
        return 0
    if not work.described:  # there is no title to compare the rest with
        asked = work.words - FILLERS - set(work.lead) - {year[:4] for year in work.years}
        agrees = not rest or all(word in rest for word in asked if len(word) > 1)
        return int(agrees and (dated or not rest or bool(years and not work.years)))
    if foreign:
        return int(dated and foreign == 1 and not others)
    if set(shared) & work.title:
        return 3
    # The name and year may be those of another work too.
    if dated:
        return 0 if any(set(years) & set(other.years) for other in others) else 2
    return int(not others)


def _same_year(own: str, cited: str, titled: bool) -> bool:
    """Whether the year in a file's name (`own`) agrees with the cited year.

    1902a and 1902b are two works, so a file from 1902 fits "1902a" only if the title agrees too.
    """
    return own == cited or (own[:4] == cited[:4] and (titled or cited.isdecimal()))


def _other_year(source: DocumentInfo, years: set[str]) -> bool:
    """Whether the source's file name gives a year, and it is none of `years`.

    Such a file is another edition, with other pages and perhaps other words.
    """
    own = {year[:4] for year in _YEAR.findall(_stem(source.source))}
    return bool(own and years and not own & years)


def _closest(path: str, sources: list[DocumentInfo]) -> list[DocumentInfo]:
    """Return the sources whose names share the longest ending with `path`, in whole parts."""
    parts = _composed(path).lower().split("/")
    names = [f"/{_composed(_unpacked(each.source)).lower()}" for each in sources]
    for at in range(len(parts)):
        ending = "/" + "/".join(parts[at:])
        if found := [s for s, name in zip(sources, names, strict=True) if name.endswith(ending)]:
            return found
    return []


def _table(pairs: Iterable[tuple[str, DocumentInfo]]) -> _Table:
    table: _Table = {}
    for key, source in pairs:
        table.setdefault(key, []).append(source)
    return table


def _location(url: str) -> str:
    """Normalize a URL for comparison: no scheme, "www.", fragment or tracking parameters."""
    scheme = _SCHEME.match(url)
    host, _, path = url[scheme.end() if scheme else 0 :].partition("#")[0].partition("/")
    if "utm_" in path:
        path = re.sub(r"[?&]utm_\w+=[^&]*", "", path)
    return f"{host.lower()}/{_composed(unquote(path))}".removesuffix("index.html").rstrip("/")


def _composed(name: str) -> str:
    """Normalize a name to NFC. A keyboard types "ë" as one code, and a file's name may have two."""
    return unicodedata.normalize("NFC", name)


def _unpacked(name: str) -> str:
    """Remove a compression ending, such as ".gz", from a file name."""
    return name.rpartition(".")[0] if name.endswith(_PACKED) else name


def _stem(source: str) -> str:
    """Return a source's file name without its folder and ending, or its id if it is a record."""
    name = _unpacked(source.rpartition("/")[2].rpartition("#")[2])
    stem, _, ending = name.rpartition(".")
    return stem if stem and len(ending) <= 5 and ending[:1].isalpha() else name


def _squashed(title: str) -> str:
    """Reduce a title to its letters and digits, in lower case and without an opening article."""
    title = title.lower().lstrip() if title.isascii() else folded(title).lstrip()
    if title[:1] in "at" and (article := _ARTICLE.match(title)):
        title = title[article.end() :]
    title = title.replace("&", "and")
    if title.isascii():  # several times quicker, and this runs for every source
        return title.encode().translate(None, _ASCII_PUNCTUATION).decode()
    return _PUNCTUATION.sub("", title)
