"""An empty answer is incomplete if something in its scope could not be read."""

import io
import json
import zipfile

import pytest

from fuzzy_client import Client
from tests.harness import samples
from tests.harness.server import Server
from tests.harness.support import client, write_files

HELD = "the keeper trimmed the lamp at dusk and then walked down to the harbor wall to wait alone"
LOST = (
    "zebras graze quietly beyond frozen volcanic ridges while juggling acrobats buzz over Quixote"
)
SONG = b"ID3\x03\0\0\0\0\0\0" + bytes(range(256)) * 8
BROKEN = b"%PDF-1.4\nnothing more"
COMMANDS = [
    ("search", LOST),
    ("search", "--queries", "both.txt"),
    ("find", LOST),
    ("locate", "zebras"),
    ("rank", "zebras"),
    ("rank", "--queries", "both.txt"),
    ("verify", "both.txt"),
    ("reuse", "lost.txt"),
    ("reuse", "--queries", "both.txt"),
    ("reprints",),
    ("cloud", "zebras"),
]


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    files = {"books/a.txt": HELD, "books/b.pdf": BROKEN, "books/song.mp3": SONG}
    files |= {"both.txt": f"{HELD}\n{LOST}\n", "lost.txt": LOST}
    files["altered.txt"] = HELD.replace("dusk", "dawn")
    return write_files(tmp_path_factory.mktemp("unread"), files)


def archive(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipped:
        for name, data in members.items():
            zipped.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize("command", COMMANDS, ids=lambda each: " ".join(each)[:20])
def test_an_empty_answer_is_incomplete_only_if_its_scope_has_an_unread_file(command, place):
    result = client(*command, "--dir", "books", cwd=place)
    assert result.returncode == 2
    assert "incomplete: 1 file or record could not be read, namely b.pdf" in result.stderr
    for narrowed in (("--source", "a.txt"), ("--exclude", "b.pdf")):
        result = client(*command, "--dir", "books", *narrowed, cwd=place)
        assert result.returncode < 2
        assert "incomplete" not in result.stderr


def test_an_answer_that_finds_something_keeps_its_status(place):
    assert client("search", HELD, "--dir", "books", cwd=place).returncode == 0
    assert client("rank", "--queries", "altered.txt", "--dir", "books", cwd=place).returncode == 0
    assert client("verify", "altered.txt", "--dir", "books", cwd=place).returncode == 1


@pytest.mark.slow
def test_a_server_gives_the_same_answer(place):
    with Server(place / "books", "--shards", "1") as server, Client(server.address) as connected:
        result = client("search", LOST, "--server", server.address)
        assert (result.returncode, "1 file or record could" in result.stderr) == (2, True)
        assert [each.source for each in connected.unread().examples] == ["b.pdf"]
        connected.remove("b.pdf")
        assert client("search", LOST, "--server", server.address).returncode == 1


def test_every_bad_record_is_counted(tmp_path):
    rows = [{"text": HELD}, *[{"id": "same", "words": LOST}] * 14_439]
    write_files(tmp_path, {"r.jsonl": "\n".join(map(json.dumps, rows))})
    result = client("search", LOST, "--dir", tmp_path, "--source", "r.jsonl")
    assert result.returncode == 2
    assert "14,439 files or records could not be read" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "total"),
    [
        ("song", SONG, 0),
        ("empty.zip", archive({}), 0),
        ("songs.zip", archive({"a.mp3": SONG, "b.pdf": BROKEN}), 1),
        ("scan.png", samples.PNG, 1),
        ("old.doc", samples.OLD_OFFICE, 1),
        ("r.jsonl", '{"text": "a"}\n{"id": "song.mp3"}', 1),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_only_what_may_hold_text_counts(tmp_path, name, content, total):
    with Client.local(write_files(tmp_path, {"a.txt": HELD, name: content})) as local:
        assert local.status().skipped
        assert local.unread().total == total


def test_a_glob_reaches_into_what_was_not_read(tmp_path):
    files = {"x/a.txt": HELD, "x/b.pdf": BROKEN, "y/c.zip": b"PK\x03\x04cut"}
    files["r.jsonl"] = '{"text": "a"}\n{"id": "7"}\n{broken'
    expected = {"x": 1, "x/a.txt": 0, "y/c.zip#d.txt": 1, "*.txt": 1, "r.jsonl": 2, "r.jsonl#7": 2}
    with Client.local(write_files(tmp_path, files)) as local:
        assert {glob: local.unread(source=glob).total for glob in expected} == expected


def test_only_the_catalogue_puts_an_unread_file_outside_a_condition(tmp_path):
    files = {"a.txt": HELD, "open.pdf": BROKEN, "closed.pdf": BROKEN, "unknown.pdf": BROKEN}
    files["list.csv"] = "source,access\na.txt,open\nopen.pdf,open\nclosed.pdf,closed"
    with Client.local(write_files(tmp_path, files), metadata=tmp_path / "list.csv") as local:
        unread = local.unread(where="access=open")
    assert [each.source for each in unread.examples] == ["open.pdf", "unknown.pdf"]


@pytest.mark.parametrize("output_format", ["pretty", "plain"])
def test_a_folders_status_lists_what_was_skipped_and_no_shards(place, output_format):
    shown = client("status", "--dir", place / "books", "--format", output_format).stdout.lower()
    assert "b.pdf" in shown and "shard" not in shown and "replica" not in shown
