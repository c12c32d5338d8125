import gc
import queue
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import grpc

from fuzzy_client import Client
from fuzzy_coordinator.commands import Coordinator
from fuzzy_core.results import Verification
from fuzzy_protos.wire import SERVICE
from fuzzy_server.rpc.admission import Admission
from fuzzy_server.rpc.servicer import Servicer
from tests.harness.support import eventually


def test_a_call_left_in_mid_request_is_freed_without_the_collector(caplog):
    admission, tickets = Admission(20), weakref.WeakSet()

    class Answering(Coordinator):
        def __init__(self):
            pass

        def call(self, _method, checks, deadline):
            tickets.update(admission._all)
            next(checks)
            yield Verification("", "not_found")
            # A read that was already waiting may see a plain end of the stream, not an error.
            eventually(lambda: deadline._cancelled)
            next(checks)

    handlers = Servicer(Answering(), admission, log_queries=False).handlers()
    server = grpc.server(
        ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler(SERVICE, handlers)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    gc.disable()
    try:
        with Client(f"127.0.0.1:{port}") as client:
            for _ in range(5):
                quotes = queue.SimpleQueue()
                quotes.put("a quote")
                with closing(client.verify(iter(quotes.get, None))) as answers:
                    assert next(answers).verdict == "not_found"
                    assert tickets
                quotes.put(None)
        eventually(lambda: not tickets, 5)
    finally:
        gc.enable()
        server.stop(0).wait()
    assert not caplog.records
