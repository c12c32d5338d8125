"""The Check quotes tab."""

import io
from itertools import islice
from typing import Any

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_engine.sources.documents import Document
from fuzzy_formats import differences
from fuzzy_formats.essays import Essay, read_essay
from fuzzy_formats.findings import Finding, columns
from fuzzy_formats.lists import Quote, read_rows
from fuzzy_formats.row_calls import verify_rows
from fuzzy_formats.spreadsheet import csv_writer
from fuzzy_protos.errors import FuzzyError, InvalidInputError
from fuzzy_protos.queries import QuoteCheck
from fuzzy_server.web.context import deadline, http_status, sentence, site

pages = Blueprint("quotes", __name__)

MOST_QUOTES = 1_000


@pages.route("/quotes", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    fields = {name: request.values.get(name, "") for name in ("q", "kind")}
    if not fields["q"].strip():
        return render_template("quotes.html", fields=fields)
    try:
        essay = _read_quotes(fields)
        shown = {"essay": essay, "results": _verify(essay.quotes), "words": differences}
    except FuzzyError as error:
        page = render_template("quotes.html", fields=fields, problem=sentence(error))
        return page, http_status(error)
    return render_template("quotes.html", fields=fields, **shown)


@pages.post("/quotes.csv")
def download() -> ResponseReturnValue:
    quotes, file = _read_quotes(request.form).quotes, io.StringIO()
    write = csv_writer(file, columns(essay=any(quote.place for quote in quotes)))
    for finding in _verify(quotes):
        write(finding.cells())
    headers = {"Content-Disposition": 'attachment; filename="quotes.csv"'}
    # With the mark, a spreadsheet knows that it is UTF-8.
    return Response(file.getvalue().encode("utf-8-sig"), mimetype="text/csv", headers=headers)


def _read_quotes(fields: Any) -> Essay:
    text = fields.get("q", "")
    if fields.get("kind") == "essay":
        essay = read_essay(Document("", text))
    else:
        essay = Essay(list(islice(read_rows(text), MOST_QUOTES + 1)), [], [])
    if len(essay.quotes) > MOST_QUOTES:
        raise InvalidInputError(
            f"this page checks up to {MOST_QUOTES:,} quotes; `fuzzy-client verify` has no limit"
        )
    return essay


def _verify(quotes: list[Quote]) -> list[Finding]:
    answers = verify_rows(site().coordinator, quotes, QuoteCheck(id="", text=""), deadline())
    return [Finding(*each) for each in zip(quotes, answers, strict=True)]
