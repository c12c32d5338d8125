"""The server exits when its Ray node dies, whatever it was doing."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from fuzzy_client import Client, FuzzyError
from tests.harness.server import Server
from tests.harness.support import write_files


@pytest.mark.slow
def test_the_server_exits_if_its_node_dies_during_an_add(tmp_path):
    folder = write_files(tmp_path / "corpus", {"a.txt": "red fox"})
    with (
        ThreadPoolExecutor(1) as pool,
        Server(folder, "--data-dir", tmp_path / "data") as server,
        Client(server.address) as connected,
    ):
        node = next(each for each in server.processes() if each.name() == "raylet")
        node.suspend()  # so the job that reads the upload cannot start
        adding = pool.submit(connected.add_content, "b.txt", "a grey wolf")
        finished = wait([adding], 2).done
        node.kill()
        assert not finished
        status = server.process.wait(40)
        assert isinstance(adding.exception(), FuzzyError)
        # It can also end with status 1, before it has logged the loss.
        assert status == (2 if "the Ray cluster is lost" in server.log() else 1), server.log()
