"""A server beside other indexes of its folder."""

from fuzzy_client import Client
from tests.coordinator.corpus.staged import Staged
from tests.harness.support import packs_in, sources, write_files


def test_deleted_text_leaves_an_index_that_was_made_after_the_server_started(tmp_path):
    folder = write_files(tmp_path / "in", {"a.txt": "red fox", "b.txt": "quokka"})
    with Staged(tmp_path, folder) as corpus:
        with Client.local(folder, data_dir=tmp_path, hidden=True) as local:
            assert sources(local, "quokka") == ["b.txt"]
        (folder / "b.txt").unlink()
        corpus.live.rescan()
        corpus.tidy()
        assert not any(b"quokka" in pack.read_bytes() for pack in packs_in(tmp_path))


def test_the_index_of_added_documents_within_the_folder_is_kept(tmp_path):
    folder = write_files(tmp_path, {"a.txt": "red fox"})
    with Staged(folder / "state", folder) as corpus:
        corpus.add({"b.txt": "blue owl"})
    before = packs_in(folder)
    with Client.local(folder, data_dir=folder / "state") as local:
        assert sources(local, "red fox") == ["a.txt"]
    assert packs_in(folder) == before
