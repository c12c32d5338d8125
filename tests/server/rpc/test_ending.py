"""The server exits with the right status although a call is waiting for Ray."""

import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

import psutil
import pytest

from fuzzy_client import Client, FuzzyError
from tests.harness.server import Server
from tests.harness.support import eventually, write_files


@contextmanager
def adding_to_a_paused_node(tmp_path):
    folder = write_files(tmp_path / "corpus", {"a.txt": "red fox"})
    with (
        ThreadPoolExecutor(1) as pool,
        Server(folder, "--data-dir", tmp_path / "data") as server,
        Client(server.address) as connected,
    ):
        node = next(each for each in server.processes() if each.name() == "raylet")
        node.suspend()  # so the job that reads the upload cannot start
        adding = pool.submit(connected.add_content, "b.txt", "a grey wolf")
        try:
            assert not wait([adding], 2).done
            yield server, node, adding
        finally:
            with suppress(psutil.NoSuchProcess):
                node.resume()


@pytest.mark.slow
def test_the_server_exits_if_its_node_dies_during_an_add(tmp_path):
    with adding_to_a_paused_node(tmp_path) as (server, node, adding):
        node.kill()
        status = server.process.wait(40)
        assert isinstance(adding.exception(), FuzzyError)
        assert status == 2, server.log()
        assert "the Ray cluster is lost" in server.log()


@pytest.mark.slow
def test_a_signal_stops_the_server_cleanly_during_an_add(tmp_path):
    with adding_to_a_paused_node(tmp_path) as (server, _, adding):
        processes = server.processes()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(40) == 0, server.log()
        assert isinstance(adding.exception(), FuzzyError)
        assert "Traceback" not in server.log()
        eventually(lambda: not any(map(is_running, processes)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
