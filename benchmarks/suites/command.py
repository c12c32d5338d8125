"""The whole command, beside the least that any Python gRPC client must spend."""

import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import FOUND_OR_NOT, output, timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload, search_command


def run(workload: Workload) -> Iterator[Table]:
    import_grpc = partial(output, [sys.executable, "-c", "import grpc"])
    with workload.serve() as server:

        def time_both(phrase: str) -> tuple[float, float]:
            # Interleaved, so that a drift in the machine's speed touches both alike.
            search = partial(output, search_command(server, phrase, 0.75), ok=FOUND_OR_NOT)
            return timed(search)[0], timed(import_grpc)[0]

        time_both(workload.phrases[0])  # writes the bytecode caches
        ours, floor = map(median, zip(*map(time_both, workload.phrases), strict=True))
    commands = {"`fuzzy-client search PHRASE 0.75`": ours, '`python -c "import grpc"`': floor}
    rows = [[name, duration(seconds), ratio(seconds, floor)] for name, seconds in commands.items()]
    yield Table("Whole command", ["Command", "Median", "Time / the import's"], rows)
