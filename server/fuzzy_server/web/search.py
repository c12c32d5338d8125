"""The search box and its two modes."""

import re
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import Any

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_formats.spans import split_at_spans
from fuzzy_protos.errors import FuzzyError, InvalidInputError
from fuzzy_protos.hits import sole_hits
from fuzzy_protos.queries import MOST_TOP, Query, RankRequest
from fuzzy_server.web.context import deadline, http_status, link, number, remember, sentence, site

pages = Blueprint("search", __name__)

PER_PAGE = 20
_CONTEXT_WORDS = 18
# Proxies and mail programs cut longer addresses.
_LONGEST_ADDRESS = 6_000
MODES = {"passage": "Passage", "keywords": "Keywords"}

Results = dict[str, Any]


@pages.route("/", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    mode = request.values.get("mode", "")
    if mode == "quotes":  # as links and histories have it
        kept = {name: request.values.get(name) for name in ("q", "kind")}
        return redirect(link("quotes.home", **kept))
    mode = mode if mode in MODES else site().first_mode
    fields = {name: request.values.get(name, "") for name in ("q", *_OPTIONS[mode])}
    page = number("page", 1, 1, MOST_TOP // PER_PAGE - 1)
    address = link("search.home", mode=mode, **fields)
    shareable = len(address) <= _LONGEST_ADDRESS
    if request.method == "POST" and shareable:
        return redirect(
            link("search.home", mode=mode, page=page if page > 1 else None, **fields), 303
        )
    shown: Results = {"modes": MODES, "mode": mode, "fields": fields, "page": page}
    shown |= {"shareable": shareable, "first": (page - 1) * PER_PAGE}
    if not fields["q"].strip():
        return render_template("search.html", **shown)
    start = time.perf_counter()
    try:
        shown |= _SEARCHES[mode](fields, shown["first"])
    except FuzzyError as error:
        return render_template("search.html", problem=sentence(error), **shown), http_status(error)
    seconds = time.perf_counter() - start
    if page == 1:
        remember("search", fields["q"], MODES[mode], address if shareable else "")
    return render_template("search.html", seconds=seconds, **shown)


def _passages(fields: dict[str, str], first: int) -> Results:
    try:
        threshold = float(fields["threshold"]) if fields["threshold"].strip() else None
    except ValueError:
        raise InvalidInputError("the threshold is a number from 0 to 1, such as 0.6") from None
    query = Query(fields["q"], threshold, context=_CONTEXT_WORDS, top=first + PER_PAGE + 1)
    with closing(site().coordinator.search(query, deadline())) as batches:
        matches = (match for batch in batches for match in batch.matches() if match.score)
        found = list(islice(matches, first, None))
    return {"results": found[:PER_PAGE], "more": len(found) > PER_PAGE}


def _keywords(fields: dict[str, str], first: int) -> Results:
    top, prefix = first + PER_PAGE + 1, bool(fields["prefix"])
    asked = RankRequest(
        [fields["q"]], scorer=site().scorer, top=top, prefix=prefix, snippets=True, suggest=True
    )
    (ranking,) = site().coordinator.rank(asked, deadline())
    hits, results = sole_hits(ranking, fields["q"]), []
    for hit, snippet in zip(hits[first:], hits.snippets[first:], strict=True):
        parts = split_at_spans(hit.snippet, [(a, b, "match") for a, b in hit.highlights])
        results.append(hit._asdict() | {"snippet": snippet, "parts": parts})
    return {
        "results": results[:PER_PAGE],
        "more": len(results) > PER_PAGE,
        "suggestions": [(*each, _corrected(fields["q"], *each)) for each in ranking.suggestions],
    }


def _corrected(query: str, word: str, nearest: str) -> str:
    corrected, found = re.subn(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", nearest, query.lower())
    return corrected if found else nearest  # the analyzer may have changed more than its case


_OPTIONS = {"passage": ("threshold",), "keywords": ("prefix",)}
_SEARCHES: dict[str, Callable[[dict[str, str], int], Results]] = {
    "passage": _passages,
    "keywords": _keywords,
}
