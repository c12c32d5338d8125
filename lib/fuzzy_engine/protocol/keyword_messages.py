"""What a coordinator asks of a shard in order to rank, and how the answers are merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from fuzzy_core.arrays import Floats, Integers
from fuzzy_core.results import Snippet
from fuzzy_engine.protocol.messages import Request

Lookup = Literal["word", "stem", "prefix"]
# A cloud counts this many of a document's uses, evenly spread: one book must not drown the rest.
SAMPLED_USES = 300


class Terms(NamedTuple):
    terms: list[str]  # one with a space is a pair of words side by side
    lookup: Lookup
    titles: bool  # whether a title's words count
    stop_words: bool  # whether they are left out of a document's length

    @property
    def has_pairs(self) -> bool:
        return " " in "".join(self.terms)


class Statistics(NamedTuple):
    documents: int
    length: int  # of them all
    holding: Integers  # for each term, the documents that hold it


class Scored(NamedTuple):
    """Hits for some queries. `documents` are indexes into the last three."""

    queries: Integers
    documents: Integers
    scores: Floats
    first_words: Integers
    sources: list[str]
    ids: list[str]
    titles: list[str]


@dataclass(frozen=True)
class CountTerms(Request[Statistics]):
    terms: Terms


@dataclass(frozen=True)
class Score(Request[list[Scored]]):
    """Query i is the terms `indexes[starts[i] : starts[i + 1]]`, with their `weights`.

    A score is the sum of weight times count. With `saturation`, a count is first changed to
    count / (count + saturation[0] + saturation[1] * the document's length).
    """

    terms: Terms
    indexes: Integers
    weights: Floats
    starts: Integers
    top: int
    saturation: tuple[float, float] | None
    by_first_word: bool


@dataclass(frozen=True)
class MakeSnippets(Request[dict[str, Snippet]]):
    """For those of `sources` that the scope holds, where the terms' weight is densest."""

    terms: Terms
    weights: Sequence[float]
    sources: Sequence[str]


@dataclass(frozen=True)
class FindTerms(Request[list[tuple[int, int]]]):
    """The spans of the terms' `most` first uses in one document's text, in order."""

    terms: Terms
    source: str
    most: int


@dataclass(frozen=True)
class NearWords(Request[dict[str, tuple[int, int]]]):
    """The words within `edits` of `word`: the edits, and the occurrences, of each.

    With `typed`, swapping two neighbours is one edit, and only the nearest words are given.
    """

    word: str
    edits: int
    typed: bool = False


@dataclass(frozen=True)
class WordsAround(Request[dict[str, tuple[int, dict[str, int]]]]):
    """For the first `most` of `sources` that have these stems in a row: how often, and a count of
    the words within `radius` of them."""

    stems: list[str]
    sources: Sequence[str]
    radius: int
    most: int


@dataclass(frozen=True)
class UsesAround(Request[dict[str, Integers]]):
    """For each of `sources`, where `word` is within `radius` of these stems in a row."""

    word: str
    stems: list[str]
    sources: Sequence[str]
    radius: int


def merge_scored(parts: Sequence[Scored], top: int) -> Scored:
    """Each query's `top` hits, by query, then score, first word and source."""
    offsets = np.cumsum([0, *(len(part.sources) for part in parts)])
    none = np.empty(0, np.int64)
    documents = np.concatenate(
        [none, *(p.documents + at for p, at in zip(parts, offsets, strict=False))]
    )
    queries, scores, firsts = (
        np.concatenate([none, *(getattr(part, name) for part in parts)])
        for name in ("queries", "scores", "first_words")
    )
    tables = [
        np.fromiter(chain.from_iterable(getattr(part, name) for part in parts), object, offsets[-1])
        for name in ("sources", "ids", "titles")
    ]
    sources = tables[0]

    order = np.lexsort((firsts, -scores)) if firsts.any() else (-scores).argsort()
    # A narrow key gets a radix sort.
    order = order[
        queries[order].astype(np.min_scalar_type(queries.max(initial=0))).argsort(kind="stable")
    ]
    same = np.logical_and.reduce(
        [key[order[1:]] == key[order[:-1]] for key in (queries, scores, firsts)]
    )
    if same.any():  # names are slow to compare, so only those of equal hits are
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        runs = np.append(0, (~same).cumsum())[tied].tolist()
        names = sources.take(documents[order[tied]]).tolist()
        order[tied] = [
            hit for _, _, hit in sorted(zip(runs, names, order[tied].tolist(), strict=True))
        ]
    counts = np.bincount(queries)
    order = order[np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts) < top]

    used, documents = renumber(documents[order], len(sources))
    kept = (table.take(used).tolist() for table in tables)
    return Scored(queries[order], documents, scores[order].astype(float), firsts[order], *kept)


def renumber(documents: Integers, count: int) -> tuple[Integers, Integers]:
    """Which of `count` documents occur, and each one's place among those."""
    occurs = np.zeros(count, np.bool_)
    occurs[documents] = True
    return occurs.nonzero()[0], occurs.cumsum()[documents] - 1
