"""The ten best passages, beside a search at 0.5."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import time_searches
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client

SEARCHES = {"Threshold 0.5": {"threshold": 0.5}, "`--top 10`": {"top": 10}}


def run(workload: Workload) -> Iterator[Table]:
    with workload.serve() as server, Client(server.address) as client:

        def count(options: dict, phrase: str) -> int:
            return sum(1 for _ in client.search(phrase, **options))

        seconds = [
            median(time_searches(partial(count, options), workload.phrases).seconds)
            for options in SEARCHES.values()
        ]
    rows = [
        [name, duration(each), ratio(each, seconds[0])]
        for name, each in zip(SEARCHES, seconds, strict=True)
    ]
    yield Table("Best matches", ["Search", "Median", "Time / threshold 0.5's"], rows)
