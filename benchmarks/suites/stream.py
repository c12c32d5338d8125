"""Threshold 0 matches every window. Memory should stay flat however slowly they are read."""

import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO

import psutil

from benchmarks.measure import memory, timed
from benchmarks.report import Table, megabytes
from benchmarks.workload import Workload, search_command
from tests.harness.server import Server, environment

STALL_SECONDS = 10
SAMPLE_SECONDS = 0.1


def run(workload: Workload) -> Iterator[Table]:
    readers = {"Fast": 0, f"Stalls for {STALL_SECONDS} s": STALL_SECONDS}
    rows = []
    for name, stall in readers.items():
        # A server each, or the first reader's peak would hide the second's growth.
        with workload.serve() as server:
            rows.append([name, *_stream(server, workload.phrases[0], stall)])
    gauges = [f"{side} RSS, {when}" for side in ("Client", "Server") for when in ("early", "peak")]
    yield Table("Streaming at threshold 0", ["Reader", "Matches", "A second", *gauges], rows)


def _stream(server: Server, phrase: str, stall: float) -> list[str]:
    """Sample memory from the first match ("early") to the last."""
    command = search_command(server, phrase, 0)
    with (
        ThreadPoolExecutor(1) as pool,
        psutil.Popen(command, stdout=subprocess.PIPE, env=environment()) as client,
    ):
        client.stdout.peek(1)
        reading = pool.submit(timed, lambda: _count_lines(client.stdout, stall))
        samples = []
        while not samples or wait([reading], SAMPLE_SECONDS).not_done:
            samples.append((memory([client]), memory(server.processes())))
        seconds, matches = reading.result()
        if status := client.wait():
            raise RuntimeError(f"fuzzy-client exited with status {status}:\n{server.log()}")
    sizes = [size for side in zip(*samples, strict=True) for size in (side[0], max(side))]
    return [f"{matches:,}", f"{matches / (seconds - stall):,.0f}", *map(megabytes, sizes)]


def _count_lines(pipe: IO[bytes], stall: float) -> int:
    time.sleep(stall)
    return sum(chunk.count(b"\n") for chunk in iter(lambda: pipe.read(1 << 16), b""))
