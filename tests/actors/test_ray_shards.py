"""Shards on a real Ray, with no server. A process starts Ray only once, so this is one module."""

import gc
import os
import signal
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest import mock

import psutil
import pytest

from fuzzy_actors.cluster import embedded_cluster
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import DeadlineError, StorageError, UnavailableError
from fuzzy_documents.documents import Document
from fuzzy_engine.protocol.interface import ShardDownError
from fuzzy_engine.protocol.messages import Count, Scope, SegmentPlace, SegmentView, Within
from fuzzy_engine.segment.builder import build_in_memory
from tests.harness import deadly
from tests.harness.support import ROOT, eventually, paused

# Ray leaves files and child processes for the garbage collector.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::ResourceWarning")]


@pytest.fixture(scope="module")
def ray_folder():
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with mock.patch.dict(os.environ, PYTHONPATH=str(ROOT)), embedded_cluster() as cluster:
        yield cluster.folder
    signal.signal(signal.SIGTERM, on_sigterm)
    gc.collect()


@pytest.fixture(scope="module")
def actors(ray_folder):
    """The package, whose other modules may be imported only once Ray's environment is set."""
    import fuzzy_actors.ray_shards

    return fuzzy_actors


@pytest.fixture(scope="module", params=["sockets", "Ray calls"])
def running(actors, ray_folder, request):
    sockets = ray_folder if request.param == "sockets" else None
    with closing(actors.ray_shards.RayShards(1, 2, embedded=True, sockets=sockets)) as shards:
        yield shards


@pytest.fixture(scope="module")
def place():
    return segment("the quick red fox")


@pytest.fixture
def shards(running, place):
    """One shard with two replicas, both ready."""
    assert running.hold([frozenset([place])]) == []
    eventually(lambda: len(ready(running)) == 2)
    return running


def segment(text):
    return build_in_memory([Document("a", text)], ANALYZERS["standard"])


def ready(shards):
    (shard,) = shards.status()
    pids = {each.pid for each in shard.replicas if each.state == "ready"}
    # One that has just been killed may still be called ready.
    return [process for process in psutil.process_iter() if process.pid in pids]


def ask(shards, place):
    return shards.send(0, Within(Scope((SegmentView(place),)), [Count()]))


def words(reply, seconds=30):
    [(_documents, count)] = reply.wait(Deadline(seconds))
    return count


@pytest.fixture
def patient(actors, monkeypatch):
    """No silent replica is replaced, so an answer cannot come from a new one."""
    monkeypatch.setattr(actors.replica, "DEAD_SECONDS", 600)


def test_each_replica_holds_a_new_segment(shards, patient):
    new = segment("blue jay")
    assert shards.hold([frozenset([new])]) == []
    for other in ready(shards):
        with paused([other]):
            assert words(ask(shards, new)) == 2


def test_a_missing_segment_is_reported(shards, place, tmp_path):
    missing = SegmentPlace(str(tmp_path / "gone.pack"), 0, 8, 0)
    assert set(shards.hold([frozenset([place, missing])])) == {missing}


def test_a_load_that_fails_costs_no_replica(shards, place, tmp_path):
    processes = ready(shards)
    with pytest.raises(StorageError, match="Is a directory"):
        shards.hold([frozenset([place, SegmentPlace(str(tmp_path), 0, 8, 0)])])
    assert words(ask(shards, place)) == 4
    assert ready(shards) == processes


def test_a_load_that_kills_a_replica_is_not_tried_on_the_last(shards, place, tmp_path):
    processes = ready(shards)
    eventually(lambda: all(replica.responsive for replica in shards.replicas[0]))
    os.mkfifo(pipe := tmp_path / "slow.pack")  # opening it waits, which holds a load in mid-air
    wanted = [frozenset([place, SegmentPlace(str(pipe), 0, 8, 0)])]

    def loading():
        return [
            process
            for process in processes
            for state in Path(f"/proc/{process.pid}/task").glob("*/wchan")
            if state.read_text() in ("wait_for_partner", "fifo_open")
        ]

    with ThreadPoolExecutor() as pool:
        holding = pool.submit(shards.hold, wanted)
        try:
            (victim,) = eventually(loading, 20)
            victim.kill()
            with pytest.raises(UnavailableError, match="died while loading"):
                holding.result(20)
        finally:
            os.close(os.open(pipe, os.O_RDWR))
    assert words(ask(shards, place)) == 4
    assert set(processes) - {victim} <= set(ready(shards))


def test_a_request_to_a_silent_replica_goes_on_to_another(shards, place, patient):
    processes = ready(shards)
    eventually(lambda: all(route.responsive for route in shards.routes(0)))
    first = psutil.Process(shards.status()[0].replicas[0].pid)
    with mock.patch("random.shuffle"), paused([first]):
        assert words(ask(shards, place)) == 4
    assert ready(shards) == processes


def test_the_deadline_holds_when_every_replica_is_silent(shards, place, patient):
    with paused(ready(shards)), pytest.raises(DeadlineError):
        words(ask(shards, place), 0.2)


def test_a_shard_with_no_replica_is_named_and_comes_back_loaded(shards, place):
    killed = ready(shards)
    for process in killed:
        process.kill()
    with pytest.raises(ShardDownError, match="shard 0"):
        words(ask(shards, place))
    eventually(lambda: len(set(ready(shards)) - set(killed)) == 2)
    assert words(ask(shards, place)) == 4


def test_jobs_run_apart_from_serving_shards_and_keep_their_errors(shards, tmp_path):
    pids = list(shards.run([os.getpid] * 3))
    assert len(pids) == 3
    assert not set(pids) & {os.getpid(), *(process.pid for process in ready(shards))}
    with pytest.raises(FileNotFoundError):
        list(shards.run([partial(os.stat, tmp_path / "absent")]))


def test_a_file_that_kills_its_worker_is_skipped(shards, tmp_path):
    deadly.check_that_only_the_deadly_file_is_lost(shards, tmp_path)


def test_an_actor_that_cannot_start_gives_its_cause(actors):
    from ray.exceptions import ActorDiedError, RayTaskError

    with pytest.raises(ImportError) as raised:
        raise ImportError("no LLVM:\n\n    install it")
    text = "".join(traceback.format_exception(raised.value))
    died = ActorDiedError(RayTaskError("__init__", text, raised.value))
    assert actors.causes.cause_of(died) == "it cannot start: ImportError: no LLVM: install it"
    assert actors.causes.cause_of(ActorDiedError()) == "its process or node ended"
