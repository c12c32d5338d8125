"""`find` beside RapidFuzz's best alignment, neither with a threshold."""

from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks.measure import time_searches
from benchmarks.peers import RAPIDFUZZ
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client

_PEER_PHRASES = 40


def run(workload: Workload) -> Iterator[Table]:
    with workload.serve() as server, Client(server.address) as client:
        ours = time_searches(lambda phrase: len(client.find(phrase)), workload.phrases).seconds
    rows = [["`find`", duration(median(ours)), duration(quantiles(ours, n=10)[-1])]]
    if RAPIDFUZZ.installed:
        with RAPIDFUZZ.start(workload.corpus) as search:
            phrases = workload.phrases[:_PEER_PHRASES]
            theirs = time_searches(lambda phrase: search(phrase, 0), phrases).seconds
        times = ratio(median(theirs), median(ours[: len(theirs)]))
        rows.append([RAPIDFUZZ.name, duration(median(theirs)), "", times])
    yield Table("Finding a phrase", ["Tool", "Median", "p90", "Time / ours"], rows)
