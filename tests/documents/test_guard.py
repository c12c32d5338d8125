"""A file that runs on, swells or crashes its reader costs only itself."""

import signal
import subprocess
from contextlib import suppress
from functools import partial

import psutil
import pytest

from fuzzy_client import Client
from fuzzy_documents.readers import guard, limits, read_content
from tests.harness import samples
from tests.harness.server import executable
from tests.harness.support import eventually, sources, write_files

# Parsing takes time in the square of the depth: minutes, for this.
NESTED = "<div>" * 600_000


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    """These tests give the reader the same content, which would otherwise be read only once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(limits, "most_seconds", lambda size: 0.2 if size > 5_000 else 30)


@pytest.fixture
def guarded_runs(monkeypatch):
    sizes, run = [], guard.run_guarded

    def spy(work, size, allowance):
        sizes.append(size)
        return run(work, size, allowance)

    monkeypatch.setattr(guard, "run_guarded", spy)
    return sizes


def skipped_in(folder):
    with Client.local(folder) as local:
        assert sources(local, "red fox") == ["good.html", "good.txt"]
        return dict(local.status().skipped)


def beside_good_files(folder, files):
    return write_files(folder, {"good.txt": "a red fox", "good.html": "<p>a red fox", **files})


def busy_child(process):
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "readers.guard" in " ".join(child.cmdline()) and child.cpu_times().user > 0.5:
                return child
    return None


def test_a_slow_file_is_skipped_by_name_and_paid_for_once(tmp_path, little_time, guarded_runs):
    beside_good_files(tmp_path, {"deep.html": NESTED})
    for _ in range(2):
        assert skipped_in(tmp_path) == {"deep.html": "oversized: takes more than 0 s to read"}
    assert len(guarded_runs) == 2


def test_a_file_that_swells_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "most_memory", lambda size: (80 if size > 5_000 else 999) << 20)
    beside_good_files(tmp_path, {"wide.html": "<p>a" * 2_000_000})
    assert skipped_in(tmp_path) == {
        "wide.html": "oversized: takes more than 80 MiB of memory to read"
    }


@pytest.mark.parametrize(
    ("number", "cause", "tries"),
    [(signal.SIGSEGV, "crashed", 1), (signal.SIGKILL, "interrupted", 2)],
)
def test_a_death_is_remembered_unless_it_may_pass(tmp_path, monkeypatch, number, cause, tries):
    deaths, run = [], guard.run_guarded

    def dying(work, size, allowance):
        if size > 100:
            deaths.append(size)
            work = partial(signal.raise_signal, number)
        return run(work, size, allowance)

    monkeypatch.setattr(guard, "run_guarded", dying)
    beside_good_files(tmp_path, {"bad.pdf": samples.pdf("some words")})
    for _ in range(2):
        [(name, reason)] = skipped_in(tmp_path).items()
        assert (name, reason.partition(":")[0]) == ("bad.pdf", cause)
    assert len(deaths) == tries


def test_an_archive_outlasts_a_slow_member_but_not_many(monkeypatch):
    monkeypatch.setattr(limits, "most_seconds", lambda _size: 0.2)
    members = {"0.html": NESTED, "1.txt": "red fox"} | {f"{n}.html": NESTED for n in range(2, 9)}
    first, kept, *others, last = read_content(samples.zipped(members), "a.zip", guarded=True)
    assert (first.source, kept.text) == ("a.zip#0.html", "red fox")
    assert len(others) <= 3
    assert last == ("a.zip", "oversized: takes too long to read; the rest is left out")


def test_text_and_records_start_no_process(tmp_path, guarded_runs):
    files = {"a.txt": "red fox", "b.jsonl": samples.jsonl({"text": "x"}), "c.csv": "a,b"}
    with Client.local(write_files(tmp_path, files)) as local:
        assert sources(local, "red fox") == ["a.txt"]
    assert not guarded_runs


def test_one_process_serves_many_files_and_then_leaves():
    def pid():
        list(read_content(b"<p>fox", "a.html", guarded=True))
        return guard._idle[-1]._child.pid

    [used] = {pid() for _ in range(5)}
    eventually(lambda: not psutil.pid_exists(used))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("command", [("search", "fox"), ("reuse", "deep.html")])
def test_a_command_that_is_stopped_leaves_its_reader_unfinished(tmp_path, command, number):
    folder = write_files(tmp_path / "corpus", {"a.txt": "fox"})
    write_files(folder if command[0] == "search" else tmp_path, {"deep.html": NESTED})
    arguments = [executable("fuzzy-client"), *command, "--dir", folder]
    default = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, cwd=tmp_path, preexec_fn=default) as process:
        try:
            reader = eventually(lambda: busy_child(psutil.Process(process.pid)))
            process.send_signal(number)
            assert process.wait(30) == (130 if number == signal.SIGINT else -number)
        finally:
            process.kill()
    eventually(lambda: not reader.is_running() or reader.status() == psutil.STATUS_ZOMBIE, 30)
