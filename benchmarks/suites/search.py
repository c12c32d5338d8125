"""Query latency through the Python client, gRPC and Ray, with the peers taking turns."""

import random
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.measure import timed
from benchmarks.peers import PEERS, Search
from benchmarks.phrases import draw_phrases
from benchmarks.report import Table, duration, spread
from benchmarks.workload import Workload
from fuzzy_client import Client

THRESHOLDS = (0.75, 0.5)
RUNS, TURN = 5, 20
GREP_PHRASES = 3  # a run; one fuzzy grep of a large corpus takes seconds
OURS = "fuzzygrid"


def run(workload: Workload) -> Iterator[Table]:
    rng, count = random.Random(workload.seed), len(workload.phrases)
    runs = [draw_phrases(workload.corpus, count, rng) for _ in range(RUNS)]
    with ExitStack() as stack:
        client = stack.enter_context(Client(stack.enter_context(workload.serve()).address))
        tools = {OURS: (lambda *query: sum(1 for _ in client.search(*query)), count)}
        for peer in (each for each in PEERS if each.installed):
            most = workload.peer_sample if peer.scans else count
            search = stack.enter_context(peer.start(workload.corpus))
            tools[peer.name] = search, most if peer.has_threshold else GREP_PHRASES
        for search, _ in tools.values():
            search(workload.phrases[0][::-1], THRESHOLDS[0])
        for threshold in THRESHOLDS:
            seconds = [_take_turns(tools, phrases, threshold) for phrases in runs]
            header = ["Tool", "Phrases a run", "Median", "Time / fuzzygrid's"]
            rows = [_row(name, seconds) for name in tools]
            yield Table(f"Search at threshold {threshold}, {RUNS} runs", header, rows)


def _take_turns(
    tools: dict[str, tuple[Search, int]], phrases: list[str], threshold: float
) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in tools}
    for start in range(0, len(phrases), TURN):
        for name, (search, most) in tools.items():
            own = phrases[:most][start : start + TURN]
            seconds[name] += [timed(partial(search, phrase, threshold))[0] for phrase in own]
    return seconds


def _row(name: str, runs: list[dict[str, list[float]]]) -> list[str]:
    # A peer may have had only the first phrases; compare on those alone.
    count = len(runs[0][name])
    medians = [median(each[name]) for each in runs]
    ratios = [own / median(each[OURS][:count]) for own, each in zip(medians, runs, strict=True)]
    return [name, str(count), duration(median(medians)), spread(ratios)]
