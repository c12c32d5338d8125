import contextlib
import os
import signal
import time

import grpc
import psutil
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from fuzzy_client import Client, DeadlineError, PartialAnswerWarning, Query, UnavailableError
from fuzzy_protos.v1 import fuzzygrid_pb2, fuzzygrid_pb2_grpc
from fuzzy_protos.wire import SERVICE
from tests.harness.network import health
from tests.harness.server import Server
from tests.harness.support import EXAMPLES, client, eventually, run, write_files


def shard_processes(connected):
    return [psutil.Process(shard.replicas[0].pid) for shard in connected.status().shards]


def test_the_threshold_crosses_the_wire_as_a_double(server):
    with Client(server.address) as connected:
        found = [match for match in connected.search("stone", 0.8) if match.source == "fox.txt"]
        assert [(match.text, match.score) for match in found] == [("stones", 4 / 5)]
        assert all(match.source != "fox.txt" for match in connected.search("stone", 0.81))


def test_a_server_and_a_local_search_agree_over_many_pages(server, prose):
    with Client(server.address) as connected, Client.local(prose) as local:
        found = list(connected.search("the rain", 0.1))
        assert len(found) > 30_000
        assert found == list(local.search("the rain", 0.1))
        assert found == sorted(found, key=lambda match: (match.source, match.word))


def test_threshold_0_is_every_window(server):
    with Client(server.address) as connected:
        batches = connected.search_batches(Query("two words", 0, text_only=True))
        status = connected.status()
        assert sum(len(batch.text) for batch in batches) == status.words - status.documents


def test_health_and_reflection(server):
    assert health(server.address) == health(server.address, SERVICE) == 1
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        assert SERVICE in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_the_server_checks_requests_from_other_clients(server):
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        search = fuzzygrid_pb2_grpc.FuzzyGridStub(channel).Search
        with pytest.raises(grpc.RpcError) as failure:
            list(search(fuzzygrid_pb2.Query(phrase="red", threshold=float("nan"))))
    assert failure.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("ending", ["stall", "cancel", "deadline"])
def test_shards_stop_working_when_the_reader_does(server, ending):
    with Client(server.address, timeout=1 if ending == "deadline" else None) as connected:
        shards = shard_processes(connected)
        # Minutes of work, were it all done.
        matches = connected.search("the rain " * 500, 0)
        next(matches)
        if ending == "cancel":
            matches.close()

        def idle():
            before = sum(shard.cpu_times().user for shard in shards)
            time.sleep(0.5)
            return sum(shard.cpu_times().user for shard in shards) - before < 0.05

        eventually(idle, 10)
        if ending == "deadline":
            with pytest.raises(DeadlineError):
                list(matches)
        matches.close()


def test_everything_listens_on_loopback_and_calls_nothing_else(server):
    processes = server.processes()
    assert not any("dashboard.py" in " ".join(process.cmdline()) for process in processes)
    connections = [each for process in processes for each in process.net_connections("inet")]
    addresses = {end.ip for each in connections for end in (each.laddr, each.raddr) if end}
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    raylet = next(process for process in processes if process.name() == "raylet").environ()
    assert raylet["RAY_AUTH_MODE"] == "token"
    assert len(raylet["RAY_AUTH_TOKEN"]) == 64


def test_a_port_in_use_is_a_clear_error(server):
    result = run("fuzzy-server", EXAMPLES, "--port", server.address.rpartition(":")[2])
    assert result.returncode == 2
    assert "address already in use" in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.slow
def test_a_dead_shard_is_an_error_that_names_it_until_it_is_back(prose, tmp_path):
    with (
        Server(prose, "--shards", "2", "--data-dir", tmp_path) as server,
        Client(server.address) as connected,
    ):
        expected = list(connected.search("the rain", 0.4))
        midway = connected.search_batches(Query("the rain " * 10, 0, text_only=True))
        next(midway)
        shard_processes(connected)[1].kill()
        with pytest.raises(UnavailableError, match="shard 1"):
            list(connected.search("the rain", 0.4))
        with pytest.raises(UnavailableError, match="shard 1"):
            for _ in midway:
                pass
        with pytest.warns(PartialAnswerWarning, match="shard 1"):
            rest = list(connected.search("the rain", 0.4, allow_partial=True))
        assert set() < set(rest) < set(expected)
        eventually(lambda: client("status", "--server", server.address).returncode == 0)
        assert list(connected.search("the rain", 0.4)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, number):
    folder = write_files(tmp_path / "corpus", {"a.txt": "red fox"})
    with Server(folder) as server:
        processes = server.processes()
        assert len(processes) > 3
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(server.process.pid, number)
        assert server.process.wait(30) == (-number if number == signal.SIGKILL else 0)

        def alive(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                return process.status() != psutil.STATUS_ZOMBIE

        eventually(lambda: not any(map(alive, processes)), 20)
        assert "Traceback" not in server.log()
