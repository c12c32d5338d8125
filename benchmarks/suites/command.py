"""Whole commands, beside the least that any Python gRPC client must spend."""

import sys
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import FOUND_OR_NOT, output, timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload, search_command
from tests.harness.server import executable

ROUNDS = 3


def run(workload: Workload) -> Iterator[Table]:
    import_grpc = partial(output, [sys.executable, "-c", "import grpc"])
    with workload.serve() as server:

        def time_both(phrase: str) -> tuple[float, float]:
            # Interleaved, so that a drift in the machine's speed touches both alike.
            search = partial(output, search_command(server, phrase, 0.75), ok=FOUND_OR_NOT)
            return timed(search)[0], timed(import_grpc)[0]

        time_both(workload.phrases[0])  # writes the bytecode caches
        ours, floor = map(median, zip(*map(time_both, workload.phrases), strict=True))
        queries = workload.scratch / "queries.txt"
        queries.write_text("\n".join(workload.phrases), encoding="utf-8")
        word, served = max(workload.phrases[0].split(), key=len), ("--server", server.address)
        others = {
            f"`search --queries`, {len(workload.phrases)} phrases": [
                "search",
                "--queries",
                queries,
                *served,
            ],
            "`locate --explain`": ["locate", word, "--explain", *served],
            "`cache`": ["cache", "--data-dir", workload.scratch / "data"],
        }
        commands = {'`python -c "import grpc"`': floor, "`search PHRASE 0.75`": ours}
        for name, words in others.items():
            call = partial(output, [executable("fuzzy-client"), *map(str, words)], ok=FOUND_OR_NOT)
            commands[name] = median(timed(call)[0] for _ in range(ROUNDS))
    rows = [[name, duration(seconds), ratio(seconds, floor)] for name, seconds in commands.items()]
    yield Table("Whole command", ["Command", "Median", "Time / the import's"], rows)
