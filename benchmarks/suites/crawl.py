"""A crawl of 500 slow pages, stored and indexed, beside fetching them in turn."""

import random
import time
import urllib.request
from collections.abc import Iterator

from benchmarks.measure import timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client
from tests.harness.local_site import Handler, local_site
from tests.harness.server import Server

PAGES, DELAY_SECONDS, LINKS = 500, 0.05, 10


def run(workload: Workload) -> Iterator[Table]:
    rng = random.Random(workload.seed)
    texts = [" ".join(workload.corpus.passage(500, rng)) for _ in range(PAGES)]

    def answer(handler: Handler) -> None:
        time.sleep(DELAY_SECONDS)
        if not handler.path[1:].isdigit():
            return handler.send(status=404)
        page = int(handler.path[1:])
        targets = [(page * LINKS + step + 1) % PAGES for step in range(LINKS)]
        links = "".join(f'<a href="/{target}">more</a> ' for target in targets)
        return handler.send(f"<p>{texts[page]}</p>{links}")

    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    flags = "--allow-private-crawl", "--data-dir", workload.scratch / "crawl"
    with local_site(answer) as site, Server(*flags) as server, Client(server.address) as client:
        ours, changes = timed(lambda: client.crawl(f"{site}0", limit=PAGES, rate=0))
        assert [change.outcome for change in changes] == ["added"] * PAGES
        in_turn, _ = timed(lambda: [direct.open(f"{site}{page}").read() for page in range(PAGES)])
    rows = [
        ["`crawl`, on a fresh server, until searchable", duration(ours), "1.00x"],
        ["`urllib`, one after another, fetching only", duration(in_turn), ratio(in_turn, ours)],
    ]
    yield Table(f"{PAGES} pages that each take 50 ms", ["Way", "Time", "Time / ours"], rows)
