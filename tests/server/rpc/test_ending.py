"""The server exits when its Ray node dies, whatever it was doing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fuzzy_client import Client, FuzzyError
from tests.harness.server import Server
from tests.harness.support import eventually, write_files


@pytest.mark.slow
def test_the_server_exits_if_its_node_dies_during_an_add(tmp_path):
    folder = write_files(tmp_path / "corpus", {"a.txt": "red fox"})
    with (
        ThreadPoolExecutor(1) as pool,
        Server(folder, "--data-dir", tmp_path / "data") as server,
        Client(server.address) as connected,
    ):
        before = server.processes()
        node = next(each for each in before if each.name() == "raylet")
        adding = pool.submit(connected.add_content, "b.txt", "a grey wolf runs. " * 1_500_000)
        eventually(lambda: set(node.children()) - set(before))  # a worker starts for the job
        node.kill()
        assert server.process.wait(40) == 2
        assert isinstance(adding.exception(), FuzzyError)
        assert "the Ray cluster is lost" in server.log()
