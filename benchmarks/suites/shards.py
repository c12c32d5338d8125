"""What a second shard gains, and what each further one costs the coordinator."""

from collections.abc import Iterator
from statistics import median

import psutil

from benchmarks.measure import time_searches
from benchmarks.phrases import EMPTY
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client

EMPTY_CALLS = 2_000


def run(workload: Workload) -> Iterator[Table]:
    rows, nets = [], []
    for shards in (8, 4, 2, 1):
        fresh = ["--data-dir", str(workload.scratch / f"shards-{shards}")] * (shards > 2)
        with (
            workload.serve("--shards", str(shards), *fresh) as server,
            Client(server.address) as client,
        ):

            def seconds(phrases: list[str], threshold: float) -> float:
                def count(phrase: str) -> int:
                    return sum(1 for _ in client.search(phrase, threshold))

                return median(time_searches(count, phrases).seconds)

            coordinator = psutil.Process(server.process.pid)
            before = sum(coordinator.cpu_times()[:2])
            empty = seconds([EMPTY] * EMPTY_CALLS, 1)
            busy = (sum(coordinator.cpu_times()[:2]) - before) / EMPTY_CALLS
            nets.append(seconds(workload.phrases, 0.5) - empty)
            rows.append([str(shards), f"{busy * 1e6:.0f} µs", duration(empty), duration(nets[-1])])
    header = [
        "Shards",
        "Coordinator's CPU a call",
        "Empty round trip",
        "At 0.5, less that",
        "Speed-up",
    ]
    rows = [[*row, ratio(nets[-1], net)] for row, net in zip(rows, nets, strict=True)]
    yield Table("Shards", header, rows[::-1])
