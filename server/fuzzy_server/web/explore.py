"""The Explore tab: a term's word cloud and category."""

import time
from contextlib import closing
from typing import Any

from flask import Blueprint, render_template, request, send_file
from flask.typing import ResponseReturnValue

from fuzzy_formats import pictures
from fuzzy_formats.categories import read_categories
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.methods import CRAWL_CLOUD, MAKE_CLOUD
from fuzzy_protos.queries import CloudRequest, as_categories
from fuzzy_server.access import require
from fuzzy_server.web.context import http_status, link, number, remember, scope, sentence, site

pages = Blueprint("explore", __name__)

_NUMBERS = ("words", "limit", "branching", "depth", "width")
_SECONDS = 180.0


@pages.route("/explore", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    """A crawl needs a POST, so that no link can make this server fetch anything."""
    fields: dict[str, Any] = {name: number(name, getattr(CloudRequest, name)) for name in _NUMBERS}
    fields["strategy"] = request.values.get("strategy", CloudRequest.strategy)
    term, starts = request.values.get("q", ""), request.form.get("starts", "").split()
    may_fetch = site().open or scope() >= CRAWL_CLOUD.scope
    shown = {"term": term, "starts": starts, "fields": fields, "may_fetch": may_fetch}
    if not term.strip():
        return render_template("explore.html", **shown)
    began = time.perf_counter()
    try:
        if starts and not may_fetch:
            require(scope(), CRAWL_CLOUD.scope)
        categories = as_categories(read_categories(request.form.get("categories", "")))
        asked = CloudRequest(term, starts, categories=categories, **fields)
        method = CRAWL_CLOUD if starts else MAKE_CLOUD
        with closing(site().coordinator.call(method, asked, Deadline(_SECONDS))) as updates:
            (cloud,) = (update.cloud for update in updates if update.cloud)
    except FuzzyError as error:
        return render_template("explore.html", problem=sentence(error), **shown), http_status(error)
    shown |= {"cloud": cloud, "seconds": time.perf_counter() - began}
    # An address holds neither starts nor categories, so with those it would give another answer.
    address = "" if starts or categories else link("explore.home", q=term, words=fields["words"])
    remember("search", term, "Explore", address)
    return render_template("explore.html", address=address, picture=pictures, **shown)


@pages.get("/cloud-font.ttf")
def font() -> ResponseReturnValue:
    """The words fit between each other only in the font that they were placed in."""
    return send_file(pictures.font_path(), "font/ttf", max_age=86_400)
