"""A Unix socket beside Ray calls, and what a call costs a front end that makes Ray calls."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median

import psutil
import trustme

from benchmarks.measure import timed
from benchmarks.phrases import EMPTY
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client
from tests.harness.server import Server

ROUNDS, CALLERS, CALLS = 5, 4, 300
RAY_CALLS = {"fuzzy_server.startup._SOCKETS": False}


def run(workload: Workload) -> Iterator[Table]:
    yield _whole_searches(workload)
    rows = [_cost(workload, shards) for shards in (1, 2, 4, 8)]
    header = ["Shards", "Front end's CPU, empty call", "Each shard's", "Front end's, at 0.75"]
    yield Table("The cost of a call, with Ray calls under TLS", header, rows)


def _serve(workload: Workload, name: str, *arguments: str, **options) -> Server:
    data = workload.scratch / f"transport-{name}"
    return Server(workload.corpus.folder, "--data-dir", data, *arguments, **options)


def _whole_searches(workload: Workload) -> Table:
    seconds = defaultdict(list)
    with ExitStack() as stack:
        servers = [
            stack.enter_context(_serve(workload, "socket")),
            stack.enter_context(_serve(workload, "ray", constants=RAY_CALLS)),
        ]
        clients = [stack.enter_context(Client(each.address)) for each in servers]
        for phrase in workload.phrases * ROUNDS:
            for threshold in (0.75, 0.5):
                for way, client in enumerate(clients):
                    search = client.search(phrase, threshold)
                    seconds[threshold, way].append(timed(lambda found=search: list(found))[0])
    rows = []
    for threshold in (0.75, 0.5):
        socket, ray = (median(seconds[threshold, way]) for way in (0, 1))
        rows.append([str(threshold), duration(socket), duration(ray), ratio(ray, socket)])
    return Table("A whole search", ["Threshold", "Socket", "Ray calls", "Ray / socket"], rows)


def _cost(workload: Workload, shards: int) -> list[str]:
    options = {"constants": RAY_CALLS, "env": _ray_tls(workload)}
    with (
        _serve(workload, str(shards), "--shards", str(shards), **options) as server,
        Client(server.address) as client,
        ThreadPoolExecutor(CALLERS) as pool,
    ):
        pids = [server.process.pid, *(own.replicas[0].pid for own in client.status().shards)]

        def cpu() -> list[float]:
            return [sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids]

        def cost(phrases: list[str], threshold: float) -> list[float]:
            before = cpu()
            list(pool.map(lambda phrase: len(list(client.search(phrase, threshold))), phrases))
            return [(end - start) / len(phrases) for start, end in zip(before, cpu(), strict=True)]

        front, *actors = cost([EMPTY] * CALLS * CALLERS, 1)
        real, *_ = cost(workload.phrases * ROUNDS, 0.75)
    return [str(shards), *(f"{each * 1e3:.2f} ms" for each in (front, median(actors), real))]


def _ray_tls(workload: Workload) -> dict[str, str]:
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1", "localhost")
    files = {
        "RAY_TLS_CA_CERT": authority.cert_pem,
        "RAY_TLS_SERVER_CERT": issued.cert_chain_pems[0],
        "RAY_TLS_SERVER_KEY": issued.private_key_pem,
    }
    for name, blob in files.items():
        blob.write_to_path(workload.scratch / name)
    return {"RAY_USE_TLS": "1"} | {name: str(workload.scratch / name) for name in files}
