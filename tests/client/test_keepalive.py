"""The client leaves a silent connection, and keeps one that is only slow."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import grpc
import pytest

from fuzzy_client import Client, UnavailableError
from fuzzy_protos.v1 import fuzzygrid_pb2 as pb
from fuzzy_protos.wire import SERVICE
from tests.harness.support import eventually


@pytest.fixture
def line(monkeypatch):
    """A server with gRPC's stock rules on pings, behind a relay whose connections can go dead."""
    with suppress(ImportError):
        monkeypatch.setattr("fuzzy_client.keepalive._SECONDS", 0.3)
    state = SimpleNamespace(calls=[], answer=threading.Event(), sockets=[], dead=set())

    def status(_request, _context):
        state.answer.wait()
        return pb.Status(documents=7).SerializeToString()

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            state.calls.append(details.method)
            ours = details.method == f"/{SERVICE}/GetStatus"
            return grpc.unary_unary_rpc_method_handler(status) if ours else None

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in state.dead:
                    sink.sendall(data)

    def relay():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                state.sockets += map(stack.enter_context, ends)
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    server = grpc.server(ThreadPoolExecutor(4), [Handler()])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with ExitStack() as stack:
        stack.callback(server.stop, 0)
        state.pool = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(state.answer.set)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=relay, daemon=True).start()
        state.client = stack.enter_context(Client(f"127.0.0.1:{listener.getsockname()[1]}"))
        yield state


def test_a_silent_connection_is_left_for_a_new_one(line):
    waiting = line.pool.submit(line.client.status)
    eventually(lambda: line.calls)
    line.dead.update(line.sockets)
    with pytest.raises(UnavailableError, match="stopped answering"):
        waiting.result(40)
    line.answer.set()
    assert line.client.status().documents == 7


def test_a_slow_call_outlasts_more_probes_than_the_server_would_take_pings(line):
    waiting = line.pool.submit(line.client.status)
    eventually(lambda: len(line.calls) > 6, 20)
    line.answer.set()
    assert waiting.result().documents == 7
    assert len(line.sockets) == 2
