"""The fields that records and files bring with them."""

import io
import zipfile
from datetime import date, datetime

import pytest

from fuzzy_core.fields import Fields
from fuzzy_core.queries import MetadataRow
from fuzzy_documents import metadata
from fuzzy_documents.readers import read_file
from tests.harness import samples

BYLINE = {"title": "Tales", "author": "Ann; Bo", "date": "1850-03-04"}


@pytest.fixture
def read(tmp_path):
    def items(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_file(tmp_path / name, name, **options))

    return items


def with_added(package, after, more):
    with zipfile.ZipFile(io.BytesIO(package)) as file:
        members = {name: file.read(name).decode() for name in file.namelist()}
    return samples.zipped({k: v.replace(after, after + more) for k, v in members.items()})


FILES = {
    "a.md": "---\ntitle: Tales\nauthor: [Ann, 'Bo']\ndate: 4 March 1850\n---\nfox\n",
    "a.html": '<title>Tales</title><meta name="author" content="The site">'
    '<meta name="citation_author" content="Ann"><meta name="citation_author" content="Bo">'
    '<meta name="DC.date" content="1850/03/04"><p>fox',
    "a.eml": "Subject: Tales\nFrom: Ann\nDate: Mon, 4 Mar 1850 10:00:00 +0100\n\nfox\n",
    "a.epub": with_added(
        samples.epub("<p>fox</p>", title="Tales"),
        "Tales</title>",
        "<creator>Ann</creator><creator>Bo</creator><date>1850-03-04</date>",
    ),
    "a.xml": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>'
    "<title>Tales</title><author>Ann</author><author>Bo</author></titleStmt>"
    "<publicationStmt><date>2001</date></publicationStmt>"
    '<sourceDesc><bibl><date when="1850-03-04">spring</date></bibl></sourceDesc>'
    "</fileDesc></teiHeader><text><body><p>fox</p></body></text></TEI>",
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_title_author_and_date(read, name):
    (document,) = read(name, FILES[name])
    assert document.all_fields() == BYLINE | ({"author": "Ann"} if name == "a.eml" else {})
    assert not document.notice


def test_a_record_keeps_its_other_fields(read):
    record = {"id": 1, "text": "fox", "title": "T", "Date": 1850.0, "n": 7, "open": True}
    record |= {"none": None, "tags": ["a", "b"], "meta": {"by": {"name": "Ann"}}}
    (document,) = read("a.jsonl", samples.jsonl(record))
    assert document.all_fields() == {
        "title": "T",
        "date": "1850",
        "n": "7",
        "open": "true",
        "tags": "a; b",
        "meta.by.name": "Ann",
    }


def test_a_table_keeps_its_other_columns(read):
    (document,) = read("a.csv", "Body;ID;Place;\nfox;7;York;\n", text_field="Body")
    assert (document.source, document.fields) == ("a.csv#7", {"place": "York"})


def test_parquet_keeps_all_but_vectors_and_bytes(read):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    row = {"text": "fox", "date": date(1850, 3, 4), "seen": datetime(2001, 2, 3, 4, 5), "n": 7}
    row |= {"tags": ["a", "b"], "vector": [0.5], "picture": b"\0", "meta": {"by": "Ann"}}
    parquet.write_table(pyarrow.Table.from_pylist([row]), file := io.BytesIO())
    (document,) = read("a.parquet", file.getvalue())
    assert document.fields == {
        "date": "1850-03-04",
        "seen": "2001-02-03 04:05:00.000000",
        "n": "7",
        "tags": "a; b",
        "meta.by": "Ann",
    }


@pytest.mark.parametrize(
    ("value", "doubt"), [("3/4/1850", "is ambiguous"), (1600000000, "cannot be compared")]
)
def test_a_doubtful_date_is_kept_with_a_notice(read, value, doubt):
    (document,) = read("a.jsonl", samples.jsonl({"text": "fox", "date": value}))
    assert document.fields == {"date": str(value)}
    assert doubt in document.notice


@pytest.mark.parametrize(
    "more",
    [
        {"page": "x" * 5_000},
        {"n" * 200: "x"},
        {f"f{at}": "x" * 3_000 for at in range(9)},
        {f"f{at}": at for at in range(999)},
    ],
)
def test_fields_are_bounded(read, more):
    (document,) = read("a.jsonl", samples.jsonl({"text": "fox", **more, "author": "Ann"}))
    fields = document.fields
    assert fields["author"] == "Ann" and len(fields) <= metadata.MOST_FIELDS
    assert len("".join([*fields, *fields.values()])) <= metadata.MOST_TOTAL_CHARACTERS
    assert "beyond the limits" in document.notice


def test_a_record_s_row_outranks_its_file_s_which_outranks_its_own(read):
    records = ({"id": at, "text": "fox", "Place": "own", "kind": "own"} for at in (1, 2))
    rows = {"a.jsonl": "file", "a.jsonl#2": "record", "a.jsonl#3": "stray"}
    first, second, stray = metadata.with_rows(
        read("a.jsonl", samples.jsonl(*records)),
        [MetadataRow(source, Fields(place=place)) for source, place in rows.items()],
    )
    assert first.fields == {"place": "file", "kind": "own"}
    assert second.fields == {"place": "record", "kind": "own"}
    assert stray == ("a.jsonl#3", "no such document: only the metadata names it")
