"""The tools that people would otherwise use. Their measures of likeness differ from ours."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

from benchmarks import postgres
from benchmarks.corpus import Corpus
from benchmarks.measure import FOUND_OR_NOT, output

Search = Callable[[str, float], int]  # phrase and threshold to the number of hits


@dataclass(frozen=True)
class Peer:
    name: str
    installed: bool
    start: Callable[[Corpus], AbstractContextManager[Search]]
    has_threshold: bool = True
    scans: bool = True  # it has no index, so it gets only a sample of the phrases


@contextmanager
def _pg_trgm(corpus: Corpus) -> Iterator[Search]:
    with postgres.trigram_index(corpus) as index:
        yield index.count


@contextmanager
def _rapidfuzz(corpus: Corpus) -> Iterator[Search]:
    from rapidfuzz.fuzz import partial_ratio_alignment

    text = "\n".join(corpus.documents)

    def search(phrase: str, threshold: float) -> int:
        return int(partial_ratio_alignment(phrase, text, score_cutoff=100 * threshold) is not None)

    yield search


@contextmanager
def _grep(command: list[str], corpus: Corpus) -> Iterator[Search]:
    def search(phrase: str, _threshold: float) -> int:
        return output([*command, "-e", phrase, str(corpus.folder)], ok=FOUND_OR_NOT).count(b"\n")

    yield search


def _grep_peer(line: str, note: str) -> Peer:
    command = line.split()
    installed = bool(shutil.which(command[0]))
    return Peer(f"`{line}` ({note})", installed, partial(_grep, command), has_threshold=False)


PG_TRGM = Peer(
    f"PostgreSQL `pg_trgm` (GIN, {postgres.ROW_WORDS}-word rows)",
    bool(postgres.programs() and find_spec("psycopg")),
    _pg_trgm,
    scans=False,
)
RAPIDFUZZ = Peer(
    "RapidFuzz `partial_ratio_alignment` (best hit)", bool(find_spec("rapidfuzz")), _rapidfuzz
)
PEERS = (
    PG_TRGM,
    RAPIDFUZZ,
    _grep_peer("ugrep -r -i -Z3 -F", "3 edits"),
    # A corpus is often a folder that git ignores, which rg would otherwise skip.
    _grep_peer("rg --no-ignore -i -F", "exact"),
)
