"""The corpus page, the document view, and crawls started from the page."""

import secrets
import threading
from dataclasses import dataclass, field

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import CancelledError, FuzzyError, OverloadedError
from fuzzy_protos.methods import CRAWL
from fuzzy_protos.queries import DEFAULT_CRAWL_LIMIT, CrawlRequest, StatusRequest
from fuzzy_protos.results import Change
from fuzzy_server.access import require
from fuzzy_server.coordinator.commands import Coordinator
from fuzzy_server.web.context import deadline, number, scope, sentence, site

pages = Blueprint("corpus", __name__)

_DOCUMENTS_PER_PAGE, _SKIPPED_PER_PAGE = 50, 50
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
