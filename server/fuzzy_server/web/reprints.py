"""The Reprints page, which lists the families of copied passages by date."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_client import Client, Family
from fuzzy_client.exports import tables
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import FuzzyError, InvalidInputError, UnavailableError
from fuzzy_core.matches import Hit
from fuzzy_core.queries import ReprintRequest
from fuzzy_core.results import Match, Record
from fuzzy_server.web import filters
from fuzzy_server.web.context import (
    PAGE_SECONDS,
    client,
    explained,
    number,
    see_results,
    site,
)
from fuzzy_server.web.passage_links import PassageLink
from fuzzy_server.web.results import Page, csv_download, fingerprint, refusal, require_shown, sent

pages = Blueprint("reprints", __name__)

_MOST_COPIES, _MOST_KEPT = 100_000, 4
_COPIES_SHOWN, _COPIES_A_READ = 5, 20
_WORDS_LISTED, _WORDS_COMPARED = 60, 400
_PATIENCE_SECONDS = 0.5  # wait this long first, so that a small corpus needs no progress page
_starting = threading.Lock()


class _Copy(NamedTuple):
    """Where one copy of a reprinted passage is. Its text is read again when it is shown."""

    hit: Hit
    link: PassageLink

    @classmethod
    def of(cls, match: Match) -> Self:
        words = match.text.count(" ") + 1
        hit = Hit(source=match.source, word=match.word, length=words, score=match.score)
        return cls(hit=hit, link=PassageLink.of(match))


@dataclass
class _Comparison:
    """One background search for reprints, with its progress and its result."""

    where: tuple[str, ...]
    version: int  # of the corpus
    ended: threading.Event = field(default_factory=threading.Event)
    done: int = 0
    total: int = 1
    families: list[list[_Copy]] = field(default_factory=list)
    error: FuzzyError | None = None

    def run(self, corpus: Client) -> None:
        try:
            self.families = self._gather(corpus)
        except Exception as error:
            self.error = explained(error)
        finally:
            self.ended.set()

    def _gather(self, corpus: Client) -> list[list[_Copy]]:
        """Find every family, and keep only where its copies are."""
        families, count = [], 0
        for family in corpus.reprints(where=self.where, progress=self._note_progress):
            assert isinstance(family, Family)
            if (count := count + len(family.passages)) > _MOST_COPIES:
                raise InvalidInputError(
                    f"this page lists up to {_MOST_COPIES:,} copies; filter the documents, "
                    "or use `fuzzy-client reprints`, which has no limit"
                )
            families.append(list(map(_Copy.of, family.passages)))
        return families

    def _note_progress(self, _task: str, done: int, total: int | None) -> None:
        self.done, self.total = done, total or 1


@pages.route("/reprints", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    fields = sent()
    if request.method == "POST":
        _comparison(fields, retry=True)
        return see_results("reprints.home", fields)
    shown: dict[str, Any] = {"fields": fields}
    try:
        shown["comparison"] = comparison = _comparison(fields)
    except FuzzyError as error:
        return refusal("reprints.html", error, shown)
    if not comparison or not comparison.ended.wait(_PATIENCE_SECONDS):
        return render_template("reprints.html", waiting=True, **shown)
    if comparison.error:
        return refusal("reprints.html", comparison.error, shown)
    shown["shown"] = fingerprint(comparison.families)
    return render_template("reprints.html", **shown, **_listing(comparison.families))


@pages.get("/reprints.csv")
def download() -> ResponseReturnValue:
    comparison, corpus = _comparison(sent()), site().client
    if not comparison or not comparison.ended.is_set() or comparison.error:
        abort(409, "The list is not ready, or the corpus has changed. Open Reprints again.")
    require_shown(comparison.families)

    def rows() -> Iterator[Record]:
        for place, family in enumerate(comparison.families, 1):
            for at in range(0, len(family), _COPIES_A_READ):
                copies, limit = family[at : at + _COPIES_A_READ], Deadline(PAGE_SECONDS)
                matches = corpus.with_deadline(limit).read_passages([copy.hit for copy in copies])
                if list(map(PassageLink.of, matches)) != [copy.link for copy in copies]:
                    raise UnavailableError("the corpus changed in mid-download")
                yield from tables.family_rows(place, matches)

    return csv_download("reprints", tables.FAMILY_COLUMNS, rows())


def _comparison(fields: dict[str, str], *, retry: bool = False) -> _Comparison | None:
    """Give the search for reprints that has this filter, and start it if need be.

    Give None while a search with another filter is running, since each takes every core.
    """
    where = filters.conditions(fields)
    ReprintRequest(where=where)  # refuses a malformed condition before any work starts
    version = client().describe().version
    with _starting:
        kept: list[_Comparison] = site().state.setdefault("reprints", [])
        kept[:] = [
            each
            for each in kept[-_MOST_KEPT:]
            if not each.ended.is_set() or (each.version == version and not (retry and each.error))
        ]
        for each in kept:
            if each.where == where:
                return each
        if not all(each.ended.is_set() for each in kept):
            return None
        kept.append(comparison := _Comparison(where, version))
        threading.Thread(target=comparison.run, args=[site().client], daemon=True).start()
        return comparison


def _listing(families: Sequence[list[_Copy]]) -> dict[str, Any]:
    """Give the template's values for one page of families, or of one family's copies."""
    if chosen := number("family", 0, most=len(families)):
        page = Page.asked_for(total := len(families[chosen - 1]))
        listed = {chosen: families[chosen - 1][page.own]}
    else:
        page = Page.asked_for(total := len(families))
        numbered = enumerate(families[page.own], page.first + 1)
        listed = {place: family[:_COPIES_SHOWN] for place, family in numbered}
    copies = [copy for own in listed.values() for copy in own]
    openings = _openings(copies, _WORDS_COMPARED if chosen else _WORDS_LISTED)
    results = [
        (place, len(families[place - 1]), [(c, openings[c]) for c in own if c in openings])
        for place, own in listed.items()
    ]
    return {"results": results, "chosen": chosen, "page": page, "total": total}


def _openings(copies: Sequence[_Copy], words: int) -> dict[_Copy, Match]:
    """Read the first `words` words of each copy that is still where it was found."""
    hits = [copy.hit._replace(length=min(copy.hit.length, words)) for copy in copies]
    found = client().read_passages(hits)
    by_start = {(match.source, match.start): match for match in found}
    places = {copy: (copy.link.source, copy.link.start) for copy in copies}
    return {copy: by_start[place] for copy, place in places.items() if place in by_start}
