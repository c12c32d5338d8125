"""Uploading documents to the corpus, and removing them."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from fuzzy_core.errors import FuzzyError, InvalidInputError
from fuzzy_core.queries import Removal
from fuzzy_core.results import Change
from fuzzy_documents.globs import exact_glob
from fuzzy_protos.methods import ADD
from fuzzy_server.access import require
from fuzzy_server.web.context import asked, client, draft, scope, see_results, sentence, site
from fuzzy_server.web.forms import file_name

pages = Blueprint("changes", __name__)

_UPLOAD_SECONDS = 600.0
_NAME_TAKEN = "the corpus has a document of that name; tick Replace, or give a folder"


@pages.before_request
def _check_scope() -> None:
    require(scope(), ADD.scope)
    if not site().takes_changes:
        abort(403, "This server takes no changes.")


@pages.post("/corpus/upload")
def upload() -> ResponseReturnValue:
    """Add the form's files to the corpus, and redirect to a report of the changes."""
    folder = [part.strip() for part in request.form.get("folder", "").split("/") if part.strip()]
    if {".", ".."} & set(folder):
        raise InvalidInputError("a folder cannot be named . or ..")
    files: dict[str, Any] = {}
    refused, replacing = [], "replace" in request.form
    for file in filter(None, request.files.getlist("files")):
        source = "/".join([*folder, file_name(file)])
        if source in files:
            refused.append(Change(source, "skipped", 0, "another of these files has that name"))
        elif not replacing and _documents_of(source):
            refused.append(Change(source, "skipped", 0, _NAME_TAKEN))
        else:
            files[source] = file.stream
    if not files and not refused:
        raise InvalidInputError("choose a file to upload")
    added = client(_UPLOAD_SECONDS).add_files(files, keep_existing=not replacing)
    return _see_report(lambda: added, refused)


@pages.route("/corpus/remove", methods=["GET", "POST"])
def remove() -> ResponseReturnValue:
    """Ask for confirmation on GET; on POST, remove the chosen documents or bring them back."""
    if not (names := asked().getlist("chosen")):
        raise InvalidInputError("tick the documents to remove")
    try:
        # As JSON, since a form would change a line end in a name.
        sources = [json.loads(name) for name in names]
    except ValueError:
        raise InvalidInputError("that is not a list of documents") from None
    Removal(sources)  # refuses anything that is not a name
    if request.method == "GET":
        return _confirmation(sources)
    if request.form.get("action") == "undo":
        return _see_report(lambda: client().remove(*sources, undo=True))
    if len(versions := request.form.getlist("version")) != len(sources):
        return see_results("changes.remove", {"chosen": names}, shareable=False)
    return _see_report(lambda: client().remove(*sources, versions=versions))


@pages.get("/corpus/changed")
def report() -> ResponseReturnValue:
    """Show what an upload or a removal did."""
    fields = dict(kept.fields if (kept := draft()) else ())
    if "changes" not in fields:
        abort(404)
    changes = [Change(*each) for each in json.loads(fields["changes"])]
    return render_template("changed.html", changes=changes, problem=fields["problem"])


def _confirmation(sources: list[str]) -> str:
    """Render the page that lists what would be removed, with each file's current version."""
    # Asked first, so that a file that changes while it is being listed is kept.
    versions = dict(zip(sources, client().versions(*sources), strict=True))
    listed = {source: _documents_of(source) for source in sources}
    # A file takes its parts with it, as a message does its attachments.
    going = {
        source: [each for each in own if each != source]
        for source, own in listed.items()
        if source in own
    }
    return render_template(
        "remove.html",
        going=going,
        count=len(set(going).union(*going.values())),
        versions=versions,
        missing=[Change(source, "missing") for source in listed if source not in going],
    )


def _see_report(
    change: Callable[[], Iterable[Change]], refused: Iterable[Change] = ()
) -> ResponseReturnValue:
    """Make a change, and redirect to its report.

    If the change fails part of the way through, the report still lists what was done.
    """
    made, problem = list(refused), ""
    try:
        made.extend(change())
    except FuzzyError as error:
        problem = sentence(error)
    fields = {"changes": json.dumps(made), "problem": problem}
    return see_results("changes.report", fields, shareable=False)


def _documents_of(source: str) -> list[str]:
    """List the document of this name, and the records of the file of this name."""
    names = (each.source for each in client().documents(source=exact_glob(source)))
    return [name for name in names if name == source or name.startswith(f"{source}#")]
