"""Records from JSON, tables and Parquet."""

import io
import json
import sys

import pytest

from fuzzy_client import Client
from fuzzy_core.results import Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.readers import limits, read_content, read_file
from tests.harness.samples import jsonl
from tests.harness.server import Server
from tests.harness.support import public_data, write_files


def read(data, name="a", **options):
    return list(read_content(data.encode() if isinstance(data, str) else data, name, **options))


def texts(data, name, **options):
    return {item.source: item[1] for item in read(data, name, **options)}


def parquet(**columns):
    writer, file = pytest.importorskip("pyarrow.parquet"), io.BytesIO()
    writer.write_table(sys.modules["pyarrow"].table(columns), file)
    return file.getvalue()


def test_record_fields():
    lines = jsonl(
        {"id": 10**30, "title": None, "url": "u", "text": "a\u2028b\x85c"},
        {"_id": "x", "title": "T" * 9999, "text": ""},
        {"_id": {"$oid": "5f"}, "title": float("nan"), "text": "d"},
        {"id": 0, "text": "e"},
    )
    halves = json.dumps(dict.fromkeys(["id", "title", "url", "text"], "\ud800"))
    assert read(lines + b"\xef\xbb\xbf" + halves.encode()) == [
        Document("a", "a\u2028b\x85c", str(10**30), url="u"),
        Document("a", "", "x", "T" * limits.MOST_LABEL_CHARACTERS),
        Document("a", "d", "5f"),
        Document("a", "e", "0"),
        Document("a", *"\ufffd" * 4),
    ]


def test_bad_records_are_listed_and_the_rest_is_kept():
    lines = [
        '{"id": "cut", "te',
        '{"id": 7, "text": "kept"}',
        '{"id": "7", "text": "again"}',
        "[1]",
        '{"id": "b"}',
        '{"text": {"c": "d"}}',
        '{"text": "its line number is taken"}',
        "[" * 100_000,
        '{"id": "b", "text": "kept"}',
    ]
    items = read("\n".join(lines), "a.jsonl")
    assert [item.id for item in items if isinstance(item, Document)] == ["7", "b"]
    skipped = [item for item in items if isinstance(item, Skipped)]
    names = [source.removeprefix("a.jsonl") for source, _ in skipped]
    assert names == [":1", ":3", ":4", "#b", ":6", ":7", ":8"]
    assert all(reason.startswith("bad record: ") for _, reason in skipped)


def test_only_so_many_bad_records_are_listed():
    items = read("x\n" * 1234 + '{"text": "kept"}', "a.jsonl")
    assert len(items) == 1002
    assert items[-2].text == "kept"
    assert items[-1] == ("a.jsonl", "bad record: 234 more, not listed")


def test_a_real_dump_with_no_file_ending():
    documents = list(read_file(public_data("enwiki") / "AA_wiki_00", "wiki"))
    assert (documents[0].source, documents[0].title) == ("wiki#12", "Anarchism")
    assert all(isinstance(document, Document) for document in documents)


@pytest.mark.parametrize("field", ["text", "content", "contents", "body"])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
def test_lines_and_arrays_give_the_same_records(name, field):
    rows = [{"id": "x", field: "é"}, {field: "b"}]
    for data in (jsonl(*rows), json.dumps(rows), json.dumps(rows, indent=1)):
        assert texts(data, name) == {f"{name}#x": "é", f"{name}#2": "b"}


def test_fields_can_be_named():
    data = json.dumps([{"key": 5, "text": "no", "page": {"words": "a"}}, {"page": {"words": "b"}}])
    first, second = read(data, "a.json", text_field="page.words", id_field="key")
    assert first == Document("a.json", "a", "5", fields={"text": "no"})
    assert (second.id, second.notice) == ("2", 'has no "key", so its number is its id')
    assert "(key, text, page)" in read(data, "a.json", text_field="typo")[0].reason


@pytest.mark.parametrize("indent", [None, 2])
def test_other_json_is_its_values(indent):
    data = json.dumps({"a": "é\n\ud800", "body": "b", "c": [1.5, None, {"d": "e"}]}, indent=indent)
    assert texts(data, "a.json") == {"a.json": "é\n\ufffd\nb\n1.5\ne"}


def test_broken_json_is_text_with_a_notice():
    [document] = read('{"a": "red fox", // b', "a.json")
    assert document.text == '{"a": "red fox", // b'
    assert "not valid JSON" in document.notice


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=,\r\n", "Words,,\r\n,,\r\n"])
def test_tables(above, delimiter):
    table = f'{above}ID, Words ,Title\r\nx,"a ""b""\nc",T\r\n,,\r\ny,{"d " * 99_999}e\r\n'
    assert read(table.replace(",", delimiter).encode("utf-16"), "a.csv", text_field="words") == [
        Document("a.csv", 'a "b"\nc', "x", "T"),
        Document("a.csv", "d " * 99_999 + "e", "y"),
    ]


def test_a_bad_row_costs_only_itself():
    found = texts('n,text\n1,"open\n2,a\n3,b,c\n4,"d"\n', "a.csv", text_field="text")
    assert list(found) == ["a.csv:2", "a.csv#3", "a.csv:4", "a.csv#5"]
    assert (found["a.csv#3"], found["a.csv#5"]) == ("a", "d")
    assert "(n, words)" in texts("n;words\n1;a\n", "a.csv", text_field="text")["a.csv"]


def test_parquet():
    data = parquet(id=[7.0, None, 9.0], content=["a", "é", None], page=[{"words": b"b"}] * 3)
    first, second, third = read(data)
    assert [first, second] == [Document("a", "a", "7"), Document("a", "é", "2")]
    assert third.reason.startswith('bad record: no "text"')
    assert set(texts(data, "a", text_field="page.words").values()) == {"b"}
    assert texts(data[:-9], "a") == {"a": "damaged: not a valid Parquet file"}


def test_parquet_is_read_once_its_library_is_there(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.parquet": parquet(text=["red fox"])})
    with monkeypatch.context() as patch:
        patch.setattr("fuzzy_documents.readers.files._needs_guard", lambda *_: False)
        patch.setitem(sys.modules, "pyarrow", None)
        patch.setitem(sys.modules, "pyarrow.parquet", None)
        with Client.local(tmp_path) as local:
            [(_, reason)] = local.status().skipped
    assert reason.endswith('pip install ".[parquet]"')
    with Client.local(tmp_path) as local:
        assert [match.source for match in local.search("red fox")] == ["a.parquet#1"]


@pytest.mark.slow
def test_a_server_and_an_upload_each_have_their_own_options(tmp_path):
    table = "n;ru;en\nx;мир;peace\n".encode("koi8-r")
    write_files(tmp_path, {"served/a.csv": table, "b.csv": table})
    flags = "--text-field", "en", "--data-dir", tmp_path / "state"
    with Server(tmp_path / "served", *flags) as server, Client(server.address) as client:
        client.add(tmp_path / "b.csv", text_field="ru", id_field="n", encoding="koi8-r")
        assert [match.source for match in client.search("peace")] == ["a.csv#2"]
        assert [match.source for match in client.search("мир")] == [f"{tmp_path}/b.csv#x"]
