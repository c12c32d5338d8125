"""How many misquoted passages `reuse` finds, once they are planted in an unrelated book."""

import random
from collections.abc import Iterator
from functools import partial
from statistics import mean

from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks.corpus import Corpus
from benchmarks.measure import timed
from benchmarks.outsider import choose_outsider
from benchmarks.report import Table, duration, share
from benchmarks.workload import Workload
from fuzzy_client import Client
from tests.harness.misquotes import misquote

PLANTED, WORDS_BETWEEN = 200, 150
# Any passage of 20 words holds a whole piece of this length.
PIECE_WORDS, PEER_PIECES = 10, 20


def run(workload: Workload) -> Iterator[Table]:
    rng, outsider = random.Random(workload.seed), choose_outsider(workload)
    corpus, rows = workload.corpus, []
    with outsider.serve_the_rest(workload) as server, Client(server.address) as client:
        for shortest, longest in ((20, 200), (20, 20)):
            text, planted = "", []
            for number in range(PLANTED):
                text += " ".join(outsider.words[number * WORDS_BETWEEN :][:WORDS_BETWEEN]) + " "
                length = rng.randint(shortest, longest)
                document, word = corpus.place(length, rng, but=outsider.document)
                passage = " ".join(misquote(corpus.words(document, word, length), rng))
                source = corpus.paths[document].relative_to(corpus.folder).as_posix()
                planted.append((len(text), len(text) + len(passage), source))
                text += passage + " "
            seconds, reported = timed(lambda: client.reuse(text))  # noqa: B023 - called at once
            # Found: half of it or more, in its own source. Real: mostly within a planted one.
            found = sum(
                sum(_overlap(each, start, end) for each in reported if each.match.source == source)
                >= (end - start) / 2
                for start, end, source in planted
            )
            real = sum(
                any(
                    _overlap(each, start, end) >= (each.end - each.start) / 2
                    for start, end, _ in planted
                )
                for each in reported
            )
            figures = share(found, PLANTED), share(real, len(reported)), f"{len(text.split()):,}"
            rows.append([f"{shortest} to {longest}", *figures, duration(seconds)])
            rows[-1] += [duration(_rapidfuzz_seconds(corpus, text.split(), rng))]
    header = [
        "Words a passage",
        "Planted ones found",
        "Reports that are real",
        "Words in all",
        "Time",
        f"RapidFuzz, from {PEER_PIECES} of its pieces",
    ]
    yield Table("Reuse", header, rows)


def _rapidfuzz_seconds(corpus: Corpus, words: list[str], rng: random.Random) -> float:
    """An estimate for one call on each piece, which finds only the best source of each."""
    whole = "\n".join(corpus.documents)
    starts = range(0, len(words), PIECE_WORDS)
    pieces = [" ".join(words[at : at + PIECE_WORDS]) for at in rng.sample(starts, PEER_PIECES)]
    align = partial(partial_ratio_alignment, s2=whole, score_cutoff=75)
    return mean(timed(partial(align, piece))[0] for piece in pieces) * len(starts)


def _overlap(passage: tuple, start: int, end: int) -> int:
    return max(min(passage[1], end) - max(passage[0], start), 0)
