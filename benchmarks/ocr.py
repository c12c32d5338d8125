"""How often `find` puts the right place in real OCR first, beside RapidFuzz.

Run `python -m benchmarks.ocr FILE... [--half 0|1]`, on JSON Lines under xz with `id`, `ocr` and
`truth`. Each file is a corpus, and phrases are eight words of its transcriptions. The costs of
`find` were chosen on half 0 of the documents; the default is the other.
"""

import argparse
import json
import lzma
import random
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks.report import Table, share
from fuzzy_client import Client
from fuzzy_core.analysis.analyzers import ANALYZERS

WORDS = 8
REPEATED_WORDS = 5  # a phrase with so many that recur, as a masthead's do, has no one right place
BANDS = {"Under 5%": 0.05, "5 to 10%": 0.1, "10 to 20%": 0.2, "20 to 40%": 0.4}
ANALYZER = ANALYZERS["standard"]


class Case(NamedTuple):
    band: str
    phrase: str
    document: int
    start: int  # in the document's cleaned OCR
    end: int


def cases(number: int, ocr: str, truth: str) -> Iterator[Case]:
    """Each eight words of the truth, at the place where the two whole texts align."""
    place = [0] * (len(truth) + 1)
    for block in Levenshtein.opcodes(truth, ocr):
        for at in range(block.src_start, block.src_end + 1):
            place[at] = min(block.dest_start + at - block.src_start, block.dest_end)
    for found in re.finditer(rf"(?:\S+ ){{{WORDS - 1}}}\S+", truth):
        start, end = place[found.start()], place[found.end()]
        errors = Levenshtein.distance(found[0], ocr[start:end]) / len(found[0])
        if band := next((name for name, most in BANDS.items() if errors < most), None):
            yield Case(band, found[0], number, start, end)


def judge(path: Path, half: int, count: int) -> Iterator[tuple[str, bool, bool, bool]]:
    """For each phrase: its band, whether we and RapidFuzz were right, and if ours stood out."""
    with lzma.open(path) as lines:
        records = list(map(json.loads, lines))
    cleaned = [" ".join(ANALYZER.words(each["ocr"])) for each in records]
    whole, starts = "\n".join(cleaned), [0, *accumulate(len(each) + 1 for each in cleaned)]
    by_band = defaultdict(list)
    truths = [" ".join(ANALYZER.words(each["truth"])) for each in records]
    uses = Counter(run for truth in truths for run in _runs(truth))
    for number in range(half, len(records), 2):
        for case in cases(number, cleaned[number], truths[number]):
            if all(uses[run] == 1 for run in _runs(case.phrase)):
                by_band[case.band].append(case)
    with Client.from_texts([each["ocr"] for each in records]) as client:
        for band, own in by_band.items():
            for case in random.Random(band).sample(own, min(count, len(own))):
                first, *_ = client.find(case.phrase)
                number, match = int(first.match.source), first.match
                start = len(" ".join(cleaned[number].split(" ", match.word)[: match.word]))
                ours = _overlaps(case, number, start, start + len(match.text))
                best = partial_ratio_alignment(case.phrase, whole)
                assert best
                number = bisect_right(starts, (best.dest_start + best.dest_end) // 2) - 1
                span = best.dest_start - starts[number], best.dest_end - starts[number]
                yield band, ours, _overlaps(case, number, *span), first.stands_out


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = text.split()
    return zip(*(words[at:] for at in range(REPEATED_WORDS)), strict=False)


def _overlaps(case: Case, document: int, start: int, end: int) -> bool:
    shared = min(end, case.end) - max(start, case.start)
    return document == case.document and 2 * shared > case.end - case.start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--phrases", type=int, default=150, help="of each file, in each band")
    arguments = parser.parse_args()
    tallies = {band: Counter[int]() for band in BANDS}
    for path in arguments.files:
        for band, *outcomes in judge(path, arguments.half, arguments.phrases):
            tallies[band].update(column for column, true in enumerate([True, *outcomes]) if true)
    rows = [
        [band, str(own[0]), *(share(own[column], own[0]) for column in (1, 2, 3))]
        for band, own in tallies.items()
    ]
    heads = ["Character errors", "Phrases", "`find`", "RapidFuzz", "Ours stands out"]
    print(Table("The first result is the right place", heads, rows))


if __name__ == "__main__":
    main()
