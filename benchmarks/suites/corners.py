"""Searches that are unlike the usual, beside RapidFuzz and the least that any search can cost."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean, median

import numpy as np
from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks.measure import Timings, time_searches, timed
from benchmarks.phrases import draw_phrases, misquote
from benchmarks.report import Table, duration, ratio
from benchmarks.suites.shards import EMPTY
from benchmarks.workload import Workload
from fuzzy_client import Client, Query

PHRASES, BATCH, CLIENTS = 9, 1_000, 8
# RapidFuzz takes minutes for a longer phrase on a large corpus.
PEER_PHRASES, PEER_WORDS = 3, 100


def run(workload: Workload) -> Iterator[Table]:
    rng, corpus, short = random.Random(workload.seed), workload.corpus, workload.phrases
    text = "\n".join(corpus.documents)
    common = [word for word, _ in Counter(text[:3_000_000].split()).most_common(20)]

    def passages(length: int) -> list[str]:
        return [" ".join(misquote(corpus.passage(length, rng), rng)) for _ in range(PHRASES)]

    cases = [(f"3 to 12 words at {each}", short, each) for each in (1, 0.9, 0.75, 0.6, 0.5)]
    cases += [
        ("3 to 12 words at 0.3", short[:PHRASES], 0.3),
        ("One word at 0.75", [corpus.passage(1, rng)[0] for _ in range(PHRASES)], 0.75),
        (
            "Five common words at 0.75",
            [" ".join(rng.sample(common, 5)) for _ in range(PHRASES)],
            0.75,
        ),
    ]
    longest = max(corpus.lengths)
    # Any two runs of 1,000 words in one language share most of their bigrams, hence 0.9.
    for length, least in ((30, 0.75), (100, 0.75), (1_000, 0.9)):
        if length <= longest:
            cases.append((f"{length:,} words at {least}", passages(length), least))
    batch = draw_phrases(corpus, BATCH, rng)

    with workload.serve() as server, Client(server.address) as client:

        def count(threshold: float, phrase: str) -> int:
            # As `plain` does. Where there are a million matches, their places would be most of it.
            if threshold < 0.5 or phrase.count(" ") > 500:
                query = Query(phrase, threshold, text_only=True)
                return sum(len(each.text) for each in client.search_batches(query))
            return sum(1 for _ in client.search(phrase, threshold))

        empty = median(time_searches(partial(count, 1), [EMPTY] * 500).seconds)
        ours = [time_searches(partial(count, least), phrases) for _, phrases, least in cases]
        in_batch, _ = timed(lambda: sum(len(each.matches) for each in client.search_many(batch)))
        with ThreadPoolExecutor(CLIENTS) as pool:
            together, _ = timed(lambda: sum(pool.map(partial(count, 0.75), batch)))

    def peer(phrases: Sequence[str], threshold: float, most: int = PEER_PHRASES) -> list[float]:
        sample = [each for each in phrases if each.count(" ") < 1.3 * PEER_WORDS]
        align = partial(partial_ratio_alignment, s2=text, score_cutoff=100 * threshold)
        return [
            timed(partial(align, each))[0] for each in sample[: min(most, workload.peer_sample)]
        ]

    word_ids = np.ones(sum(corpus.lengths), np.uint32)
    rows = [
        ["An empty round trip", duration(empty), "", "0", "1.00x", ""],
        ["One read of the word ids, on one core", duration(timed(word_ids.max)[0]), *[""] * 4],
    ]
    for (name, phrases, least), timings in zip(cases, ours, strict=True):
        rows.append(_row(name, timings, empty, peer(phrases, least)))
    loop = mean(peer(batch, 0.75, 20))
    for name, seconds in ((f"A batch of {BATCH:,}", in_batch), (f"{CLIENTS} clients", together)):
        each = seconds / BATCH
        rows.append([f"{name} at 0.75, a phrase", duration(each), "", "", "", ratio(loop, each)])
    header = ["Search", "Median", "p99", "Median matches", "/ empty", "RapidFuzz / ours"]
    yield Table("Corners", header, rows)


def _row(name: str, timings: Timings, empty: float, theirs: list[float]) -> list[str]:
    middle = median(timings.seconds)
    return [
        name,
        duration(middle),
        duration(timings.percentile(99)),
        f"{median(timings.matches):,.0f}",
        ratio(middle, empty),
        # On the phrases that it was given.
        ratio(median(theirs), median(timings.seconds[: len(theirs)])) if theirs else "",
    ]
