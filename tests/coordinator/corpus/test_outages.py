"""Files that are out of reach are not files that were deleted."""

import errno
import os
import shutil
from contextlib import contextmanager
from unittest import mock

import pytest

from fuzzy_client import Client
from tests.coordinator.corpus.staged import Staged, mounted
from tests.harness.server import Server
from tests.harness.support import client, eventually, packs_in, sources, write_files


@pytest.fixture
def volume(tmp_path):
    return write_files(tmp_path / "volume", {"a.txt": "red fox", "sub/b.txt": "red fox"})


@contextmanager
def renamed(folder):
    away = folder.rename(folder.with_name("away"))
    yield
    away.rename(folder)


def unlistable(folder):
    """Permissions would not stop root."""
    scandir = os.scandir

    def failing(path):
        if str(path) == str(folder):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return scandir(path)

    return mock.patch("os.scandir", failing)


def assert_outage(corpus, caplog, expected):
    for _ in range(2):
        corpus.live.rescan()
        corpus.tidy()
    assert corpus.find("red fox") == expected
    assert not corpus.status().ready
    assert "cannot be listed" in corpus.status().notices[0].text
    assert caplog.text.count("cannot be listed") == 1


@pytest.mark.parametrize(
    "outage",
    [renamed, unlistable, lambda folder: unlistable(folder / "sub")],
    ids=["vanished", "unlistable", "unlistable inside"],
)
def test_a_folder_that_cannot_be_listed_keeps_its_answers(tmp_path, volume, caplog, outage):
    with Staged(tmp_path, volume) as corpus:
        with outage(volume):
            assert_outage(corpus, caplog, ["a.txt", "sub/b.txt"])
        corpus.live.rescan()
        assert corpus.status().ready
        assert sorted(corpus.shards.read) == ["a.txt", "sub/b.txt"]


@pytest.mark.parametrize("inside", ["", "a disk/"])
def test_an_unmounted_volume_keeps_its_answers_and_deleted_files_go(
    tmp_path, volume, caplog, inside
):
    folder = tmp_path / "served"
    write_files(folder / inside, {"NOT MOUNTED": "a marker"})
    corpus = Staged(tmp_path, folder)
    with mounted(volume, folder / inside):
        corpus.__enter__()
    try:
        assert_outage(corpus, caplog, [f"{inside}a.txt", f"{inside}sub/b.txt"])
        with mounted(volume, folder / inside):
            (volume / "a.txt").unlink()
            shutil.rmtree(volume / "sub")
            corpus.live.rescan()
            assert (corpus.find("red fox"), corpus.status().ready) == ([], True)
    finally:
        corpus.__exit__()


def test_a_run_on_an_empty_mount_point_fails_and_keeps_the_index(tmp_path, volume):
    def search():
        return client("search", "red fox", "--dir", folder, "--data-dir", tmp_path)

    folder = tmp_path / "served"
    with mounted(volume, folder):
        assert search().returncode == 0
    saved, refused = packs_in(tmp_path), search()
    assert (refused.returncode, packs_in(tmp_path)) == (2, saved)
    assert "no longer mounted" in refused.stderr
    assert client("cache", "clear", folder, "--data-dir", tmp_path).returncode == 0
    assert search().returncode == 1


def test_files_that_were_moved_off_a_volume_are_no_outage(tmp_path, volume):
    folder = tmp_path / "served"
    with mounted(volume, folder), Staged(tmp_path, folder):
        pass
    shutil.copytree(volume, folder, dirs_exist_ok=True)
    with Staged(tmp_path, folder) as corpus:
        assert corpus.find("red fox") == ["a.txt", "sub/b.txt"]


def test_a_folder_that_failed_at_the_start_is_listed_again_without_watching(tmp_path, volume):
    corpus = Staged(tmp_path, volume)
    with unlistable(volume / "sub"):
        corpus.__enter__()
    try:
        write_files(volume, {"later.txt": "red fox"})
        corpus.live.rescan(only_failed=True)
        assert (corpus.find("red fox"), corpus.status().skipped) == (["a.txt", "sub/b.txt"], [])
    finally:
        corpus.__exit__()


@pytest.mark.slow
def test_a_watching_server_reports_an_unmount_and_follows_the_remount(tmp_path, volume):
    def status():
        return client("status", "--server", server.address).returncode

    folder = tmp_path / "served"
    with mounted(volume, folder):
        server = Server(folder, "--watch", "--data-dir", tmp_path, "--shards", "1")
    with server, Client(server.address) as connected:
        eventually(lambda: status() == 2, 40)
        assert sources(connected, "red fox") == ["a.txt", "sub/b.txt"]
        with mounted(volume, folder):
            eventually(lambda: status() == 0)
            (volume / "a.txt").unlink()
            eventually(lambda: sources(connected, "red fox") == ["sub/b.txt"])
            assert server.log().count("cannot be listed") == 1
