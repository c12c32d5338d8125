"""`check_answer` on what a retriever gives a model: three quotes, and five chunks."""

import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from rapidfuzz import fuzz

from benchmarks.measure import timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from fuzzy_client import check_answer
from tests.harness.misquotes import misquote
from tests.harness.server import environment

ANSWERS, STARTS = 300, 9
FIRST = """
from fuzzy_client import check_answer
check_answer('"the lamp was not lit at dusk" [1]', {"log": "That day the lamp was lit at dusk."})
"""


def run(workload: Workload) -> Iterator[Table]:
    rng, rows = random.Random(workload.seed), []
    texts = [path.read_text(errors="replace").split() for path in workload.corpus.paths]
    for size in (100, 300, 1_000):
        ours, theirs = [], []
        for _ in range(ANSWERS):
            chunks, quotes = _draw([each for each in texts if len(each) > size], size, rng)
            answer = " ".join(f"It says 「{quote}」 [{at}]." for at, quote in enumerate(quotes, 1))
            ours.append(timed(partial(check_answer, answer, chunks))[0])
            theirs.append(timed(partial(_rapidfuzz, quotes, chunks))[0])
        rows.append(_row(f"Chunks of {size:,} words", "RapidFuzz", ours, theirs))
    starts = [(_start(FIRST), _start("import numba")) for _ in range(STARTS)]
    rows.append(_row("The first, in a new process", "`import numba`", *zip(*starts, strict=True)))
    yield Table(
        "Checking a model's answer", ["Task", "Time", "Beside", "Its time", "Ours / its"], rows
    )


def _draw(
    texts: list[list[str]], size: int, rng: random.Random
) -> tuple[dict[str, str], list[str]]:
    """Of the three quotes, of 8 to 40 words, one is true, one altered and one from elsewhere."""

    def stretch(words: list[str], length: int) -> list[str]:
        start = rng.randrange(len(words) - length)
        return words[start : start + length]

    *chunks, other = (stretch(rng.choice(texts), size) for _ in range(6))
    true, altered, stranger = (stretch(each, rng.randint(8, 40)) for each in (*chunks[:2], other))
    quotes = [" ".join(each) for each in (true, misquote(altered, rng), stranger)]
    return {str(at): " ".join(each) for at, each in enumerate(chunks, 1)}, quotes


def _rapidfuzz(quotes: list[str], chunks: dict[str, str]) -> None:
    for quote in quotes:
        for chunk in chunks.values():
            fuzz.partial_ratio_alignment(quote, chunk)


def _start(program: str) -> float:
    command = [sys.executable, "-c", program]
    return timed(partial(subprocess.run, command, check=True, env=environment()))[0]


def _row(task: str, peer: str, ours: list[float], theirs: list[float]) -> list[str]:
    one, other = statistics.median(ours), statistics.median(theirs)
    return [task, duration(one), peer, duration(other), ratio(one, other)]
