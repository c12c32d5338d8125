"""The families of reprints in the corpus, by date."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_client.exports import tables
from fuzzy_coordinator.commands import Coordinator
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import FuzzyError, InvalidInputError, UnavailableError
from fuzzy_core.matches import Hit
from fuzzy_core.queries import ReprintRequest
from fuzzy_core.results import Match, Record
from fuzzy_server.web import filters
from fuzzy_server.web.context import (
    PAGE_SECONDS,
    deadline,
    explained,
    number,
    see_results,
    site,
)
from fuzzy_server.web.marks import Mark
from fuzzy_server.web.results import Page, csv_download, fingerprint, refusal, require_shown, sent

pages = Blueprint("reprints", __name__)

_MOST_COPIES, _MOST_KEPT = 100_000, 4
_COPIES_SHOWN, _COPIES_A_READ = 5, 20
_WORDS_LISTED, _WORDS_COMPARED = 60, 400
_PATIENCE_SECONDS = 0.5  # in which a small corpus is done, and needs no page of progress
_starting = threading.Lock()


class _Copy(NamedTuple):
    """Its text is read again when it is shown."""

    hit: Hit
    mark: Mark


@dataclass
class _Comparison:
    request: ReprintRequest
    generation: int
    ended: threading.Event = field(default_factory=threading.Event)
    done: int = 0
    total: int = 1
    families: list[list[_Copy]] = field(default_factory=list)
    error: FuzzyError | None = None

    def run(self, coordinator: Coordinator) -> None:
        try:
            self.families = self._gather(coordinator)
        except Exception as error:
            self.error = explained(error)
        finally:
            self.ended.set()

    def _gather(self, coordinator: Coordinator) -> list[list[_Copy]]:
        families, count = dict[int, list[_Copy]](), 0
        for update in coordinator.reprints(self.request, Deadline()):
            self.done, self.total = update.done, update.total
            if (count := count + len(update.passages)) > _MOST_COPIES:
                raise InvalidInputError(
                    f"this page lists up to {_MOST_COPIES:,} copies; filter the documents, "
                    "or use `fuzzy-client reprints`, which has no limit"
                )
            for group, match in zip(update.groups, update.passages, strict=True):
                hit = Hit(match.source, match.word, match.text.count(" ") + 1, match.score)
                families.setdefault(group, []).append(_Copy(hit, Mark.of(match)))
        return list(families.values())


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
    comparison, coordinator = _comparison(sent()), site().coordinator
    if not comparison or not comparison.ended.is_set() or comparison.error:
        abort(409, "The list is not ready, or the corpus has changed. Open Reprints again.")
    require_shown(comparison.families)

    def rows() -> Iterator[Record]:
        for place, family in enumerate(comparison.families, 1):
            for at in range(0, len(family), _COPIES_A_READ):
                copies, limit = family[at : at + _COPIES_A_READ], Deadline(PAGE_SECONDS)
                matches = coordinator.read([copy.hit for copy in copies], 0, limit)
                if list(map(Mark.of, matches)) != [copy.mark for copy in copies]:
                    raise UnavailableError("the corpus changed in mid-download")
                yield from tables.family_rows(place, matches)

    return csv_download("reprints", tables.FAMILY_COLUMNS, rows())


def _comparison(fields: dict[str, str], *, retry: bool = False) -> _Comparison | None:
    """Started if need be. None while another runs, since each one takes every core."""
    coordinator = site().coordinator
    wanted = ReprintRequest(where=filters.conditions(fields))
    generation = coordinator.version(deadline())
    with _starting:
        kept: list[_Comparison] = site().state.setdefault("reprints", [])
        kept[:] = [
            each
            for each in kept[-_MOST_KEPT:]
            if not each.ended.is_set()
            or (each.generation == generation and not (retry and each.error))
        ]
        for each in kept:
            if each.request == wanted:
                return each
        if not all(each.ended.is_set() for each in kept):
            return None
        kept.append(comparison := _Comparison(wanted, generation))
        threading.Thread(target=comparison.run, args=[coordinator], daemon=True).start()
        return comparison


def _listing(families: Sequence[list[_Copy]]) -> dict[str, Any]:
    """A page of families with their first copies, or of one family's copies."""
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
    hits = [hit._replace(length=min(hit.length, words)) for hit, _ in copies]
    found = site().coordinator.read(hits, 0, deadline())
    by_start = {(match.source, match.start): match for match in found}
    return {copy: by_start[copy.mark[:2]] for copy in copies if copy.mark[:2] in by_start}
