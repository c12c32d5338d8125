"""Work is counted, not timed."""

import random
import tempfile
import threading
import uuid
from dataclasses import replace
from unittest import mock

import pytest

from fuzzy_actors import socket_link
from fuzzy_client import CancelledError, DeadlineError
from fuzzy_core.deadline import Deadline
from fuzzy_documents.globs import exact_glob, source_matcher
from fuzzy_engine import shard as shard_module
from fuzzy_engine.protocol.messages import Count, Hold, Scope, Search, Within
from fuzzy_engine.search import pages
from fuzzy_engine.segment import selection
from tests.harness import engine
from tests.harness.support import eventually


def test_no_word_is_scanned_twice_however_the_sources_interleave():
    rng = random.Random(1)
    names = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(600)]
    texts = {name: "red fox" if at % 50 == 0 else "old grey wall" for at, name in enumerate(names)}
    with (
        mock.patch.object(pages, "PAGE_SECONDS", -1),
        mock.patch.object(pages, "find_windows", wraps=pages.find_windows) as scans,
    ):
        found = engine.search(engine.deal(texts, 6), "red fox", 1)
    assert [match.source for match in found] == sorted(names[::50])
    assert scans.call_count == 6


@pytest.fixture
def held():
    views = tuple(engine.deal({"a": "red fox"}, 1))
    shard = shard_module.Shard()
    shard.answer(Hold(frozenset(view.place for view in views)))
    return shard, Scope(views)


def test_a_shard_stops_when_its_caller_leaves_or_its_time_is_up(held):
    shard, scope = held
    counter = mock.Mock(return_value=(1, 2))
    with mock.patch.dict(shard_module._HANDLERS, {Count: counter}):
        with pytest.raises(CancelledError):
            shard.answer(Within(scope, [Count()] * 30), lambda: counter.call_count >= 3)
        with pytest.raises(DeadlineError):
            shard.answer(Within(scope, [Count()] * 30, seconds=0))
    assert counter.call_count == 3 + 1


def test_a_request_carries_its_deadline_to_the_shard():
    fanout = replace(engine.fanout(engine.deal({"a": "red fox"}, 1)), deadline=Deadline(600))
    with mock.patch.object(fanout.shards, "send", wraps=fanout.shards.send) as send:
        assert fanout.count() == (1, 2)
    assert 0 < send.call_args.args[1].seconds <= 600


def test_an_actor_sees_that_its_caller_has_left():
    tests, release = [], threading.Event()

    def answer(request, left):
        tests.append(left)
        release.wait()
        return request

    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        socket_link.listen(f"{folder}/s", answer)
        call = socket_link.SocketLink(f"{folder}/s").send(None)
    eventually(lambda: tests)
    assert not tests[0]()
    call.cancel()
    eventually(tests[0])
    release.set()


def test_calls_that_are_given_up_do_not_wait_for_their_turn(held):
    shard, scope = held
    release, outcomes = threading.Event(), []

    def ask(request, **options):
        try:
            shard.answer(Within(scope, [request], heavy=True, **options))
        except DeadlineError:
            outcomes.append("late")

    with mock.patch.dict(shard_module._HANDLERS, {Count: lambda *_: release.wait()}):
        busy = [threading.Thread(target=ask, args=[Count()]) for _ in range(64)]
        for thread in busy:
            thread.start()
        for _ in range(20):
            search = Search(["red"], 0.75)
            threading.Thread(target=ask, args=[search], kwargs={"seconds": 0.01}).start()
        eventually(lambda: len(outcomes) == 20)
        release.set()


def test_a_claimed_source_is_found_without_trying_every_name():
    texts = {f"dir{at % 7}/r[{at}].txt": "red fox" for at in range(2_000)}
    segment = engine.segment(*engine.deal(texts, 1))
    globs = [
        "r?1[0-5]?.txt",
        exact_glob("dir1/r[15].txt"),
        "dir3",
        "./dir3/*5].t?t",
        "*",
        "d[i]r2/",
    ]
    for glob in globs:
        flags = selection.Selection(segment, globs=[glob]).flags
        assert flags.tolist() == list(map(source_matcher(glob), segment.sources))
        assert flags.any()
    tried = mock.Mock(return_value=True)
    segment = engine.segment(*engine.deal({f"r{at:04}.txt": "red fox" for at in range(2_000)}, 1))
    with mock.patch.object(selection, "source_matcher", return_value=tried):
        selection.Selection(segment, globs=["r0015.txt"])
    assert tried.call_count == 1


def test_an_exact_name_is_found_without_searching_the_names():
    rng = random.Random(1)
    names = {"".join(rng.choices("ab/*\\😀", k=rng.randint(1, 4))) for _ in range(500)}
    segment = engine.segment(*engine.deal(dict.fromkeys(names, "red fox"), 1))
    with mock.patch.object(type(segment), "sources_holding", side_effect=AssertionError):
        for glob in (exact_glob(name) for name in names if name.strip("/")):
            flags = selection.Selection(segment, globs=[glob]).flags
            assert flags.tolist() == list(map(source_matcher(glob), segment.sources))
