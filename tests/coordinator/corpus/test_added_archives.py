"""`add` chooses an archive's members as it does a folder's files."""

from pathlib import Path

import pytest

from fuzzy_client.calls.uploads import FileUploads
from fuzzy_core.deadline import Deadline
from fuzzy_documents.corpus import Corpus
from fuzzy_protos.wire import from_message, to_message
from tests.coordinator.corpus.staged import Staged
from tests.harness.samples import zipped
from tests.harness.support import write_files


@pytest.mark.parametrize(
    ("options", "members"),
    [
        ({}, ["d/u.txt", "t.txt"]),
        ({"hidden": True}, [".env", "d/u.txt", "t.txt"]),
        ({"exclude": "a.zip#d/u.txt"}, ["t.txt"]),
        ({"include": "a.zip#d"}, ["d/u.txt"]),
    ],
)
def test_the_options_reach_the_members(tmp_path, monkeypatch, options, members):
    archive = zipped(dict.fromkeys([".env", "d/u.txt", "t.txt"], b"red fox"))
    monkeypatch.chdir(write_files(tmp_path, {"in/a.zip": archive}))
    uploads = FileUploads([Path("in")], Corpus(**options), lambda *_: None)
    with Staged(tmp_path / "state") as corpus:
        list(corpus.coordinator.add(map(from_message, map(to_message, uploads)), Deadline()))
        assert corpus.find("red fox") == [f"in/a.zip#{each}" for each in members]
