"""A record's text may be in several fields, and in lists of strings or of chat messages."""

import json

import pytest

from fuzzy_client import Client
from fuzzy_documents.readers import read_content
from tests.harness.server import Server
from tests.harness.support import client, sources, write_files

FILES = {
    "a.jsonl": '{"q": "red fox", "a": "blue whale"}\n{"q": "green frog"}',
    "b.csv": "a,q\nblue whale,red fox\n",
}
FLAGS = "--text-field", "q", "--text-field", "a"
CHATS = [
    ["one", "two"],
    [{"role": "user", "content": "one"}, {"role": "assistant", "content": "two"}],
    [{"from": "human", "value": "one"}, {"from": "gpt", "value": "two"}],
    [
        {"role": "user", "content": [{"type": "text", "text": "one"}, {"type": "image"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"function": {"arguments": "two"}}]},
    ],
]


def read(records, **options):
    return list(read_content("\n".join(map(json.dumps, records)).encode(), "a.jsonl", **options))


@pytest.mark.parametrize("phrase", ["red fox", "blue whale"])
def test_every_named_field_is_read(tmp_path, phrase):
    result = client("search", phrase, "--dir", write_files(tmp_path, FILES), *FLAGS)
    assert result.stdout.splitlines() == [phrase] * 2
    assert 'a.jsonl#2 has no "a"' in result.stderr


@pytest.mark.slow
def test_a_server_and_its_uploads_read_every_named_field(tmp_path):
    folder = write_files(tmp_path / "served", FILES)
    write_files(tmp_path, {"c.csv": FILES["b.csv"], "d.csv": FILES["b.csv"]})
    options = "--shards", "1", "--data-dir", tmp_path / "state"
    with Server(folder, *FLAGS, *options) as server, Client(server.address) as connected:
        client("add", "c.csv", "--server", server.address, *FLAGS, cwd=tmp_path)
        connected.add(tmp_path / "d.csv", text_field=["q", "a"])
        assert len(sources(connected, "red fox")) == len(sources(connected, "blue whale")) == 4


@pytest.mark.parametrize("chat", CHATS)
def test_a_list_of_strings_or_messages_is_text(chat):
    assert [each.text for each in read([{"messages": chat}])] == ["one\n\ntwo"]
    assert [each.text for each in read([{"x": chat}], text_field="x")] == ["one\n\ntwo"]


def test_a_list_of_anything_else_is_a_bad_record():
    (skipped,) = read([{"x": [{"role": "user", "said": "one"}]}], text_field="x")
    assert skipped.reason == 'bad record: "x" is not a list of strings or of chat messages'


def test_a_count_of_messages_stays_a_field():
    document, skipped = read([{"text": "one", "messages": 5}, {"messages": 6}])
    assert (document.text, document.fields) == ("one", {"messages": "5"})
    assert 'no "text"' in skipped.reason


@pytest.mark.parametrize("flag", ["--id-field", "--metadata"])
def test_a_flag_with_one_value_refuses_a_second(tmp_path, flag):
    result = client("status", "--dir", tmp_path, flag, "a", flag, "b")
    assert (result.returncode, "only once" in result.stderr) == (2, True)
