"""What one change costs, and that one which fails or is given up changes nothing."""

import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import CancelledError, DeadlineError, StorageError
from fuzzy_documents.readers import guard
from tests.coordinator.corpus.staged import Staged, WatchedShards, records
from tests.harness.support import eventually, write_files


def on_disk(folder, word):
    return any(word.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "change",
    [
        lambda corpus, deadline: corpus.add({"b.txt": "red fox"}, deadline),
        lambda corpus, deadline: corpus.remove("a.txt", deadline=deadline),
        lambda corpus, deadline: corpus.remove("own.txt", undo=True, deadline=deadline),
    ],
    ids=["add", "remove", "undo"],
)
def test_a_change_waits_for_its_turn_no_longer_than_its_deadline(tmp_path, change):
    folder = write_files(tmp_path / "corpus", {"own.txt": "red fox"})
    with Staged(tmp_path, folder) as corpus, ThreadPoolExecutor() as pool:
        corpus.add({"a.txt": "red fox"})
        corpus.remove("own.txt")
        with corpus.live.writing():
            error = pool.submit(change, corpus, Deadline(0.3)).exception(10)
        assert isinstance(error, DeadlineError)
        corpus.tidy()
        assert corpus.find("red fox") == ["a.txt"]


def test_an_add_that_is_cancelled_while_it_is_indexed_never_lands(tmp_path):
    deadline = Deadline()
    with Staged(tmp_path) as corpus:
        corpus.add({"a.txt": "red fox"})
        corpus.shards.around_build = contextmanager(lambda _: (yield deadline.cancel()))
        with pytest.raises(CancelledError):
            corpus.add({"a.txt": "quokka", "b.txt": "quokka"}, deadline)
        corpus.tidy()
        assert (corpus.find("red fox"), corpus.find("quokka")) == (["a.txt"], [])
    assert not on_disk(tmp_path, "quokka")


def test_an_add_stops_reading_a_slow_file_when_its_call_ends(tmp_path, monkeypatch):
    excess, verdicts, deadline = guard._Task.excess, [], Deadline()

    def cancelling(*arguments):
        deadline.cancel()
        verdicts.append(excess(*arguments))
        return verdicts[-1]

    monkeypatch.setattr(guard._Task, "excess", cancelling)
    with Staged(tmp_path) as corpus:
        with pytest.raises(CancelledError):
            corpus.add({"deep.html": "<div>" * 600_000, "b.txt": "quokka"}, deadline)
        eventually(lambda: "interrupted" in verdicts)
        eventually(lambda: not any((tmp_path / "data" / "incoming").iterdir()))


def work_of(step):
    """The lines of Python that this thread runs, and the most memory that is allocated."""
    lines = 0

    def count(*_):
        nonlocal lines
        lines += 1
        return count

    tracemalloc.start()
    sys.settrace(count)
    try:
        step()
        return lines, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(None)
        tracemalloc.stop()


def test_names_that_might_be_folders_share_one_look_at_the_files(tmp_path):
    files = {f"{number}.txt": "some words" for number in range(300)}
    near = dict.fromkeys(["a/b.txt", "a/c/d.txt", "a.txt", "a0.txt", "ab/c.txt"], "red fox")
    with Staged(tmp_path, write_files(tmp_path / "corpus", files | near)) as corpus:
        lines, _ = work_of(lambda: corpus.remove(*(f"absent{number}" for number in range(300))))
        assert lines < 300 * 100
        corpus.remove("a", "a/")
        assert corpus.find("red fox") == ["a.txt", "a0.txt", "ab/c.txt"]


@pytest.mark.parametrize("kept", ["served", "stored"])
def test_the_work_of_a_change_does_not_grow_with_the_corpus(tmp_path, kept, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)

    def work(count):
        files = {f"{number}.txt": "some words" for number in range(count)}
        folder = write_files(tmp_path / f"in{count}", files if kept == "served" else {})
        with Staged(tmp_path / str(count), folder) as corpus:
            corpus.add(files if kept == "stored" else {})
            corpus.add({"first.txt": "red fox"})
            return work_of(lambda: (corpus.add({"a.txt": "red fox"}), corpus.remove("first.txt")))

    (few_lines, few_bytes), (lines, most_bytes) = work(20), work(2_000)
    assert lines < few_lines + 2_000
    assert most_bytes < few_bytes + 50_000


