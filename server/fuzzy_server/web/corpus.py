"""The Corpus page, which lists the documents and the files that were skipped."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_documents.skips import stands_for
from fuzzy_server.web.context import client, number

pages = Blueprint("corpus", __name__)

_DOCUMENTS_PER_PAGE, _SKIPPED_PER_PAGE = 50, 50


@pages.get("/corpus")
def overview() -> ResponseReturnValue:
    corpus, after = client(), request.args.get("after", "")
    status = corpus.status()
    listed = (
        list(corpus.documents(after=after, limit=_DOCUMENTS_PER_PAGE + 1)) if status.ready else []
    )
    first = number("skipped", 0)
    return render_template(
        "corpus.html",
        status=status,
        documents=listed[:_DOCUMENTS_PER_PAGE],
        more=len(listed) > _DOCUMENTS_PER_PAGE,
        skipped=status.skipped[first : first + _SKIPPED_PER_PAGE],
        skipped_total=sum(map(stands_for, status.skipped)),
        next_skipped=first + _SKIPPED_PER_PAGE,
    )
