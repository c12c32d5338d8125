import contextlib
import queue
import time
from itertools import islice

import pytest

from fuzzy_client import Client, FuzzyError, OverloadedError
from fuzzy_server.rpc import admission
from tests.harness.server import Server
from tests.harness.support import eventually


@pytest.mark.parametrize("answer_each", [True, False])
def test_a_call_gives_way_only_while_it_waits_for_its_caller(answer_each):
    def knock():
        return ticket.waiting_since <= time.monotonic()

    def requests():
        assert knock()
        yield 1
        assert knock() != answer_each
        for _ in ticket.answering([1]):
            assert knock()
        assert knock()

    with admission.Admission(1).admit(list) as ticket:
        assert [knock() for _ in ticket.receiving(requests(), answer_each=answer_each)] == [False]
        assert not knock()


@pytest.fixture(scope="module")
def cramped(prose, tmp_path_factory):
    patience = {"fuzzy_server.rpc.admission._STALLED_SECONDS": 1}
    folder = tmp_path_factory.mktemp("cramped")
    with Server(prose, "--max-calls", "2", "--data-dir", folder, constants=patience) as server:
        yield server


@pytest.mark.slow
def test_an_idle_verify_gives_way_to_an_add(cramped):
    quotes = queue.SimpleQueue()
    with Client(cramped.address) as connected:

        def add():
            with contextlib.suppress(OverloadedError):
                return connected.add_content("new.txt", "a wombat")

        answers = connected.verify(iter(quotes.get, None))
        for _ in range(2):
            quotes.put("The quick red fox")
            assert next(answers).verdict == "verbatim"
        assert [change.outcome for change in eventually(add, 20)] == ["added"]
        with pytest.raises(FuzzyError, match="needed the room"):
            next(answers)
        quotes.put(None)


@pytest.mark.slow
def test_a_full_server_ends_a_stalled_call_to_make_room(cramped):
    with Client(cramped.address) as connected, contextlib.ExitStack() as stack:

        def start_long_call():
            matches = stack.enter_context(contextlib.closing(connected.search("the rain " * 99, 0)))
            with contextlib.suppress(OverloadedError):
                assert len(list(islice(matches, 5_000))) == 5_000
                return matches

        stalled = start_long_call()
        second = eventually(start_long_call, 30)
        with pytest.raises(FuzzyError):
            sum(1 for _ in stalled)
        assert next(second)
