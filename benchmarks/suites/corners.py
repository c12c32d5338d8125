"""Searches that are unlike the usual, beside RapidFuzz and the least that any search can cost."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean, median
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks import shapes
from benchmarks.measure import Timings, time_searches, timed
from benchmarks.phrases import EMPTY, draw_phrases
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client, Query
from tests.harness.misquotes import misquote
from tests.harness.server import Server

FEW, MANY, BATCHES, CLIENTS = 9, 1_000, 5, 8
# RapidFuzz takes minutes for a longer phrase on a large corpus.
PEER_PHRASES, PEER_LOOP, PEER_WORDS = 3, 40, 100


class Case(NamedTuple):
    name: str
    phrases: list[str]
    threshold: float = 0.75
    text_only: bool = False  # as `plain` is; for cases with matches by the hundred thousand


def run(workload: Workload) -> Iterator[Table]:
    rng, text = random.Random(workload.seed + 1), "\n".join(workload.corpus.documents)
    cases = _cases(workload, rng)
    batches = [draw_phrases(workload.corpus, MANY, rng) for _ in range(BATCHES)]
    (ours, rates), *others = (
        _time(workload.serve(shape=shape), cases[: -1 if shape else None], batches)
        for shape in (None, shapes.copies, shapes.tiny_records)
    )

    def peer(phrases: Sequence[str], threshold: float, most: int) -> list[float]:
        sample = [each for each in phrases if each.count(" ") < 1.3 * PEER_WORDS]
        align = partial(partial_ratio_alignment, s2=text, score_cutoff=100 * threshold)
        return [timed(partial(align, p))[0] for p in sample[: min(most, workload.peer_sample)]]

    rows = []
    for index, (case, timings) in enumerate(zip(cases, ours, strict=True)):
        middle = median(timings.seconds)
        most = PEER_LOOP if len(case.phrases) == MANY else PEER_PHRASES
        theirs = peer(case.phrases, case.threshold, most * bool(index))
        rows.append(
            [
                case.name,
                duration(middle),
                duration(timings.percentile(99)),
                f"{median(timings.matches):,.0f}",
                ratio(middle, median(ours[0].seconds)),
                # On the phrases that it was given.
                ratio(median(theirs), median(timings.seconds[: len(theirs)])) if theirs else "",
                *(ratio(median(own[index].seconds), middle) for own, _ in others if own[index:]),
            ]
        )
    loop = mean(peer(batches[0], 0.75, PEER_LOOP))
    for name, seconds in rates.items():
        middle = median(seconds)
        figures = duration(middle), duration(max(seconds)), "", "", ratio(loop, middle)
        rows.append([name, *figures, *(ratio(median(own[name]), middle) for _, own in others)])
    word_ids = np.ones(sum(workload.corpus.lengths), np.uint32)
    rows.append(["One read of the word ids, on one core", duration(timed(word_ids.max)[0])])
    header = ["Search", "Median", "p99", "Median matches", "/ empty", "RapidFuzz / ours"]
    header += ["Ten copies / ours", f"{shapes.TINY_WORDS}-word records / ours"]
    yield Table("Corners", header, rows)


def _cases(workload: Workload, rng: random.Random) -> list[Case]:
    corpus, short = workload.corpus, workload.phrases
    common = corpus.commonest(20)

    def passages(length: int) -> list[list[str]]:
        return [corpus.passage(length, rng) for _ in range(FEW)]

    cases = [
        Case("An empty round trip", [EMPTY] * MANY, 1),
        Case("Eight exact words at 1", [" ".join(corpus.passage(8, rng)) for _ in short], 1),
        Case("3 to 12 words at 0.75", draw_phrases(corpus, MANY, rng)),
        *(Case(f"3 to 12 words at {each}", short, each) for each in (1, 0.9, 0.6, 0.5)),
        Case("3 to 12 words at 0.3", short[:FEW], 0.3, text_only=True),
        Case("One word at 0.75", [word for (word,) in passages(1)]),
        Case("Five common words at 0.75", [" ".join(rng.sample(common, 5)) for _ in range(FEW)]),
    ]
    # The last can give gigabytes of matches, so the other shapes leave it out.
    for length, least in ((30, 0.75), (100, 0.75), (1_000, 0.9), (1_000, 0.75)):
        if length <= max(corpus.lengths):
            phrases = [" ".join(misquote(words, rng)) for words in passages(length)]
            cases.append(Case(f"{length:,} words at {least}", phrases, least, length > 100))
    return cases


def _time(
    server: Server, cases: list[Case], batches: list[list[str]]
) -> tuple[list[Timings], dict[str, list[float]]]:
    """Each case's timings, and the seconds a phrase when many are asked at once."""
    with server, Client(server.address) as client, ThreadPoolExecutor(CLIENTS) as pool:

        def count(case: Case, phrase: str) -> int:
            if case.text_only:
                query = Query(phrase, case.threshold, text_only=True)
                return sum(len(each.text) for each in client.search_batches(query))
            return sum(1 for _ in client.search(phrase, case.threshold))

        timings = [time_searches(partial(count, case), case.phrases) for case in cases]
        ways = {
            f"Batches of {MANY:,} at 0.75, a phrase": lambda batch: sum(
                len(each.matches) for each in client.search_many(batch)
            ),
            f"{CLIENTS} clients at 0.75, a phrase": lambda batch: sum(
                pool.map(partial(count, Case("", batch)), batch)
            ),
        }
        return timings, {
            name: [timed(partial(way, batch))[0] / MANY for batch in batches]
            for name, way in ways.items()
        }
