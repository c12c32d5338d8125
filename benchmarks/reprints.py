"""Plants transcribed excerpts of real OCR in books, and measures `reprints` on the two together.

    python -m benchmarks.reprints OCR.jsonl.xz... --books FOLDER...

Each record has an `ocr` and a `truth`. A report counts as real if its two passages have half of
their characters in common by edit distance; unrelated prose has about a quarter.
"""

import argparse
import json
import lzma
import random
import string
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from benchmarks.corpus import WORD, files
from fuzzy_client import Client, Pair

_EXCERPT_WORDS, _CHAPTER_CHARACTERS = 60, 20_000


class Planted(NamedTuple):
    source: str
    start: int
    end: int


def chapters(folders: list[Path], size: int) -> list[str]:
    """The first `size` characters of the folders' files, cut into documents."""
    text = ""
    for path in (path for folder in folders for path in files(folder)):
        if len(text) < size:
            text += path.read_text("utf-8", "replace")
    return [text[at : at + _CHAPTER_CHARACTERS] for at in range(0, size, _CHAPTER_CHARACTERS)]


def plant(
    records: list[dict[str, str]], books: list[str], rng: random.Random
) -> tuple[dict[str, str], dict[str, Planted]]:
    """The corpus, and the excerpt that each book was given."""
    texts = {f"ocr-{at}": record["ocr"] for at, record in enumerate(records)}
    usable = [at for at, each in enumerate(records) if len(each["truth"].split()) > _EXCERPT_WORDS]
    planted = {}
    for number, book in enumerate(books):
        chosen = rng.choice(usable)
        words = records[chosen]["truth"].split()
        first = rng.randrange(len(words) - _EXCERPT_WORDS)
        excerpt = " ".join(words[first : first + _EXCERPT_WORDS])
        at = book.find(" ", rng.randrange(len(book) + 1)) + 1
        texts[f"book-{number}"] = f"{book[:at]}{excerpt} {book[at:]}"
        planted[f"book-{number}"] = Planted(f"ocr-{chosen}", at, at + len(excerpt))
    return texts, planted


def enciphered(texts: dict[str, str], times: int, rng: random.Random) -> dict[str, str]:
    """More text with the same statistics. Plain copies would all be reprints of each other."""
    more = {}
    for copy in range(times):
        letters, digits = (
            "".join(rng.sample(s, len(s))) for s in (string.ascii_lowercase, string.digits)
        )
        table = bytes.maketrans(
            (string.ascii_letters + string.digits).encode(),
            (letters + letters.upper() + digits).encode(),
        )
        more |= {f"{copy}-{k}": v.encode().translate(table).decode() for k, v in texts.items()}
    return more


def write(texts: dict[str, str], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"id": k, "text": v}) + "\n" for k, v in texts.items())


def timed(texts: dict[str, str], runs: int) -> tuple[list[Pair], float]:
    with tempfile.TemporaryDirectory() as folder:
        write(texts, path := Path(folder, "corpus.jsonl"))
        began = time.perf_counter()
        with Client.local(path, data_dir=Path(folder, "index")) as client:
            indexing, times = time.perf_counter() - began, []
            for _ in range(runs):
                began, used = time.perf_counter(), time.process_time()
                pairs = [each for each in client.reprints(pairs=True) if isinstance(each, Pair)]
                times.append((time.perf_counter() - began, time.process_time() - used))
    seconds, used = min(times)
    print(
        f"{sum(map(len, texts.values())) / 1e6:.0f} million characters: {len(pairs):,} pairs in "
        f"{seconds:.2f} s ({used:.2f} s of processor), after {indexing:.2f} s of indexing"
    )
    return pairs, seconds


def judge(pairs: list[Pair], planted: dict[str, Planted]) -> None:
    covered, crossing, expected, real = defaultdict[str, float](float), 0, 0, 0
    for pair in pairs:
        one, other = (" ".join(WORD.findall(each.excerpt.lower())) for each in pair)
        real += Levenshtein.normalized_similarity(one, other, score_cutoff=0.5) > 0
        book, source = (each.source.partition("#")[2] for each in pair)
        if book in planted and source not in planted:
            origin, start, end = planted[book]
            overlap = min(end, pair.first.end) - max(start, pair.first.start)
            crossing, expected = crossing + 1, expected + (overlap > 0)
            if overlap > 0 and source == origin:
                covered[book] = max(covered[book], overlap / (end - start))
    halves = sum(share >= 0.5 for share in covered.values())
    print(
        f"Paired with source: {len(covered)} of {len(planted)}, {len(covered) / len(planted):.1%}"
    )
    print(f"  over half of the excerpt or more: {halves / len(planted):.1%}")
    print(f"Real: {real:,} of {len(pairs):,}, {real / max(len(pairs), 1):.1%}")
    print(f"  of those between a book and the OCR, at an excerpt: {expected} of {crossing}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("ocr", type=Path, nargs="+")
    add("--books", type=Path, nargs="+", required=True, help="read in turn, up to --megabytes")
    add("--megabytes", type=int, default=12)
    add("--seed", type=int, default=2)
    add("--times", type=int, default=10, help="also time this many times the text; 0 does not")
    add("--save", type=Path, help="write the corpus here as JSON Lines, for another program")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    records = [
        json.loads(line)
        for path in arguments.ocr
        for line in lzma.decompress(path.read_bytes()).splitlines()
    ]
    texts, planted = plant(records, chapters(arguments.books, arguments.megabytes * 10**6), rng)
    if arguments.save:
        write(texts, arguments.save)
    pairs, seconds = timed(texts, 3)
    judge(pairs, planted)
    if arguments.times:
        _, longer = timed(enciphered(texts, arguments.times, rng), 1)
        print(f"{arguments.times} times the text takes {longer / seconds:.1f} times as long")


if __name__ == "__main__":
    main()
