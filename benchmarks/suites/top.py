"""The ten best passages and a word cloud, beside a search at 0.5."""

from collections.abc import Iterator
from statistics import median

from benchmarks.measure import time_searches
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client


def run(workload: Workload) -> Iterator[Table]:
    # A cloud's term is the longest word of a phrase.
    with workload.serve() as server, Client(server.address) as client:
        ways = {
            "Threshold 0.5": lambda phrase: len(list(client.search(phrase, 0.5))),
            "`--top 10`": lambda phrase: len(list(client.search(phrase, top=10))),
            "`cloud`": lambda phrase: len(client.cloud(max(phrase.split(), key=len)).words),
        }
        client.cloud("model")  # loads it
        seconds = [median(time_searches(way, workload.phrases).seconds) for way in ways.values()]
    rows = [
        [name, duration(s), ratio(s, seconds[0])] for name, s in zip(ways, seconds, strict=True)
    ]
    yield Table("Best matches and clouds", ["Command", "Median", "Time / threshold 0.5's"], rows)
