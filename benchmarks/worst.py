"""Every command on its worst input within the stated limits: does it end, and in what memory?"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from fuzzy_client import Client, DeadlineError, FuzzyError, InvalidInputError, Query
from fuzzy_core import queries as limits
from tests.harness.server import Server

CAP_BYTES = 2_000_000_000
COMMON = "the of and to a in is that it for as with be by on not or this"
Case = Callable[[Client], Iterable[object]]


def cases(corpus: Path) -> dict[str, Case]:
    """Each gives its answers, which are counted and dropped."""
    rng, common = random.Random(1), COMMON.split()
    files = sorted(corpus.rglob("*.txt"), key=lambda path: (-path.stat().st_size, path))
    text = "".join(path.read_text(errors="replace") for path in files[:20])
    text = text[: limits.MOST_REUSE_CHARACTERS]
    words = [word for word in text[:500_000].split() if word.isalpha()]
    longest = " ".join(words[: limits.MOST_PHRASE_WORDS])
    commonest = " ".join(rng.choices(common, k=limits.MOST_PHRASE_WORDS))
    keywords = [" ".join([*rng.sample(common, 3), rng.choice(words)]) for _ in range(2_048)]
    wide, top, slack = limits.MOST_CONTEXT_WORDS, limits.MOST_TOP, limits.MOST_SLACK
    most, gap = limits.MOST_RANKED, limits.MOST_GAP_WORDS
    letters = " ".join("abcdefghijklmnopqrstuvwxyz")
    unknown = " ".join("".join(rng.choices("qzxjkvw", k=9)) for _ in range(9_999))

    def search(*arguments: object, **options: object) -> Case:
        query = Query(*arguments, **options)  # type: ignore[arg-type]
        return lambda client: client.search_batches(query)

    def search_many(phrase: str, **options: object) -> Case:
        template = Query(**options)  # type: ignore[arg-type]
        return lambda client: chain.from_iterable(
            each.batches for each in client.search_many_batches([phrase] * 256, template)
        )

    def reprints_of(copied: str, copies: int) -> Case:
        def case(client: Client) -> Iterator[object]:
            records = (json.dumps({"id": at, "text": copied}) for at in range(copies))
            client.add_content("copies.jsonl", "\n".join(records))
            try:
                yield from client.reprints(source="copies.jsonl")
            finally:
                client.remove("copies.jsonl")

        return case

    return {
        "search: threshold 0, context 1,000": search("the", 0, context=wide),
        "search: 2,000 words, threshold 0": search(longest, 0),
        "search: 2,000 words, slack 20": search(longest, 0.3, slack=slack),
        "search: top 10,000, context 1,000": search("of the", top=top, context=wide),
        "search: 2,000 words, top 10,000, slack 20": search(commonest, top=top, slack=slack),
        "search: one word of 100,000 letters": search("ab" * 50_000, 0.1),
        "search_many: 256 at threshold 0, context 1,000": search_many(
            "the", threshold=0, context=wide
        ),
        "search_many: 256 with top 10,000": search_many("of the", top=top),
        "rank: 2,048 queries, top 1,000,000": lambda c: c.rank_many(
            keywords, top=most, keep_stop_words=True
        ),
        "rank: the same with snippets": lambda c: c.rank_many(keywords, top=most, snippets=True),
        "rank: every prefix": lambda c: c.rank(letters, prefix=True, top=most),
        "rank: 100,000 characters": lambda c: c.rank(text[:100_000], top=most),
        "rank: 9,999 unknown words": lambda c: [c.rank(unknown, suggest=True)],
        "locate: 5 edits, context 1,000": lambda c: c.locate_batches("the", edits=5, context=wide),
        "locate: --explain": lambda c: [c.explain("the")],
        "verify: 2,000 words": lambda c: c.verify(longest),
        "verify: 2,000 common words": lambda c: c.verify(commonest),
        "verify: the ... of ... qz": lambda c: c.verify("the ... of ... qz", max_gap=gap),
        "verify: 50 ellipses": lambda c: c.verify(" ... ".join(["of the"] * 51), max_gap=gap),
        "cloud: 500 words from 1,000 documents": lambda c: [c.cloud("the", words=500, limit=1_000)],
        "status and documents": lambda c: [c.status(), *c.documents()],
        "reuse: 8,000,000 characters of the corpus": lambda c: c.reuse(text, min_words=8),
        "reuse: 8,000,000 characters of one phrase": lambda c: c.reuse("one of the " * 727_272),
        "reprints: the fewest words": lambda c: c.reprints(min_words=12),
        "reprints: the same as pairs": lambda c: c.reprints(min_words=12, pairs=True),
        "reprints: two of 8,000,000 characters": reprints_of(text, 2),
        "reprints: two of one phrase over and over": reprints_of("one of the " * 727_272, 2),
        "reprints: 10,000 copies of 2,000 words": reprints_of(longest, 10_000),
        "reuse: 7,900,000 characters of a licence": lambda c: repeat_a_licence(c, words[:170]),
        "reuse: 2,048 rows of 3,900 characters": lambda c: c.reuse_many(
            text[at : at + 3_900] for at in range(0, min(2_048 * 3_900, len(text)), 3_900)
        ),
        "add: 8,000,000 characters": lambda c: c.add_content("worst.txt", text),
        "remove: 100,000 names": lambda c: c.remove("worst.txt", *map(str, range(99_999))),
    }


def repeat_a_licence(client: Client, words: list[str]) -> Iterable[object]:
    """A hundred documents hold it, while the call lasts."""
    licence = " ".join(reversed(words)) + "\n"
    records = "\n".join(json.dumps({"text": licence}) for _ in range(100))
    client.add_content("licences.jsonl", records)
    passages = client.reuse(licence * (7_900_000 // len(licence)))
    client.remove("licences.jsonl")
    assert passages and all(each.holders >= 100 for each in passages)
    return passages


def attempt(case: Case, address: str, seconds: float) -> str:
    count, last = 0, time.monotonic()
    try:
        with Client(address, timeout=seconds) as client:
            for _ in case(client):
                count, last = count + 1, time.monotonic()
    except DeadlineError:
        # An answer of terabytes cannot end sooner than its reader takes it.
        return "streaming" if count and time.monotonic() - last < seconds / 2 else "TIMED OUT"
    except InvalidInputError:
        return "refused"
    except FuzzyError as error:
        return f"FAILED: {error}"
    return "ended"


def run(case: Case, server: Server, seconds: float) -> tuple[str, int]:
    """The outcome, and the front end's peak memory. Work that outlasts the call counts too."""
    front, peak = server.processes()[0], 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(attempt, case, server.address, seconds)
        expiry = time.monotonic() + 2 * seconds
        while not running.done() or sum(front.cpu_percent(0.2) for _ in range(2)) > 40:
            wait([running], 0.02)
            if (peak := max(peak, front.memory_info().rss)) > CAP_BYTES:
                front.kill()
                return "OVER THE CAP", peak
            if time.monotonic() > expiry:
                front.kill()
                return "WORKS ON AFTER ITS DEADLINE", peak
    return running.result(), max(peak, front.memory_info().rss)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=float, default=60, help="the timeout of each case")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="part of a name")
    given, sound = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = None
        for name, case in cases(given.corpus).items():
            if any(text in name for text in given.only):
                server = server or stack.enter_context(Server(given.corpus, "--data-dir", folder))
                start = time.monotonic()
                outcome, peak = run(case, server, given.seconds)
                took = time.monotonic() - start
                print(f"{name:48} {took:5.1f} s {peak / 1e6:6,.0f} MB  {outcome}", flush=True)
                if not outcome.islower():  # what it left running must not count against the next
                    stack.close()
                    server, sound = None, False
    return not sound


if __name__ == "__main__":
    sys.exit(main())
