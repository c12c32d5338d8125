import contextlib
from itertools import islice

import pytest

from fuzzy_client import Client, FuzzyError, OverloadedError
from fuzzy_server.rpc import admission
from tests.harness.server import Server
from tests.harness.support import eventually


@pytest.mark.parametrize("sending", [True, False])
def test_a_call_gives_way_only_while_it_waits_for_its_caller(monkeypatch, sending):
    monkeypatch.setattr(admission, "_STALLED_SECONDS", 0)
    gate, cancelled, events = admission.Admission(1), [], []

    def knock(moment):
        with contextlib.suppress(OverloadedError), gate.admit(list):
            pass
        events.append((moment, bool(cancelled)))

    def items():
        yield 1
        knock("between items")

    with gate.admit(lambda: cancelled.append(True)) as ticket:
        for _ in ticket.watching(items(), sending=sending):
            knock("holding an item")
    assert events == [("holding an item", sending), ("between items", True)]


@pytest.mark.slow
def test_a_full_server_ends_a_stalled_call_to_make_room(prose, tmp_path):
    patience = {"fuzzy_server.rpc.admission._STALLED_SECONDS": 1}
    with (
        Server(prose, "--max-calls", "2", "--data-dir", tmp_path, constants=patience) as server,
        Client(server.address) as connected,
        contextlib.ExitStack() as stack,
    ):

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
