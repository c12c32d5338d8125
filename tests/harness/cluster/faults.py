"""Breaks a cluster while queries run, and checks their answers."""

import itertools
import random
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuzzy_client import Client
from fuzzy_protos.errors import FuzzyError
from tests.harness.cluster.operator import Cluster

COMMON = "the quick red fox"
FAULTS = ("actor killed", "actor stopped", "node killed", "node cut off")


@dataclass
class Question:
    phrase: str
    threshold: float
    answer: list[Any]


def write_corpus(folder: Path) -> dict[str, Question]:
    """A short question and one of several pages a shard, answered by a search with no cluster."""
    rng = random.Random(7)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(3000)]
    rare = "a zilver lantern hung by the quay"
    reprinted = " ".join(words[:40])
    for number in range(20):
        lines = [f"{' '.join(rng.choices(words, k=5))} {COMMON}" for _ in range(4000)]
        lines.insert(rng.randrange(len(lines)), rare)
        lines.append(reprinted)
        (folder / f"{number:02}.txt").write_text("\n".join(lines))
    asked = {"short": (rare, 0.7), "long": (COMMON, 0.99)}
    with tempfile.TemporaryDirectory() as data, Client.local(folder, data_dir=data) as local:
        return {name: Question(*ask, list(local.search(*ask))) for name, ask in asked.items()}


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)  # for each whole answer that was right
    problems: list[str] = field(default_factory=list)


@contextmanager
def steady_queries(cluster: Cluster, questions: dict[str, Question]) -> Iterator[dict[str, Tally]]:
    """Asks each question over and over, on a thread of its own, with no retries."""
    stop = threading.Event()

    def ask(question: Question, tally: Tally) -> None:
        with cluster.client() as client:
            while not stop.wait(0.01):
                start = time.monotonic()
                try:
                    found = list(client.search(question.phrase, question.threshold))
                except Exception as error:
                    tally.problems.append(repr(error))
                    continue
                seconds = time.monotonic() - start
                if found == question.answer:
                    tally.seconds.append(seconds)
                else:
                    tally.problems.append(f"wrong: {len(found)} of {len(question.answer)} matches")

    tallies = {name: Tally() for name in questions}
    threads = [threading.Thread(target=ask, args=(questions[n], tallies[n])) for n in questions]
    for thread in threads:
        thread.start()
    try:
        yield tallies
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def inflict(cluster: Cluster, count: int) -> Iterator[tuple[str, float]]:
    """Faults in rotation. Yields each one's name and the seconds until replication was full."""
    rng = random.Random(7)
    for fault in itertools.islice(itertools.cycle(FAULTS), count):
        time.sleep(1)
        victim = rng.choice(cluster.await_replication())
        pod, start = cluster.worker_of(victim), time.monotonic()
        match fault:
            case "actor killed":
                pod.find(victim.pid).kill()
            case "actor stopped":
                pod.find(victim.pid).send_signal(signal.SIGSTOP)
            case "node killed":
                pod.kill()
            case "node cut off":
                cluster.connect(pod, False)
        cluster.await_replication(without=victim)
        seconds = time.monotonic() - start
        if fault == "node cut off" and pod in cluster.workers:
            cluster.connect(pod, True)
        yield fault, seconds


def restart_server(cluster: Cluster) -> None:
    cluster.stop_server()
    cluster.start_server()


def restart_head(cluster: Cluster) -> None:
    """The old pods are left to notice by themselves, and replaced as they end."""
    cluster.remove(cluster.head)
    cluster.start_head()

    def server_ended() -> bool:
        cluster.replace_dead_workers()
        return not cluster.server.running()

    cluster.wait(server_ended, "the server to notice that the head is gone")
    restart_server(cluster)


def outage(cluster: Cluster, question: Question, restart: Callable[[Cluster], None]) -> float:
    """The longest time between two right answers, across a restart."""
    cluster.await_replication()
    answered, stop = [time.monotonic()], threading.Event()

    def ask() -> None:
        while not stop.wait(0.05):
            with suppress(FuzzyError), cluster.client(timeout=1) as client:
                if list(client.search(question.phrase, question.threshold)) == question.answer:
                    answered.append(time.monotonic())

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        restart(cluster)
        restarted = time.monotonic()
        cluster.wait(lambda: answered[-1] > restarted, "an answer", cluster.server)
    finally:
        stop.set()
        thread.join()
    return max(after - before for before, after in itertools.pairwise(answered))
