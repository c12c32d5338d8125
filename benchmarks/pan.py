"""How well `reuse` finds the plagiarism of PAN 2013's text alignment corpus.

    python -m benchmarks.pan FOLDER [--tuning] [--every N] [--among DIR]

FOLDER has `documents.jsonl.xz` and `pairs.jsonl.xz`. Suspicious documents with an even number are
for tuning, and the others are reported. With `--among`, each is also compared with a whole
unrelated corpus, where everything that is found counts as wrong.
"""

import argparse
import json
import lzma
from collections import defaultdict
from math import log2
from pathlib import Path
from statistics import mean

from fuzzy_client import Client, SharedPassage

# A half-open span of the text, and then one of its source.
Spans = tuple[int, int, int, int]


def touching(one: Spans, others: list[Spans]) -> list[Spans]:
    return [
        each
        for each in others
        if all(one[at] < each[at + 1] and each[at] < one[at + 1] for at in (0, 2))
    ]


def share_within(one: Spans, others: list[Spans]) -> float:
    inside = 0
    for at in (0, 2):
        reach = one[at]
        for start, end in sorted(each[at : at + 2] for each in touching(one, others)):
            inside += max(min(end, one[at + 1]) - max(start, reach), 0)
            reach = max(reach, end)
    return inside / (one[1] - one[0] + one[3] - one[2])


def describe(pairs: list[tuple[list[Spans], list[Spans]]]) -> str:
    """The measures of Potthast and others (2010), from each pair's true and reported passages."""
    recall = mean([share_within(case, found) for cases, found in pairs for case in cases] or [0])
    precision = mean([share_within(each, cases) for cases, found in pairs for each in found] or [0])
    pieces = [len(touching(case, found)) for cases, found in pairs for case in cases]
    granularity = mean([count for count in pieces if count] or [1])
    plagdet = 2 * recall * precision / (recall + precision or 1) / log2(1 + granularity)
    return (
        f"plagdet {plagdet:.3f}, recall {recall:.3f}, precision {precision:.3f}, "
        f"granularity {granularity:.3f} ({len(pairs):,} pairs)"
    )


def spans_of(passages: list[SharedPassage]) -> list[Spans]:
    return [(each.start, each.end, each.match.start, each.match.end) for each in passages]


def read(path: Path) -> list[dict]:
    with lzma.open(path, "rt") as lines:
        return list(map(json.loads, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the half that is for tuning")
    parser.add_argument("--every", type=int, default=1, help="take one text in this many")
    parser.add_argument("--among", type=Path, metavar="DIR", help="a folder of unrelated text")
    arguments = parser.parse_args()
    texts = {each["id"]: each["text"] for each in read(arguments.folder / "documents.jsonl.xz")}
    pairs = defaultdict(list)
    for pair in read(arguments.folder / "pairs.jsonl.xz"):
        if int(pair["text"][-1]) % 2 != arguments.tuning:
            pairs[pair["text"]].append(pair)
    sources = {name: text for name, text in texts.items() if name.startswith("source")}
    kinds, names = defaultdict(list), sorted(pairs)[:: arguments.every]
    with Client.from_texts(sources) as client:
        for name in names:
            for pair in pairs[name]:
                spans = spans_of(client.reuse(texts[name], source=pair["source"]))
                for kind in (pair["kind"], "all"):
                    kinds[kind].append((list(map(tuple, pair["cases"])), spans))
    for kind, own in sorted(kinds.items()):
        print(f"{kind:24} {describe(own)}")
    if arguments.among:
        with Client.local(arguments.among) as client:
            wrong = [each for name in names for each in spans_of(client.reuse(texts[name]))]
        real = [bool(touching(each, cases)) for cases, found in kinds["all"] for each in found]
        print(
            f"With {len(wrong):,} passages from {arguments.among}, {sum(real):,} of"
            f" {len(real) + len(wrong):,} reports touch a true case"
            f" ({sum(real) / (len(real) + len(wrong)):.1%})"
        )


if __name__ == "__main__":
    main()
