import csv
import json

import pytest

from fuzzy_client import Client
from tests.harness.support import client, records, write_files

PETS = [
    {"id": "a 1", "title": "=Cats", "text": "The cat chased a cat\x1b[2J and a mouse."},
    {"id": "b", "text": "One dog saw one cat beside the long garden wall."},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {
        "pets.jsonl": "\n".join(map(json.dumps, PETS)),
        "sea notes.txt": "The harbour light\nwas out. 東京 harbor cafe\u0301 harbor",
    }
    return write_files(tmp_path_factory.mktemp("ranked"), files)


def test_jsonl_has_the_fields_and_highlights(folder):
    first, second = records(client("rank", "cats", "--dir", folder, "--format", "jsonl"))
    assert (first["source"], first["id"], first["title"]) == ("pets.jsonl#a 1", "a 1", "=Cats")
    assert first["score"] > second["score"] > 0
    assert [first["snippet"][start:end] for start, end in first["highlights"]] == ["cat", "cat"]


@pytest.mark.parametrize("name", ["plain", "pretty", "csv"])
def test_text_stays_text(folder, name):
    shown = client("rank", "cat", "mouse", "--dir", folder, "--format", name).stdout
    assert "chased" in shown
    assert "\x1b" not in shown
    assert ("«mouse»" in shown) == (name == "pretty")
    if name == "csv":
        assert next(csv.DictReader(shown.splitlines()))["title"] == "'=Cats"


def test_a_trec_run_goes_on_past_a_bad_row(folder):
    rows = [{"_id": "q 1", "text": "mouse"}, {"_id": 2, "text": "?!"}, {"_id": 3, "text": "light"}]
    queries = "\n".join(map(json.dumps, rows))
    done = client("rank", "--queries", "-", "--dir", folder, "--format", "trec", input=queries)
    assert [line.split()[:4] for line in done.stdout.splitlines()] == [
        ["q%201", "Q0", "a%201", "1"],
        ["3", "Q0", "sea%20notes.txt", "1"],
    ]
    assert done.returncode == 2
    assert "query 2: the query has no words" in done.stderr


def test_a_near_word_is_suggested(folder):
    done = client("rank", "gardin", "--dir", folder)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Did you mean “garden”?" in done.stderr


@pytest.mark.parametrize("arguments", [[], ["?!"], ["a", "--queries", "-"], ["a", "--b", "2"]])
def test_bad_requests(folder, arguments):
    done = client("rank", *arguments, "--dir", folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr


def test_locate_aligns_on_the_word(folder):
    done = client("locate", "harbor", "--edits", 1, "--context", 2, "--dir", folder)
    lefts = [line[: line.index("harbo")] for line in done.stdout.splitlines()]
    assert lefts[:2] == ["The ".rjust(16), " " * 11 + "東京 "]
    assert done.stdout.splitlines()[2] == "    harbor cafe\u0301 harbor\tsea notes.txt\t2"


def test_locate_gives_matches_with_context(folder):
    (found,) = records(client("locate", "DOG", "--dir", folder, "--format", "jsonl"))
    assert (found["before"], found["excerpt"], found["word"]) == ("One ", "dog", 1)
    with Client.local(folder) as local:
        assert [match._asdict() for match in local.locate("dog")] == [found | {"asides": ()}]
    assert client("locate", "zebra", "--dir", folder).returncode == 1
