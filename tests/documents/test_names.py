"""Globs and catalogue rows that name an archive's members, or spell a name in another way."""

import random
from unicodedata import normalize

import pytest

from fuzzy_client import Client
from fuzzy_documents.globs import exact_glob, source_matcher
from fuzzy_engine.segment.selection import Selection
from tests.harness import engine
from tests.harness.samples import jsonl, zipped
from tests.harness.support import client, records, write_files

RECORDS = jsonl({"id": 1, "text": "red fox"}, {"id": 2, "text": "red fox"})
MEMBERS = {
    "r.jsonl": RECORDS,
    "t.txt": b"red fox",
    "drafts/d.txt": b"red fox",
    ".env": b"red fox",
    ".git/config": b"red fox",
}


def found(folder, *options):
    result = client("search", folder, "red fox", "--format", "jsonl", *options)
    assert result.returncode in (0, 1), result.stderr
    return {each["source"]: each["fields"] for each in records(result)}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--hidden",
        "--source {}r.jsonl",
        "--source /{}r.jsonl",
        "--source r.jsonl",
        "--source *.jsonl",
        "--source drafts",
        "--source {}**/*.txt",
        "--exclude {}r.jsonl",
        "--exclude r.jsonl",
        "--exclude drafts/",
        "--exclude *.txt --exclude !{}t.txt",
        "--exclude #*#",
        "--include {}r.jsonl",
        "--include a.zip --exclude t.txt",
    ],
)
def test_options_apply_in_an_archive_as_in_a_folder(tmp_path, options):
    plain = write_files(tmp_path / "plain", {f"a.zip/{k}": v for k, v in MEMBERS.items()})
    packed = write_files(tmp_path / "packed", {"a.zip": zipped(MEMBERS)})
    expected = found(plain, *options.replace("{}", "a.zip/").split())
    assert expected
    assert found(packed, *options.replace("{}", "a.zip#").split()).keys() == {
        source.replace("a.zip/", "a.zip#") for source in expected
    }


def test_members_are_excluded_from_nested_archives_and_those_with_other_endings(tmp_path):
    inner = zipped({"t.txt": b"red fox", "u.txt": b"red fox"})
    folder = write_files(tmp_path, {"a.zip": zipped({"b.zip": inner}), "c.dat": inner})
    assert list(found(folder, "--exclude", "t.txt")) == ["a.zip#b.zip#u.txt", "c.dat#u.txt"]
    exclusions = "--exclude", "a.zip#b.zip#u.txt", "--exclude", "c.dat#u.txt"
    assert list(found(folder, *exclusions)) == ["a.zip#b.zip#t.txt", "c.dat#t.txt"]


def test_a_hash_in_a_files_name_starts_no_record(tmp_path):
    folder = write_files(tmp_path, {"C#/a.txt": "red fox", "C/a.txt": "red fox"})
    assert list(found(folder, "--source", "C")) == ["C/a.txt"]


def test_a_members_row_goes_to_its_records(tmp_path):
    rows = "source,a,b,c\na.zip,1,1,1\na.zip#r.jsonl,,2,2\na.zip#r.jsonl#2,,,3\n"
    folder = write_files(tmp_path, {"a.zip": zipped({"r.jsonl": RECORDS}), "c.csv": rows})
    assert found(folder, "--metadata", folder / "c.csv") == {
        "a.zip#r.jsonl#1": {"a": "1", "b": "2", "c": "2"},
        "a.zip#r.jsonl#2": {"a": "1", "b": "2", "c": "3"},
    }
    with Client.local(folder, metadata=folder / "c.csv") as local:
        assert not local.status().skipped


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_matches_however_its_accents_are_encoded(tmp_path, stored, typed):
    name, given = normalize(stored, "Brontë.txt"), normalize(typed, "Brontë.txt")
    files = {name: "red fox", "Brontf.txt": "blue owl", "a.zip": zipped({name: b"red fox"})}
    folder, member = write_files(tmp_path / "in", files), f"a.zip#{name}"
    assert list(found(folder, "--source", f"/{given}")) == [name]
    assert list(found(folder, "--source", given)) == [name, member]
    assert list(found(folder, "--source", given.replace("txt", "*"))) == [name, member]
    assert list(found(folder, "--include", given)) == [name]
    assert not found(folder, "--exclude", given)
    write_files(tmp_path, {"c.csv": f"source,a\n{given},1\na.zip#{given},2\n"})
    assert found(folder, "--metadata", tmp_path / "c.csv") == {name: {"a": "1"}, member: {"a": "2"}}
    write_files(tmp_path, {"q.csv": f"text,source\nred fox,{given}\n"})
    result = client("verify", tmp_path / "q.csv", "--dir", folder, "--format", "jsonl")
    assert [each["attribution"] for each in records(result)] == ["claimed"]


def test_the_quick_search_of_names_loses_no_match():
    rng = random.Random(1)
    parts = ["é", "e\u0301", "e", "한", normalize("NFD", "한"), "/", "#", "a.zip#", "a.zip/"]
    names = sorted({"".join(rng.choices(parts, k=rng.randint(1, 4))) for _ in range(150)})
    segment = engine.segment(*engine.deal(dict.fromkeys(names, "red fox"), 1))
    for name in filter(lambda name: name.strip("/"), names):
        for glob in (name, exact_glob(name), f"{name}*"):
            matches = source_matcher(glob)
            expected = [
                matches(each, segment.origin(at)) for at, each in enumerate(segment.sources)
            ]
            assert Selection(segment, globs=[glob]).flags.tolist() == expected, glob
