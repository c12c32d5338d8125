"""Mixed calls, updates and abandoned calls for many minutes: does the server grow?"""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count, cycle, repeat
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.measure import timed
from fuzzy_client import Client, DeadlineError, OverloadedError
from tests.harness.server import Server

FILES, WORDS_A_FILE, PHRASES, ADDED_NAMES = 50, 30_000, 40, 20
SAMPLE_SECONDS = 5
CROWD, CROWD_SECONDS, CROWD_TIMEOUT = 64, 8, 0.3
MADE = "made-*"


class Use(NamedTuple):
    megabytes: float
    threads: float
    files: float

    def __str__(self) -> str:
        return f"{self.megabytes:5.0f} MB {self.threads:4.0f} threads {self.files:4.0f} files"


# Flat means that the last third's median is at most this much above the middle third's.
GROWTH_SHARE, GROWTH = 0.03, Use(5, 4, 4)


def use_of(processes: list[psutil.Process]) -> Use:
    rows = [Use(0, 0, 0)]
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            rows.append(Use(each.memory_info().rss / 1e6, each.num_threads(), each.num_fds()))
    return Use(*map(sum, zip(*rows, strict=True)))


class Workload:
    """Each step raises if its answer is wrong."""

    def __init__(self, folder: Path) -> None:
        rng = random.Random(1)
        words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(20_000)]
        self.texts = [rng.choices(words, k=WORDS_A_FILE) for _ in range(FILES)]
        self.folder = folder / "corpus"
        self.folder.mkdir()
        for number, text in enumerate(self.texts):
            (self.folder / f"made-{number}.txt").write_text(" ".join([*text, f"mark{number}x"]))
        self.heavy = " ".join(rng.choices(words, k=300))
        with Client.local(self.folder, data_dir=folder / "local") as local:
            phrases = [self._passage(5)[1] for _ in range(PHRASES)]
            self.expected = {each: list(local.search(each, 0.6)) for each in phrases}
        self._changes = count()

    def _passage(self, words: int) -> tuple[str, str]:
        number, start = random.randrange(FILES), random.randrange(WORDS_A_FILE - words)
        return f"made-{number}.txt", " ".join(self.texts[number][start : start + words])

    def search(self, client: Client) -> None:
        phrase = random.choice(list(self.expected))
        assert list(client.search(phrase, 0.6, source=MADE)) == self.expected[phrase]

    def search_many(self, client: Client) -> None:
        phrases = random.sample(list(self.expected), 5)
        answers = client.search_many(phrases, 0.6, source=MADE)
        assert [list(each.matches) for each in answers] == [self.expected[p] for p in phrases]

    def verify(self, client: Client) -> None:
        quotes = [self._passage(15) for _ in range(3)]
        answers = client.verify([text for _, text in quotes])
        found = [(each.verdict, each.match and each.match.source) for each in answers]
        assert found == [("verbatim", source) for source, _ in quotes]

    def reuse(self, client: Client) -> None:
        source, text = self._passage(60)
        assert [each.match.source for each in client.reuse(text)] == [source]

    def rank_and_locate(self, client: Client) -> None:
        number = random.randrange(FILES)
        for found in (client.rank(f"mark{number}x"), client.locate(f"mark{number}x")):
            assert [each.source for each in found] == [f"made-{number}.txt"]

    def status(self, client: Client) -> None:
        assert client.status(source=MADE).documents == FILES

    def update(self, client: Client) -> None:
        number = next(self._changes)
        name, word = f"added-{number % ADDED_NAMES}.txt", f"change{number}x"
        client.add_content(name, f"{word} " + "and some more text " * 500)
        assert [each.source for each in client.locate(word)] == [name]
        if number % 3 == 0:
            client.remove(name)
            assert not list(client.locate(word))

    def leave_search(self, client: Client) -> None:
        with closing(client.search("the rain", 0)) as matches:
            next(matches)

    def leave_verify(self, client: Client) -> None:
        with closing(client.verify(repeat(self._passage(15)[1]))) as answers:
            assert next(answers).verdict == "verbatim"

    def time_out(self, address: str) -> None:
        """On a connection of its own, which it then drops."""
        with (
            Client(address, timeout=CROWD_TIMEOUT) as client,
            suppress(DeadlineError, OverloadedError),
        ):
            list(client.search(self.heavy, top=10_000, slack=20))


