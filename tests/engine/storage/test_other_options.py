"""Several indexes of the same files, which share a cache."""

import pytest

from fuzzy_client import Client
from tests.harness.support import packs_in, sources, write_files

FILES = {"sub/a.txt": "red fox", "sub/b.txt": "quokka", "c.csv": "source,n\nsub/b.txt,1\n"}
# The path within the folder, and the options.
WAYS = {
    "plain": ("", {}),
    "hidden": ("", {"hidden": True}),
    "ascii": ("", {"analyzer": "ascii"}),
    "catalogue": ("", {"metadata": "c.csv"}),
    "without it": ("", {"exclude": ["b.txt"]}),
    "subfolder": ("sub", {}),
    "the file": ("sub/b.txt", {}),
}


@pytest.mark.parametrize("replaced", [False, True])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("hidden", "plain"),
        ("ascii", "catalogue"),
        ("catalogue", "plain"),
        ("plain", "without it"),
        ("subfolder", "plain"),
        ("the file", "plain"),
        ("plain", "subfolder"),
    ],
)
def test_deleted_text_leaves_every_index(tmp_path, monkeypatch, first, second, replaced):
    def search(way):
        path, options = WAYS[way]
        with Client.local(folder / path, data_dir=tmp_path, **options) as local:
            assert bool(sources(local, "red fox")) == (way != "the file")
        return packs_in(tmp_path)

    monkeypatch.chdir(folder := write_files(tmp_path / "in", FILES))
    own = search(first)
    assert own < search(second) == search(first)
    (folder / "sub/b.txt").unlink()
    write_files(folder, {"sub/b.txt": "wombat"} if replaced else {})
    assert not any(b"quokka" in pack.read_bytes() for pack in search(second))
