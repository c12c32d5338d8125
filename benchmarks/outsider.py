"""A text to keep out of the corpus, so that what is found of it is known to be wrong or planted."""

import random
from dataclasses import dataclass

from benchmarks.corpus import WORD
from benchmarks.workload import Workload
from tests.harness.server import Server


@dataclass(frozen=True)
class Outsider:
    words: list[str]
    document: int | None  # its place in the corpus, if it is one of its files

    def serve_the_rest(self, workload: Workload) -> Server:
        if self.document is None:
            return workload.serve()
        name = workload.corpus.paths[self.document].relative_to(workload.corpus.folder)
        return workload.serve("--exclude", f"/{name}")

    def passage(self, length: int, rng: random.Random) -> list[str]:
        start = rng.randrange(max(len(self.words) - length, 1))
        return self.words[start : start + length]


def choose_outsider(workload: Workload) -> Outsider:
    """The file that the user named, or else the longest."""
    corpus = workload.corpus
    longest = corpus.paths[corpus.lengths.index(max(corpus.lengths))]
    path = (workload.outsider or longest).resolve()
    words = WORD.findall(path.read_text(errors="replace").lower())
    # Books share their front and back matter.
    body = words[len(words) // 50 : len(words) * 85 // 100]
    return Outsider(body, corpus.paths.index(path) if path in corpus.paths else None)
