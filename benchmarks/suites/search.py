"""Query latency through the Python client, gRPC and Ray, beside each peer's."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median

from benchmarks.measure import Timings, time_searches
from benchmarks.peers import PEERS, Peer
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload

THRESHOLDS = (0.75, 0.5)
GREP_PHRASES = 15  # one fuzzy grep of a large corpus takes seconds


def run(workload: Workload) -> Iterator[Table]:
    # Each contender has stopped before the next starts, so none competes for the cores.
    product = _time_product(workload)
    peers = {peer.name: _time_peer(peer, workload) for peer in PEERS if peer.installed}
    header = ["Tool", "Phrases", "Median", "p99", "Median matches", "Time / fuzzygrid's"]
    for threshold, ours in product.items():
        rows = [_row("fuzzygrid", ours, ours)]
        rows += [_row(name, theirs[threshold], ours) for name, theirs in peers.items()]
        yield Table(f"Search at threshold {threshold}", header, rows)


def _time_product(workload: Workload) -> dict[float, Timings]:
    """Start a server and consume every match of each phrase, at each threshold."""
    from fuzzy_client import Client

    with workload.serve() as server, Client(server.address) as client:

        def count(threshold: float, phrase: str) -> int:
            return sum(1 for _ in client.search(phrase, threshold=threshold))

        return {
            value: time_searches(partial(count, value), workload.phrases) for value in THRESHOLDS
        }


def _time_peer(peer: Peer, workload: Workload) -> dict[float, Timings]:
    phrases = workload.phrases[: workload.peer_sample]
    with peer.start(workload.corpus) as search:

        def time_at(threshold: float, sample: Sequence[str]) -> Timings:
            return time_searches(lambda phrase: search(phrase, threshold), sample)

        if peer.has_threshold:
            return {threshold: time_at(threshold, phrases) for threshold in THRESHOLDS}
        return dict.fromkeys(THRESHOLDS, time_at(THRESHOLDS[0], phrases[:GREP_PHRASES]))


def _row(name: str, timings: Timings, product: Timings) -> list[str]:
    seconds = sorted(timings.seconds)
    return [
        name,
        str(len(seconds)),
        duration(median(seconds)),
        duration(timings.percentile(99)),
        f"{median(timings.matches):,.0f}",
        # A peer may have had only the first phrases; compare on those alone.
        ratio(median(seconds), median(product.seconds[: len(seconds)])),
    ]
