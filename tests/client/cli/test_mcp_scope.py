"""The MCP tools reveal nothing beyond their scope, and say when an empty answer is incomplete."""

import pytest

from fuzzy_client import Client, FuzzyError
from tests.client.cli.test_mcp import ask, refusal, talk
from tests.client.cli.test_unread import BROKEN, HELD, LOST
from tests.harness.support import write_files

reading = pytest.importorskip("fuzzy_client.cli.mcp.reading")

OPEN = {"open/a.txt": HELD, "open/b.txt": "a lamp and a wall"}
CLOSED = {"closed.txt": f"{LOST} {HELD}", "closed.pdf": BROKEN}
OPEN_ROWS = "source,access,secret\nopen/a.txt,open,\nopen/b.txt,open,\n"
CLOSED_ROWS = "closed.txt,closed,yes\nclosed.pdf,closed,yes\n"
EMPTY_CALLS = [
    ("verify", {"quotes": [HELD, LOST]}),
    ("find", {"phrase": LOST}),
    ("search", {"phrase": LOST}),
    ("rank", {"words": "zebras"}),
    ("locate", {"word": "zebras"}),
    ("reuse", {"text": LOST}),
    ("cloud", {"term": "zebras"}),
]
PROBES = [
    *EMPTY_CALLS,
    ("documents", {"source": "closed*"}),
    ("documents", {"source": "closed.pdf"}),
    ("documents", {"where": ["secret=yes"]}),
    ("documents", {"where": ["mistyped=yes"]}),
    ("verify", {"quotes": [reading.Claim(text=HELD, source="closed.txt")]}),
    ("verify", {"quotes": [reading.Claim(text=LOST, source="closed.txt")]}),
    ("read", {"source": "closed.txt"}),
    ("reuse", {"text": HELD}),
    ("find", {"phrase": HELD}),
    ("rank", {"words": "keeper lamp"}),
    ("status", {}),
]


def answer(local, tool, arguments, within="", where=()):
    tools = {each.__name__: each for each in reading.Tools(lambda: local, within, where).offered()}
    try:
        return tools[tool](**arguments)
    except FuzzyError as error:
        return str(error)


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """The same open documents, with and without closed ones."""

    def local(files):
        folder = write_files(tmp_path_factory.mktemp("scope"), files)
        return Client.local(folder, metadata=folder / "list.csv")

    with (
        local(OPEN | CLOSED | {"list.csv": OPEN_ROWS + CLOSED_ROWS}) as whole,
        local(OPEN | {"list.csv": OPEN_ROWS}) as part,
    ):
        yield whole, part


@pytest.mark.parametrize("held", [{"where": ["access=open"]}, {"within": "open"}], ids=str)
@pytest.mark.parametrize(("tool", "arguments"), PROBES)
def test_what_lies_beyond_the_scope_changes_no_answer(corpora, held, tool, arguments):
    whole, part = (answer(each, tool, arguments, **held) for each in corpora)
    assert whole == part


def test_a_field_within_the_scope_can_still_be_tested(corpora):
    found = answer(corpora[0], "documents", {"where": ["Access=open"]}, within="open")
    assert len(found["results"]) == 2


@pytest.mark.parametrize(("tool", "arguments"), EMPTY_CALLS)
def test_an_empty_answer_counts_what_was_not_read(tmp_path, tool, arguments):
    files = {"a.txt": HELD, "b.pdf": BROKEN, "list.csv": "source,access\na.txt,open"}
    with Client.local(write_files(tmp_path, files), metadata=tmp_path / "list.csv") as local:
        found = answer(local, tool, arguments)
        assert (found.get("unread"), "b.pdf" in str(found["cut"])) == (1, True)
        found = answer(local, tool, arguments, where=["access=open"])
        assert (found["unread"], "b.pdf" in str(found)) == (1, False)
        assert "unread" not in answer(local, tool, arguments | {"source": "a.txt"})


@pytest.mark.slow
def test_a_misspelt_argument_is_an_error(tmp_path):
    async def conversation(session):
        problem = await refusal(session, "verify", quotes=[HELD], sources="open/b.txt")
        assert "no argument 'sources'" in problem
        results, _ = await ask(session, "verify", quotes=[HELD], source="open/b.txt")
        assert results[0]["verdict"] == "not_found"

    talk(conversation, "--dir", write_files(tmp_path, OPEN))


@pytest.mark.slow
def test_the_handshake_does_not_wait_for_a_bucket():
    # Opening is replaced, so no store is contacted.
    slow = (
        "import os, time, fuzzy_client\n"
        "fuzzy_client.Client.local = lambda *_, **__: time.sleep(30) or os._exit(1)"
    )

    async def conversation(session):
        assert "still being indexed" in await refusal(session, "status")

    talk(conversation, "--dir", "s3://books/all", "--timeout", 0.1, before=slow)
