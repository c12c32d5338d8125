import os
import stat
import subprocess

import pytest

from fuzzy_client import Client
from fuzzy_engine.local import threads
from fuzzy_engine.storage import pack_builder
from tests.harness.server import Server, executable
from tests.harness.support import client, client_process, packs_in, records, sources, write_files


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "corpus", {"a.txt": "red fox", "sub/b.txt": "blue jay"})


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def files_read(monkeypatch):
    origins, read_file = [], pack_builder.read_file

    def spy(path, origin, **options):
        origins.append(origin)
        return read_file(path, origin, **options)

    monkeypatch.setattr(pack_builder, "read_file", spy)
    return origins


def find(folder, phrase, threshold=1, **options):
    with Client.local(folder, **options) as local:
        return sources(local, phrase, threshold)


def test_a_second_run_reads_only_what_changed(folder, cache, files_read):
    assert find(folder, "red fox") == find(folder, "red fox") == ["a.txt"]
    assert files_read == ["a.txt", "sub/b.txt"]
    write_files(folder, {"c.txt": "a red fox"})
    (folder / "a.txt").unlink()
    assert find(folder, "red fox") == ["c.txt"]
    assert find(folder, "blue jay") == ["sub/b.txt"]
    assert files_read[2:] == ["c.txt"]
    assert not any(b"a.txt" in pack.read_bytes() for pack in packs_in(cache))


@pytest.mark.slow
def test_a_server_uses_the_index_that_a_local_search_saved(folder, cache):
    find(folder, "red fox")
    saved = packs_in(cache)
    with Server(folder) as server, Client(server.address) as connected:
        assert packs_in(cache) == saved
        # Another process may replace the index, but not take it from under the server.
        write_files(folder, {"a.txt": "grey wolf"})
        assert find(folder, "grey wolf") == ["a.txt"]
        assert client("cache", "clear").returncode == 2
        assert saved <= packs_in(cache)
        assert sources(connected, "red fox") == ["a.txt"]


def test_a_rewrite_with_the_same_size_and_time_is_noticed(folder, cache):
    file = folder / "a.txt"
    before = file.stat()
    for word in ["owl", "elk", "ram", "yak", "bat"]:
        file.write_text(f"red {word}")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert find(folder, f"red {word}") == ["a.txt"]


@pytest.mark.parametrize(
    ("damage", "notice"),
    [
        (lambda data: data[:700] + bytes([data[700] ^ 1]) + data[701:], "damaged"),
        (lambda data: data[:-40] + b"x" + data[-39:], "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: data[:-2] + b"00", "another release"),
    ],
)
def test_a_bad_index_is_rebuilt_with_one_notice(folder, cache, caplog, damage, notice):
    find(folder, "red fox")
    (pack,) = packs_in(cache)
    pack.write_bytes(damage(pack.read_bytes()))
    assert find(folder, "red fox") == find(folder, "red fox") == ["a.txt"]
    assert [notice in message for message in caplog.messages] == [True]


@pytest.mark.slow
def test_processes_that_start_together_agree(prose, cache):
    command = [executable("fuzzy-client"), "search", prose, "the rain", "0.4"]
    running = [subprocess.Popen(command, stdout=-1, stderr=-1) for _ in range(3)]
    (outcome,) = {(*process.communicate(), process.returncode) for process in running}
    assert outcome[0]
    assert outcome[1:] == (b"", 0)


def test_a_large_build_in_other_processes_gives_the_same_answer(
    prose, tmp_path, monkeypatch, files_read
):
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)
    expected = find(prose, "the rain", 0.1, data_dir=tmp_path / "here")
    assert len(files_read) == len(set(expected) | {"fox.txt"}) == 21
    files_read.clear()
    monkeypatch.setattr(threads, "_WORTH_PROCESSES", 0)
    assert find(prose, "the rain", 0.1, data_dir=tmp_path / "shared out") == expected
    assert 0 < len(files_read) < 21  # this process read only its share


def test_an_unwritable_cache_still_searches(folder, cache, caplog):
    cache.write_text("a file is in the way, which stops even root")
    assert find(folder, "red fox") == ["a.txt"]
    assert "cannot save the index" in caplog.text


def test_the_cache_is_private_and_can_be_listed_and_cleared(folder, cache):
    before = sorted(folder.rglob("*"))
    find(folder, "red fox")
    assert sorted(folder.rglob("*")) == before
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in cache.rglob("*"))
    (listed,) = records(client("cache", "--format", "jsonl"))
    assert listed["path"] == str(folder)
    assert client("cache", "clear", folder).returncode == 0
    assert not any(path.stat().st_size for path in cache.rglob("*") if path.is_file())
    assert client("cache").stdout == ""


def test_many_small_changes_leave_few_packs(folder, cache):
    for number in range(20):
        write_files(folder, {f"{number:02}.txt": "grey wolf"})
        assert len(find(folder, "grey wolf")) == number + 1
    assert len(packs_in(cache)) <= 6


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["a.md", "a.txt", "old/b.txt"]),
        ({"include": "*.txt"}, ["a.txt", "old/b.txt"]),
        ({"include": ["old/*", "./a.md"]}, ["a.md", "old/b.txt"]),
        ({"exclude": "old"}, ["a.md", "a.txt"]),
        ({"include": "*.txt", "exclude": "b.*"}, ["a.txt"]),
        ({"hidden": True}, [".env", ".git/c.txt", "a.md", "a.txt", "old/b.txt"]),
        ({"follow_links": True}, ["a.md", "a.txt", "link.txt", "old/b.txt"]),
    ],
)
def test_choosing_files(tmp_path, options, expected):
    names = ["in/a.txt", "in/a.md", "in/old/b.txt", "in/.git/c.txt", "in/.env", "outside.txt"]
    write_files(tmp_path, dict.fromkeys(names, "red fox"))
    (tmp_path / "in/link.txt").symlink_to(tmp_path / "outside.txt")
    assert find(tmp_path / "in", "red fox", **options) == expected


def test_a_single_file_and_a_data_folder_inside_the_corpus(folder):
    assert find(folder / "sub/b.txt", "blue jay") == ["b.txt"]
    for _ in range(2):
        with Client.local(folder, data_dir=folder / "state") as local:
            assert local.status()[:3] == (2, 4, [])


def test_a_file_named_like_a_record_takes_its_place(tmp_path):
    lines = '{"id": 1, "text": "red fox"}\n{"id": 2, "text": "red fox"}'
    write_files(tmp_path, {"r.jsonl": lines, "r.jsonl#1": "a red fox"})
    with Client.local(tmp_path) as local:
        found = [(match.source, match.word) for match in local.search("red fox", 1)]
        assert found == [("r.jsonl#1", 1), ("r.jsonl#2", 0)]
        assert [entry.source for entry in local.status().skipped] == ["r.jsonl#1"]


@pytest.mark.slow
def test_a_build_runs_no_code_from_the_folder(tmp_path, cache):
    trap = "open('sprung', 'w')"
    files = {
        "random.py": trap,
        "pickle.py": trap,
        "a.txt": "ab " * 3_000_000,
        "b.txt": "cd " * 3_000_000,
    }
    folder = write_files(tmp_path / "downloaded", files)
    assert client_process("search", ".", "sprung", "1", cwd=folder).returncode == 0
    assert not (folder / "sprung").exists()