def test_small_additions_do_not_rewrite_a_larger_pack(tmp_path):
    with Staged(tmp_path) as corpus:
        corpus.add({"large.txt": "some words " * 5_000})
        for number in range(12):
            corpus.add({f"{number}.txt": "red fox"})
            corpus.tidy()
        assert 0 < corpus.shards.merged < 1_000


@pytest.mark.parametrize("kept", ["served", "stored"])
def test_removing_a_record_does_not_read_its_file(tmp_path, kept):
    files = {"r.jsonl": records(50)}
    folder = write_files(tmp_path / "corpus", files if kept == "served" else {})
    state = tmp_path / "state"
    with Staged(state, folder) as corpus:
        corpus.add(files if kept == "stored" else {})
        corpus.shards.read.clear()
        for number in range(5):
            assert corpus.remove(f"r.jsonl#{number}") == ["removed"]
            assert len(corpus.find("green")) == 49 - number
        assert corpus.shards.read == []
    with Staged(state, folder) as corpus:  # before anything was erased
        assert len(corpus.find("green")) == 45
        corpus.tidy()
        assert corpus.shards.read == ["r.jsonl"] * (kept == "stored")
        assert len(corpus.find("green")) == 45
        assert (on_disk(state, "item3x"), on_disk(state, "item7x")) == (False, True)


@contextmanager
def out_of_reach(files):
    paths = [Path(file.path) for file in files]
    moved = [path.rename(path.with_suffix(".away")) for path in paths]
    yield
    for path, away in zip(paths, moved, strict=True):
        away.rename(path)


def test_a_passing_read_error_is_retried(tmp_path):
    shards = WatchedShards()
    calm, shards.around_build = shards.around_build, out_of_reach
    with Staged(tmp_path, write_files(tmp_path / "in", {"a.txt": "red fox"}), shards) as corpus:
        assert [entry.source for entry in corpus.status().skipped] == ["a.txt"]
        shards.around_build = calm
        corpus.tidy()
        assert (corpus.find("red fox"), corpus.status().skipped) == (["a.txt"], [])


def test_an_add_that_was_not_indexed_fails_and_keeps_the_earlier_version(tmp_path):
    with Staged(tmp_path) as corpus:
        corpus.add({"a.txt": "red fox"})
        corpus.shards.around_build = out_of_reach
        with pytest.raises(StorageError, match=r"a\.txt could not be indexed"):
            corpus.add({"a.txt": "blue jay"})
        assert corpus.find("red fox") == ["a.txt"]


def test_an_add_that_the_shards_cannot_load_does_not_land_later(tmp_path, monkeypatch):
    def refuse(_places):
        raise StorageError("a shard cannot load the index")

    with Staged(tmp_path) as corpus:
        with monkeypatch.context() as patch, pytest.raises(StorageError):
            patch.setattr(corpus.shards, "hold", refuse)
            corpus.add({"a.txt": "red fox"})
        corpus.tidy()
        corpus.add({"b.txt": "red fox"})
        assert corpus.find("red fox") == ["b.txt"]


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_changes_gives_what_a_fresh_index_does(tmp_path, seed):
    rng, folder = random.Random(seed), write_files(tmp_path / "in", {"r.jsonl": records(3)})
    files = {"r.jsonl": records(3), "s.jsonl": records(2), "a.txt": "green", "r.jsonl#1": "green"}
    names = [*files, "r.jsonl#0", "s.jsonl#1"]
    with Staged(tmp_path, folder) as corpus:
        for _ in range(60):
            name, step = rng.choice(list(files)), rng.randrange(7)
            if step == 0:
                corpus.add({name: files[name]})
                assert name in {source.removesuffix("#0") for source in corpus.find("green")}
            elif step == 1:
                write_files(folder, {name: files[name]})
            elif step == 2:
                (folder / name).unlink(missing_ok=True)
            elif step == 3:
                corpus.tidy()
            else:
                corpus.remove(rng.choice(names), undo=step == 4)
            corpus.live.rescan()
            found = corpus.find("green")
            assert len(found) == len(set(found))
    (tmp_path / "cache").rename(tmp_path / "set aside")
    with Staged(tmp_path, folder) as corpus:
        assert corpus.find("green") == found
