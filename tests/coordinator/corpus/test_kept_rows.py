"""A file that replaces another keeps the fields that a catalogue gave, and only those."""

import json

from fuzzy_core.deadline import Deadline
from fuzzy_core.fields import Fields
from fuzzy_core.queries import MetadataRow, StatusRequest, Upload
from fuzzy_documents.documents import Document
from fuzzy_engine.storage import added_format, locations
from fuzzy_engine.storage.kept_rows import KeptRows
from fuzzy_engine.storage.stored_sources import read_stored_sources
from tests.coordinator.corpus.staged import Staged
from tests.harness.support import write_files


def add(corpus, source, text, rows=None):
    metadata = [MetadataRow(name, Fields(own)) for name, own in (rows or {}).items()]
    upload = Upload(source, text.encode(), metadata=metadata)
    return list(corpus.coordinator.add([upload], Deadline()))


def fields(corpus):
    lists = corpus.coordinator.list_documents(StatusRequest(), Deadline())
    return {each.source: each.fields for listed in lists for each in listed.documents}


def lines(*records):
    return "\n".join(json.dumps({"text": "words"} | each) for each in records)


def store_as_earlier_releases_did(folder, documents):
    origin = documents[0].origin
    path = folder / f"{locations.digest(origin)}.jsonl"
    added_format.write_stored(path, origin, documents)
    *before, _ = path.read_bytes().splitlines(keepends=True)
    end = b'"end": true, "origin": "%s"}\n' % origin.encode()
    opening = added_format._opening(before[-1][: added_format._OPENING_BYTES], end)
    path.write_bytes(b"".join([*before, opening, end]))
    return path


def check_rows_are_kept(state):
    rows = {"r.jsonl": {"access": "closed"}, "r.jsonl#2": {"shelf": "B"}, "r.jsonl#3": {"x": "y"}}
    with Staged(state) as corpus:
        add(corpus, "r.jsonl", lines({"id": 1, "own": "old"}, {"id": 2}, {"id": 3}), rows)
        corpus.remove("r.jsonl#2")
        corpus.tidy()  # which rewrites the stored file
    with Staged(state) as corpus:
        for _ in range(2):
            (change,) = add(corpus, "r.jsonl", lines({"id": 1, "access": "open"}, {"id": 2}))
            assert fields(corpus) == {
                "r.jsonl#1": {"access": "closed"},
                "r.jsonl#2": {"access": "closed", "shelf": "B"},
            }
            assert change.reason.endswith("replaces: access, shelf")
        assert corpus.status().skipped == []


def test_rows_outlive_a_replacement_and_the_files_own_fields_do_not(tmp_path):
    check_rows_are_kept(tmp_path)


def test_new_rows_or_a_removal_end_the_old_ones(tmp_path):
    with Staged(tmp_path) as corpus:
        for name in ("a.txt", "b.txt"):
            add(corpus, name, "old", {name: {"access": "closed"}})
        add(corpus, "a.txt", "new", {"a.txt": {"shelf": "B"}})
        corpus.remove("b.txt")
        add(corpus, "b.txt", "new")
        assert fields(corpus) == {"a.txt": {"shelf": "B"}, "b.txt": {}}


def test_a_file_of_the_served_folder_hands_on_its_row(tmp_path):
    write_files(tmp_path, {"corpus/a.txt": "old", "rows.csv": "source,access\na.txt,closed\n"})
    with Staged(tmp_path / "state", tmp_path / "corpus", metadata=tmp_path / "rows.csv") as corpus:
        add(corpus, "a.txt", "new")
        assert fields(corpus) == {"a.txt": {"access": "closed"}}


def test_rows_that_arrive_while_an_upload_is_read_are_kept(tmp_path, monkeypatch):
    with Staged(tmp_path) as corpus:

        def overtaken(jobs):
            monkeypatch.undo()
            drafts = list(corpus.shards.run(jobs))
            add(corpus, "a.txt", "first", {"a.txt": {"access": "closed"}})
            return drafts

        monkeypatch.setattr(corpus.shards, "run", overtaken)
        add(corpus, "a.txt", "second")
        assert corpus.find("second") == ["a.txt"]
        assert fields(corpus) == {"a.txt": {"access": "closed"}}


def test_a_file_stored_without_its_rows_keeps_what_the_new_version_lacks(tmp_path):
    old = [
        Document("a.md", "old", fields={"access": "closed", "date": "1850"}),
        Document("b.txt", "old", fields={"date": "1850"}),
        Document("c.md", "old", fields={"date": "2020"}),
        Document("r.jsonl", "old", "1", fields={"access": "closed", "own": "old"}),
    ]
    with Staged(tmp_path) as corpus:
        corpus.add({"other.txt": "words"})
        corpus.remove("other.txt")
    for each in old:
        store_as_earlier_releases_did(corpus.store.folder, [each])
    with Staged(tmp_path) as corpus:
        assert fields(corpus) == {each.source: each.fields for each in old}
        (dropped,) = add(corpus, "c.md", "new")
        for _ in range(2):
            corpus.add({"a.md": "new", "b.txt": "new", "r.jsonl": lines({"id": 1, "own": "new"})})
            assert fields(corpus) == {
                "a.md": {"access": "closed", "date": "1850"},
                "b.txt": {"date": "1850"},
                "c.md": {},
                "r.jsonl#1": {"access": "closed", "own": "new"},
            }
        assert dropped.reason.startswith("no longer has these fields: date")


def test_a_new_record_gets_the_fields_that_all_the_old_records_shared(tmp_path):
    with Staged(tmp_path) as corpus:
        folder = corpus.store.folder
    old = Document("r.jsonl", "old", "1", fields={"access": "closed", "own": "old"})
    store_as_earlier_releases_did(folder, [old])
    with Staged(tmp_path) as corpus:
        for new in (2, 3):
            add(corpus, "r.jsonl", lines({"id": 1, "own": "new"}, {"id": new}))
            assert fields(corpus) == {
                "r.jsonl#1": {"access": "closed", "own": "new"},
                f"r.jsonl#{new}": {"access": "closed"},
            }


def test_the_properties_of_an_old_docx_are_dropped_although_it_had_a_row(tmp_path):
    old = Document("a.docx", "old", fields={"access": "closed", "author": "A typist"})
    kept = KeptRows("a.docx", (), str(store_as_earlier_releases_did(tmp_path, [old])), ())
    (new,) = kept.apply([Document("a.docx", "new")])
    assert new.fields == {"access": "closed"}
    assert "no longer has these fields: author" in list(kept.notices())[-1]


def test_old_reports_and_creation_dates_do_not_pass_unnoticed(tmp_path):
    def indexed(document):
        (item,) = read_stored_sources(
            store_as_earlier_releases_did(tmp_path, [document]), document.origin
        )
        return item

    report = "id,verdict,quote,changes,gaps,exact,occurrences,weak\n1,not_found,invented"
    assert indexed(Document("v.txt", report)).reason.startswith("our own output")
    assert "report" in indexed(Document("r.html", "invented", title="Quotes in q.txt")).notice
    dated = Document("a.pdf", "words", fields={"date": "2022-10-21"})
    assert "its date" in indexed(dated).notice
    assert not indexed(dated._replace(origin="a.txt")).notice
    added_format.write_stored(today := tmp_path / "today", "a.pdf", [dated], catalog_rows=[])
    assert [each.notice for each in read_stored_sources(today, "a.pdf")] == [""]
