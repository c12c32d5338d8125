"""Access, load, replicas and monitoring, on one machine."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import urllib.request
from types import SimpleNamespace

import psutil
import pytest
import trustme

from fuzzy_client import (
    Client,
    ForbiddenError,
    OverloadedError,
    Query,
    UnauthenticatedError,
    UnavailableError,
)
from tests.harness.network import READ, WRITE, free_port, health
from tests.harness.server import Server
from tests.harness.support import ROOT, client_process, eventually, paused, records, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def guarded(prose, tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("guarded"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(
        folder / "server.pem"
    )
    (folder / "tokens").write_text(f"# who may search\r\nread {READ}\r\n")
    ports = SimpleNamespace(health=free_port(), metrics=free_port())
    with Server(
        *(prose, "--data-dir", folder, "--shards", "2", "--replicas", "2", "--max-calls", "4"),
        *("--tls-cert", folder / "server.pem", "--tls-key", folder / "server.pem"),
        *("--token-file", folder / "tokens", "--log-format", "json", "--web", "0"),
        *("--health-port", ports.health, "--metrics-port", ports.metrics),
        env={"FUZZY_WRITE_TOKEN": WRITE},
    ) as server:
        server.ports, server.ca = ports, folder / "ca.pem"
        server.connect = lambda token=READ: Client(server.address, token=token, tls_ca=server.ca)
        yield server


def test_scopes(guarded):
    for token in (None, "not-a-token-that-it-knows"):
        with guarded.connect(token) as stranger, pytest.raises(UnauthenticatedError):
            list(stranger.search("red fox"))
    with guarded.connect() as reader, guarded.connect(WRITE) as writer:
        with pytest.raises(ForbiddenError):
            reader.add_content("new.txt", "wombat")
        with pytest.raises(ForbiddenError):
            reader.remove("fox.txt")
        writer.add_content("new.txt", "wombat")
        assert list(reader.search("wombat", 1)) == list(writer.search("wombat", 1)) != []
    assert not any(WRITE in str(each.environ()) for each in guarded.processes()[1:])


@pytest.mark.parametrize(("flags", "advice"), [([], "add --tls"), (["--tls"], "with --tls-ca")])
def test_a_tls_mistake_says_what_to_do(guarded, flags, advice):
    result = client_process("status", "--server", guarded.address, *flags)
    assert result.returncode == 2
    assert advice in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("flags", "environment", "cause"),
    [
        (["--host", "0.0.0.0"], {}, "needs a token"),
        ([], {"FUZZY_READ_TOKEN": ""}, "16 or more"),
        (["--token-file", "absent"], {}, "cannot read absent"),
        (["--tls-cert", __file__, "--tls-key", __file__], {}, "PEM"),
        (["--ray-address", "nowhere"], {}, "HOST:PORT"),
    ],
)
def test_unsafe_or_wrong_settings_are_refused(flags, environment, cause):
    result = run("fuzzy-server", "--port", "0", *flags, env=os.environ | environment)
    assert result.returncode == 2
    assert cause in result.stderr


def test_long_calls_leave_room_for_short_ones_and_for_health_checks(guarded):
    with guarded.connect() as connected, contextlib.ExitStack() as stack:

        def start_long_call():
            matches = stack.enter_context(contextlib.closing(connected.search("the rain " * 99, 0)))
            for _ in range(5_000):
                next(matches)

        start_long_call()
        start_long_call()
        with pytest.raises(OverloadedError):
            start_long_call()
        assert [match.source for match in connected.search("quick red fox", 1)] == ["fox.txt"]
        probe = f"127.0.0.1:{guarded.ports.health}"
        assert health(probe) == health(probe, "liveness") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts what a process sends")
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_failed_replica_is_passed_over_in_mid_stream_and_replaced(guarded, fault):
    with guarded.connect() as connected:

        def replicas():
            return [each for shard in connected.status().shards for each in shard.replicas]

        eventually(lambda: all(replica.state == "ready" for replica in replicas()))
        victim, heir = (psutil.Process(each.pid) for each in replicas()[:2])

        def windows():
            # Some 90 MB, which is far more than the buffers on the way can hold.
            for batch in connected.search_batches(Query("the rain falls " * 9, 0, text_only=True)):
                yield from map(hash, batch.text)

        expected, midway = list(windows()), windows()
        with paused([heir]):  # so the answer starts with the victim
            first = next(midway)
            victim.send_signal(fault)
            sent = heir.io_counters().write_chars
        assert [first, *midway] == expected
        assert heir.io_counters().write_chars - sent > 1 << 20
        eventually(lambda: all(e.state == "ready" and e.pid != victim.pid for e in replicas()))


def test_logs_and_metrics_count_calls_and_hold_no_query(guarded):
    with guarded.connect() as connected:
        list(connected.search("confidential words"))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{guarded.ports.metrics}/metrics") as response:
        metrics = response.read().decode()
    assert 'fuzzygrid_calls_total{method="Search",status="OK"}' in metrics
    assert "fuzzygrid_ready 1.0" in metrics
    entries = [json.loads(line) for line in guarded.log().splitlines() if line.startswith("{")]
    assert any(entry.get("method") == "Search" for entry in entries)
    assert not any(secret in guarded.log() + metrics for secret in ("confidential", READ, WRITE))


def test_the_web_page_uses_tls_and_a_silent_caller_holds_up_no_other(guarded):
    address = re.search(r"web page is at (https://127.0.0.1:(\d+)/)", guarded.log())
    trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=guarded.ca))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), trusting)
    with (
        socket.create_connection(("127.0.0.1", int(address[2]))),
        direct.open(address[1], timeout=8) as response,
    ):
        assert "/sign-in" in response.url
        assert "Secure" in response.headers["Set-Cookie"]


def test_a_node_client_streams_over_tls_with_a_token(guarded):
    example = ROOT / "examples/node"
    if not shutil.which("node") or not (example / "node_modules").exists():
        pytest.skip("needs Node, and `npm install` in examples/node")
    address = guarded.address.replace("127.0.0.1", "localhost")
    environment = {"PATH": os.environ["PATH"], "FUZZY_TOKEN": READ, "FUZZY_TLS_CA": str(guarded.ca)}
    command = ["node", example / "search.js", address, "the rain", "0.1"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    with guarded.connect() as connected:
        expected = [(m.source, m.line, m.score, m.text) for m in connected.search("the rain", 0.1)]
    assert [tuple(record.values()) for record in records(result)] == expected


def test_sigterm_lets_calls_finish_and_takes_no_new_ones(prose):
    port = free_port()
    with Server(prose, "--shards", "2", "--health-port", port) as ending:
        with Client(ending.address) as connected:
            status = connected.status()
            midway = connected.search("two words", 0)
            next(midway)
            ending.process.terminate()
            eventually(lambda: health(f"127.0.0.1:{port}") == 2)
            with Client(ending.address) as late, pytest.raises(UnavailableError):
                eventually(lambda: not late.status())
            assert 1 + sum(1 for _ in midway) == status.words - status.documents
        assert ending.process.wait(30) == 0
