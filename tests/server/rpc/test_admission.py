import time

import pytest

from fuzzy_client import OverloadedError
from fuzzy_server.rpc import admission


def test_a_full_server_refuses_unless_a_caller_has_stalled():
    gate, cancelled = admission.Admission(1), []
    with gate.admit(lambda: cancelled.append(True)) as ticket:
        with pytest.raises(OverloadedError), gate.admit(list):
            pass
        ticket.waiting_since = time.monotonic() - 60
        with gate.admit(list):
            assert cancelled
