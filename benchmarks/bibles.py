"""How often `find` puts the right verse first, given the same verse in another translation.

Run `python -m benchmarks.bibles SOURCE OTHER... [--half 0|1]`, on JSON Lines under xz with `id` and
`text`. SOURCE becomes one document. `find` was tuned on half 0 of the verses, and
the default is the other half.
"""

import argparse
import json
import lzma
import random
from pathlib import Path

from benchmarks.report import Table, share
from fuzzy_client import Client
from fuzzy_core.analysis.analyzers import ANALYZERS

PIECE_WORDS = 10
words_of = ANALYZERS["standard"].words


def read_verses(path: Path) -> dict[str, str]:
    with lzma.open(path) as lines:
        return {record["id"]: record["text"] for record in map(json.loads, lines)}


def spans_of(verses: dict[str, str]) -> dict[str, range]:
    """Where each verse is, once they are joined by line feeds."""
    spans, start = {}, 0
    for name, text in verses.items():
        spans[name] = range(start, start + len(text))
        start += len(text) + 1
    return spans


def is_first(client: Client, words: list[str], verse: range) -> bool:
    """Whether the first passage and the verse share over half of the shorter."""
    return any(
        2 * (min(each.match.end, verse.stop) - max(each.match.start, verse.start))
        > min(each.match.end - each.match.start, len(verse))
        for each in client.find(" ".join(words))[:1]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("others", nargs="+", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--verses", type=int, default=2_000, help="of each translation")
    arguments = parser.parse_args()
    source, rows, rng = read_verses(arguments.source), [], random.Random(0)
    spans = spans_of(source)
    with Client.from_texts(["\n".join(source.values())]) as client:
        for path in arguments.others:
            half = list(read_verses(path).items())[arguments.half :: 2]
            verses = [(words_of(text), spans[name]) for name, text in half if name in spans]
            wholes = rng.sample([each for each in verses if each[0]], arguments.verses)
            pieces = []
            long_enough = [each for each in verses if len(each[0]) >= PIECE_WORDS]
            for words, span in rng.sample(long_enough, arguments.verses):
                start = rng.randint(0, len(words) - PIECE_WORDS)
                pieces.append((words[start : start + PIECE_WORDS], span))
            right = (sum(is_first(client, *each) for each in cases) for cases in (wholes, pieces))
            rows.append([path.name, *(share(count, arguments.verses) for count in right)])
    print(Table("The right verse is first", ["Translation", "Whole verses", "Ten words"], rows))


if __name__ == "__main__":
    main()
