"""How well and how fast `verify` tells true quotes, misquotes and strangers apart."""

import random
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz

from benchmarks.corpus import WORD, Corpus
from benchmarks.measure import timed
from benchmarks.outsider import Outsider, choose_outsider
from benchmarks.report import Table, duration, ratio, share
from benchmarks.workload import Workload
from fuzzy_client import Client
from tests.harness.misquotes import misquote

EACH_KIND = 1_000
PEER_SECONDS = 25  # one long quote can take RapidFuzz that long
PEER_CUTOFF = 75


class Case(NamedTuple):
    kind: str  # "misquote", "true" or "stranger"
    text: str
    original: str = ""  # the cleaned words that a misquote was made from


class Outcome(NamedTuple):
    found: str  # the cleaned words of the source passage, if any
    verbatim: bool


def run(workload: Workload) -> Iterator[Table]:
    rng, outsider = random.Random(workload.seed), choose_outsider(workload)
    corpus = workload.corpus
    text = "\n".join(each for at, each in enumerate(corpus.documents) if at != outsider.document)
    rows = []
    for shortest, longest in ((8, 200), (3, 7)):
        lengths = [rng.randint(shortest, longest) for _ in range(EACH_KIND)]
        cases = [case for length in lengths for case in draw_cases(corpus, outsider, length, rng)]
        with outsider.serve_the_rest(workload) as server, Client(server.address) as client:
            _verify(client, [Case("true", "words to load the aligner with")])
            ours = timed(partial(_verify, client, cases))
        theirs = timed(partial(_sample_rapidfuzz, text, cases))
        for tool, (seconds, outcomes) in (("`verify`", ours), ("RapidFuzz", theirs)):
            each = seconds / len(outcomes)
            speed = duration(each), ratio(each, ours[0] / len(cases))
            rows.append([f"{shortest} to {longest}", tool, *_accuracy(cases, outcomes), *speed])
    header = ["Words", "Tool", "Misquotes traced", "Misquotes called verbatim"]
    header += ["True quotes called verbatim", "Strangers found", "A quote", "Time / `verify`'s"]
    yield Table("Quote checking", header, rows)


def draw_cases(corpus: Corpus, outsider: Outsider, length: int, rng: random.Random) -> list[Case]:
    document, start = corpus.place(length, rng, but=outsider.document)
    words = corpus.words(document, start, length)
    # Dropping the first or last word leaves a true quote, which is no test.
    while f" {(altered := ' '.join(misquote(words, rng)))} " in f" {corpus.documents[document]} ":
        pass
    # A true quote is cut from the original at spaces, with its case and punctuation.
    original = corpus.paths[document].read_text(errors="replace").split()
    first = rng.randrange(max(len(original) - length, 1))
    while not WORD.search(true := " ".join(original[first : first + length])):
        first = rng.randrange(len(original))
    stranger = " ".join(outsider.passage(length, rng))
    return [
        Case("misquote", altered, " ".join(words)),
        Case("true", true),
        Case("stranger", stranger),
    ]


def _verify(client: Client, cases: Sequence[Case]) -> list[Outcome]:
    return [
        Outcome(_words(answer.match.excerpt) if answer.match else "", answer.verdict == "verbatim")
        for answer in client.verify(case.text for case in cases)
    ]


def _words(text: str) -> str:
    return " ".join(WORD.findall(text.lower()))


def _sample_rapidfuzz(text: str, cases: Sequence[Case]) -> list[Outcome]:
    """As many of each kind as there is time for."""
    end, outcomes = time.monotonic() + PEER_SECONDS, []
    while time.monotonic() < end and len(outcomes) < len(cases):
        outcomes += [_rapidfuzz(text, case) for case in cases[len(outcomes) :][:3]]
    return outcomes


def _rapidfuzz(text: str, case: Case) -> Outcome:
    quote = _words(case.text)
    best = fuzz.partial_ratio_alignment(quote, text, score_cutoff=PEER_CUTOFF)
    return (
        Outcome(text[best.dest_start : best.dest_end], best.score == 100)
        if best
        else Outcome("", False)
    )


def _accuracy(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> list[str]:
    def of(kind: str) -> list[tuple[Case, Outcome]]:
        return [pair for pair in zip(cases, outcomes, strict=False) if pair[0].kind == kind]

    tallies = [
        [is_same_passage(case.original, outcome.found) for case, outcome in of("misquote")],
        [outcome.verbatim for _, outcome in of("misquote")],
        [outcome.verbatim for _, outcome in of("true")],
        [bool(outcome.found) for _, outcome in of("stranger")],
    ]
    return [share(sum(tally), len(tally)) for tally in tallies]


def is_same_passage(original: str, found: str) -> bool:
    """By text, not position: where a corpus repeats a passage, each copy is the right place.

    Either end may be off by a few words, so the middle three fifths must be there unchanged.
    """
    words = original.split()
    trim = -(-len(words) // 5)
    return " ".join(words[trim : len(words) - trim]) in found
