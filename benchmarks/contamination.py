"""How well and how fast `reuse --queries` checks a list of questions against a corpus.

    python -m benchmarks.contamination FOLDER [--megabytes 13] [--rows 10000]

Half of the rows are misquoted from the corpus. The rest come from files that are kept out of it.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, takewhile
from pathlib import Path

from benchmarks.corpus import WORD, files
from fuzzy_client import Client
from tests.harness.misquotes import misquote

PROMPT = (
    "Read the question below with care, think it through one step at a time, and then give your "
    "final answer on a line by itself. Question: {} Remember to explain how you reached it. Answer:"
)
GRAM = 13


def thirteen_grams(texts: list[str], rows: list[str]) -> list[bool]:
    """The usual check: the rows' runs of 13 words are held in a set, and the corpus goes past."""

    def grams(text: str) -> zip:
        words = WORD.findall(text.lower())
        return zip(*(words[at:] for at in range(GRAM)), strict=False)

    wanted = [set(grams(row)) for row in rows]
    every = set().union(*wanted)
    seen = set().union(*(every.intersection(grams(text)) for text in texts))
    return [not seen.isdisjoint(own) for own in wanted]


def reuse(client: Client, rows: list[str]) -> list[bool]:
    return [bool(answer.passages) for answer in client.reuse_many(rows)]


def index_and_reuse(texts: list[str], rows: list[str]) -> list[bool]:
    with Client.from_texts(texts) as client:
        return reuse(client, rows)


def excerpts(texts: list[str], count: int, rng: random.Random) -> list[list[str]]:
    # Books share their front and back matter.
    bodies = [WORD.findall(text[len(text) // 20 : len(text) * 4 // 5].lower()) for text in texts]
    chosen = rng.choices(bodies, list(map(len, bodies)), k=count)
    starts = [rng.randrange(len(words) - 60) for words in chosen]
    return [words[at : at + rng.randint(20, 60)] for words, at in zip(chosen, starts, strict=True)]


def report(name: str, check: Callable[[list[str]], list[bool]], rows: list[str]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    flags, half = check(rows), len(rows) // 2
    print(
        f"  {name:22} found {sum(flags[:half]) / half:6.1%}, flagged {sum(flags[half:]) / half:.2%}"
        f" of the others, {time.perf_counter() - wall:.2f} s"
        f" ({time.process_time() - processor:.2f} s of CPU)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=float, default=13)
    parser.add_argument("--rows", type=int, default=10_000)
    arguments, rng = parser.parse_args(), random.Random(1)
    paths = [path for path in files(arguments.folder) if path.stat().st_size > 100_000]
    outside, rest = paths[:2], paths[2:]
    sizes = accumulate(path.stat().st_size for path in rest)
    inside = rest[: 1 + len(list(takewhile(lambda size: size < arguments.megabytes * 1e6, sizes)))]
    texts, others = (
        [path.read_text(errors="replace") for path in own] for own in (inside, outside)
    )
    copies = [misquote(words, rng) for words in excerpts(texts, arguments.rows // 2, rng)]
    rows = list(map(" ".join, copies + excerpts(others, arguments.rows // 2, rng)))
    with Client.from_texts(texts) as client:
        reuse(client, rows[:1])  # loads the kernels
        for title, own in ("Alone", rows), ("In a prompt", list(map(PROMPT.format, rows))):
            print(f"{title}: {len(own):,} rows against {sum(map(len, texts)) / 1e6:.1f} MB")
            report("13-grams", partial(thirteen_grams, texts), own)
            report("reuse", partial(reuse, client), own)
            report("reuse, with indexing", partial(index_and_reuse, texts), own)


if __name__ == "__main__":
    main()
