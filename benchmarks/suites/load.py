"""Many clients for five minutes: are the answers right, and is memory flat?"""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.measure import memory, timed
from benchmarks.report import Table, duration, megabytes
from benchmarks.workload import Workload
from fuzzy_client import Client, FuzzyError

CLIENTS, MINUTES = 64, 5


def run(workload: Workload) -> Iterator[Table]:
    questions = [(phrase, threshold) for phrase in workload.phrases for threshold in (0.5, 0.75)]
    with workload.serve() as server, ThreadPoolExecutor(CLIENTS) as pool:
        with Client(server.address) as alone:
            expected = {each: hash(tuple(alone.search(*each))) for each in questions}
        end = time.monotonic() + 60 * MINUTES

        def keep_asking(seed: int) -> list[tuple[float, bool]]:
            rng, calls = random.Random(seed), []

            def is_right(question: tuple[str, float]) -> bool:
                try:
                    return hash(tuple(client.search(*question))) == expected[question]
                except FuzzyError:
                    return False

            with Client(server.address) as client:
                while time.monotonic() < end:
                    calls.append(timed(lambda: is_right(rng.choice(questions))))
            return calls

        clients = [pool.submit(keep_asking, seed) for seed in range(CLIENTS)]
        sizes = []
        for _ in range(MINUTES):
            time.sleep(59)
            sizes.append(megabytes(memory(server.processes())))
        calls = [call for each in clients for call in each.result()]
    wrong, middle = sum(not right for _, right in calls), median(seconds for seconds, _ in calls)
    row = [f"{len(calls):,}", str(wrong), duration(middle), ", ".join(sizes)]
    header = ["Calls", "Wrong or failed", "Median", "Server RSS, each minute"]
    yield Table(f"{CLIENTS} clients for {MINUTES} minutes", header, [row])
