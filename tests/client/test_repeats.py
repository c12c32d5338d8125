"""Which calls the client sends again when a front end drops them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest

from fuzzy_client import Client
from fuzzy_core.errors import FuzzyError


class DropsTheFirstCall(grpc.GenericRpcHandler):
    def __init__(self, status):
        self.status, self.calls = status, []

    def service(self, details):
        return grpc.stream_stream_rpc_method_handler(self._answer)

    def _answer(self, requests, context):
        self.calls.append(list(requests))
        if len(self.calls) == 1:
            context.abort(grpc.StatusCode[self.status], "stopping")
        return iter(())


CALLS = {
    "search": lambda client: list(client.search("the quick red fox", 0.9)),
    "add": lambda client: client.add_content("note.txt", "Seven jackdaws."),
    "remove": lambda client: client.remove("note.txt"),
}


@pytest.mark.parametrize(
    ("call", "status", "attempts"),
    [
        ("search", "UNAVAILABLE", 2),
        ("search", "CANCELLED", 2),
        ("add", "CANCELLED", 2),
        ("add", "UNAVAILABLE", 1),
        ("remove", "CANCELLED", 1),
    ],
)
def test_a_dropped_call_goes_again_whole_or_not_at_all(call, status, attempts):
    handler = DropsTheFirstCall(status)
    with ThreadPoolExecutor(2) as pool:
        server = grpc.server(pool, [handler])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            with Client(f"127.0.0.1:{port}") as client, suppress(FuzzyError):
                CALLS[call](client)
        finally:
            server.stop(0).wait()
    assert handler.calls == [handler.calls[0]] * attempts
