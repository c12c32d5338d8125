"""What the page lets a user download is no source, and a draft confirms no quote there."""

from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from fuzzy_client import Client
from tests.harness.browser import web_server
from tests.harness.support import write_files

pytestmark = pytest.mark.slow

BOOK = (
    "The tide rose over the causeway before dusk and the keeper lit the lamp while the boats "
    "came home one by one from the far banks."
)
ESSAY = 'His daughter would later claim "the stove had burned all that night" in her own memoir.'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    files = {"a.txt": BOOK, "b.txt": BOOK, "old.txt": f"Notes. {ESSAY}"}
    corpus = write_files(tmp_path_factory.mktemp("downloads") / "corpus", files)
    with web_server(corpus, "--shards", "1") as served:
        yield served


def fetch(server, path, **fields):
    with urlopen(f"{server.web}{path}?{urlencode(fields)}") as answer:
        return answer.read()


@pytest.mark.parametrize("path", ["quotes.csv", "quotes.html", "results.csv", "reuse.csv"])
def test_a_download_cannot_be_added(server, tmp_path, path):
    content = fetch(server, path, q=BOOK)
    assert b"causeway" in content
    with Client(server.address) as client:
        (change,) = client.add(write_files(tmp_path, {path: content}) / path)
    assert (change.outcome, change.reason[:14]) == ("skipped", "our own output")


def test_a_quote_that_only_a_draft_has_is_shown_as_such(server):
    page = fetch(server, "quotes", q=ESSAY, kind="essay").decode()
    assert "<b>1</b> only in a draft" in page
    assert 'class="badge verbatim"' not in page