def crowd(work: Workload, address: str, client: Client, actors: list[psutil.Process]) -> None:
    """Many clients time out over and over. Reports what that leaves behind."""

    def search_seconds() -> float:
        return timed(lambda: work.search(client))[0]

    def pester() -> None:
        while time.monotonic() < end:
            work.time_out(address)

    usual = median(search_seconds() for _ in range(21))
    before = peak = max(each.num_threads() for each in actors)
    end = time.monotonic() + CROWD_SECONDS
    with ThreadPoolExecutor(CROWD) as pool:
        callers = [pool.submit(pester) for _ in range(CROWD)]
        while not all(each.done() for each in callers):
            peak = max(peak, *(each.num_threads() for each in actors))
            time.sleep(0.1)
    for each in callers:
        each.result()
    left = time.monotonic()
    while search_seconds() > 3 * usual:
        pass
    print(
        f"{CROWD} clients timed out for {CROWD_SECONDS} s. An actor had {before} threads before, "
        f"{peak} at most and {max(each.num_threads() for each in actors)} after. A search took "
        f"under three times its usual {usual * 1e3:.0f} ms again {time.monotonic() - left:.2f} s "
        "after they left.",
        flush=True,
    )


def grown(samples: list[Use]) -> list[str]:
    third = len(samples) // 3
    middle, last = (
        Use(*map(median, zip(*part, strict=True)))
        for part in (samples[third:-third], samples[-third:])
    )
    return [
        f"{name} {old:.0f} to {new:.0f}"
        for name, old, new, allowed in zip(Use._fields, middle, last, GROWTH, strict=True)
        if new > old * (1 + GROWTH_SHARE) + allowed
    ]


def soak(work: Workload, server: Server, client: Client, minutes: int) -> bool:
    actors = [psutil.Process(shard.replicas[0].pid) for shard in client.status().shards]
    groups = {"front end": server.processes()[:1], "actors": actors}
    crowd(work, server.address, client, actors)
    outcomes: list[str] = []
    stop = threading.Event()

    def keep_calling(pause: float, *steps: Callable[[Client], None]) -> None:
        for step in cycle(steps):
            try:
                step(client)
                outcomes.append("right")
            except Exception as error:
                outcomes.append(f"{step.__name__}: {error!r}")
            if stop.wait(pause):
                return

    samples: dict[str, list[Use]] = {name: [] for name in groups}
    with ThreadPoolExecutor(4) as pool:
        pool.submit(keep_calling, 0.1, work.search, work.rank_and_locate, work.status)
        pool.submit(keep_calling, 0.3, work.verify, work.search_many, work.reuse)
        pool.submit(keep_calling, 2, work.update)
        leaving = work.leave_search, work.leave_verify, lambda _: work.time_out(server.address)
        pool.submit(keep_calling, 1, *leaving)
        try:
            for minute in range(1, minutes + 1):
                for _ in range(60 // SAMPLE_SECONDS):
                    time.sleep(SAMPLE_SECONDS)
                    for name, processes in groups.items():
                        samples[name].append(use_of(processes))
                uses = "   ".join(f"{name} {own[-1]}" for name, own in samples.items())
                print(f"{minute:3} min {len(outcomes):7,} steps   {uses}", flush=True)
        finally:
            stop.set()
    faults = Counter(each for each in outcomes if each != "right")
    faults.update("an actor died" for each in actors if not each.is_running())
    faults.update("a traceback in the log" for _ in range(server.log().count("Traceback")))
    print(f"{outcomes.count('right'):,} of {len(outcomes):,} steps were right")
    for fault, times in faults.most_common():
        print(f"  {times} times: {fault}")
    growth = {name: grown(own) for name, own in samples.items()}
    for name, found in growth.items():
        print(f"{name}: {'grew: ' + ', '.join(found) if found else 'flat'}")
    return not (faults or any(growth.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=int, nargs="?", default=30)
    minutes = max(parser.parse_args().minutes, 1)
    with tempfile.TemporaryDirectory() as folder:
        work = Workload(Path(folder))
        with (
            Server(work.folder, "--shards", "2", "--data-dir", Path(folder, "data")) as server,
            Client(server.address, timeout=120) as client,
        ):
            return not soak(work, server, client, minutes)


if __name__ == "__main__":
    sys.exit(main())
