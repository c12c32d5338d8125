"""The corpus page, the document view, and crawls started from the page."""

import secrets
import threading
from dataclasses import dataclass, field

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fuzzy_engine.protocol.messages import Hit
from fuzzy_formats.spans import split_at_spans
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import CancelledError, FuzzyError, OverloadedError
from fuzzy_protos.methods import CRAWL
from fuzzy_protos.queries import DEFAULT_CRAWL_LIMIT, CrawlRequest, StatusRequest
from fuzzy_protos.results import Change
from fuzzy_server.access import require
from fuzzy_server.coordinator.commands import Coordinator
from fuzzy_server.web.context import deadline, link, number, remember, scope, sentence, site

pages = Blueprint("corpus", __name__)

_DOCUMENTS_PER_PAGE, _SKIPPED_PER_PAGE = 50, 50
_WORDS_SHOWN, _WORDS_BEFORE = 1_200, 250
_MOST_RUNNING, _MOST_REMEMBERED = 4, 20


@pages.get("/corpus")
def overview() -> ResponseReturnValue:
    coordinator, after = site().coordinator, request.args.get("after", "")
    status = coordinator.get_status(StatusRequest(), deadline())
    listed = (
        coordinator.documents(after, _DOCUMENTS_PER_PAGE + 1, deadline()) if status.ready else []
    )
    first = number("skipped", 0)
    return render_template(
        "corpus.html",
        status=status,
        documents=listed[:_DOCUMENTS_PER_PAGE],
        more=len(listed) > _DOCUMENTS_PER_PAGE,
        skipped=status.skipped[first : first + _SKIPPED_PER_PAGE],
        next_skipped=first + _SKIPPED_PER_PAGE,
        crawls=_crawls() if scope() >= CRAWL.scope else {},
    )


@pages.get("/document")
def document() -> ResponseReturnValue:
    """Shows a stretch of it, so that its size does not matter."""
    source, word = request.args.get("source", ""), number("word", 0)
    start, end = number("start", 0), number("end", 0)
    first = number("from", max(word - _WORDS_BEFORE, 0))
    # A passage is at most 2,000 words, and is shown whole.
    length = _WORDS_SHOWN + min((end - start) // 3, 2_000) * (
        end > start and "from" not in request.args
    )
    anchor = None if "from" in request.args else word  # which may be in a note
    found = site().coordinator.read(Hit(source, first, length, anchor=anchor), deadline())
    if found is None:
        abort(404, "There is no such document. It may have been removed.")
    info, match = found
    if match and match.word >= info.words:
        first = 0
    text = match.before * (first == 0) + match.excerpt if match else ""
    if match and first + length >= info.words:
        text += match.after
    offset = match.start - len(match.before) * (first == 0) if match else 0
    if "from" not in request.args and "word" in request.args:
        here = link("corpus.document", source=source, word=word, start=start, end=end)
        remember(
            "visit", info.title or source, text[max(start - offset, 0) : max(end - offset, 0)], here
        )
    return render_template(
        "document.html",
        info=info,
        match=match,
        parts=split_at_spans(text, [(start - offset, end - offset, "match")]),
        first=first,
        last=min(first + length, info.words),
        earlier=max(first - _WORDS_SHOWN, 0),
        marked={"source": source, "start": start or None, "end": end or None},
    )


@dataclass
class _Crawl:
    request: CrawlRequest
    limit: Deadline = field(default_factory=Deadline)
    changes: list[Change] = field(default_factory=list)
    done: int = 0
    total: int = 1
    state: str = "running"
    problem: str = ""

    def run(self, coordinator: Coordinator) -> None:
        state = "failed"
        try:
            for update in coordinator.crawl(self.request, self.limit):
                self.changes += update.changes
                self.done, self.total = update.done, update.total
            state = "finished"
        except CancelledError:
            state = "stopped"
        except FuzzyError as error:
            self.problem = sentence(error)
        finally:
            self.state = state


@pages.post("/crawls")
def start_crawl() -> ResponseReturnValue:
    require(scope(), CRAWL.scope)
    crawls = _crawls()
    if sum(each.state == "running" for each in crawls.copy().values()) >= _MOST_RUNNING:
        raise OverloadedError(f"{_MOST_RUNNING} crawls are running; wait for one to end")
    for key in [key for key, each in crawls.copy().items() if each.state != "running"][
        :-_MOST_REMEMBERED
    ]:
        crawls.pop(key, None)
    asked = CrawlRequest(request.form.get("url", ""), number("limit", DEFAULT_CRAWL_LIMIT, 1))
    crawl = crawls[key := secrets.token_hex(6)] = _Crawl(asked)
    threading.Thread(target=crawl.run, args=(site().coordinator,), daemon=True).start()
    return redirect(url_for("corpus.watch_crawl", key=key), 303)


@pages.route("/crawls/<key>", methods=["GET", "POST"])
def watch_crawl(key: str) -> ResponseReturnValue:
    require(scope(), CRAWL.scope)
    if (crawl := _crawls().get(key)) is None:
        abort(404, "The server no longer has that crawl's report. Its pages are kept.")
    if request.method == "POST":
        crawl.limit.cancel()
        return redirect(request.path, 303)
    return render_template("crawl.html", crawl=crawl)


def _crawls() -> dict[str, _Crawl]:
    crawls: dict[str, _Crawl] = site().state.setdefault("crawls", {})
    return crawls
