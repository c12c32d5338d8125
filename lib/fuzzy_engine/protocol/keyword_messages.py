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


class Terms(NamedTuple):
    """The terms of some keyword queries, and how to look them up."""

    terms: list[str]  # one with a space is a pair of words side by side
    lookup: Lookup
    titles: bool  # whether a title's words count
    stop_words: bool  # whether stop words are left out of a document's length

    @property
    def has_pairs(self) -> bool:
        return " " in "".join(self.terms)


class Statistics(NamedTuple):
    """The counts over a set of documents that keyword scoring needs."""

    documents: int
    length: int  # of all the documents, in words
    holding: Integers  # for each term, how many documents hold it


class Scored(NamedTuple):
    """The hits of some keyword queries, as arrays with an item for each hit.

    `documents` holds indexes into `sources`, `ids` and `titles`.
    """

    queries: Integers
    documents: Integers
    scores: Floats
    first_words: Integers
    sources: list[str]
    ids: list[str]
    titles: list[str]


@dataclass(frozen=True)
class CountTerms(Request[Statistics]):
    """Asks a shard how many documents hold each term, and how many and how long they all are."""

    terms: Terms


@dataclass(frozen=True)
class Score(Request[list[Scored]]):
    """Asks a shard for the `top` documents of each of several keyword queries.

    Query i is the terms `indexes[starts[i] : starts[i + 1]]`, with their `weights`. A score is the
    sum of weight times count. With `saturation`, a count is first changed to count / (count +
    saturation[0] + saturation[1] * the document's length).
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
    """Asks a shard for a snippet of each of `sources`, from where the terms are densest."""

    terms: Terms
    weights: Sequence[float]
    sources: Sequence[str]


@dataclass(frozen=True)
class FindTerms(Request[list[tuple[int, int]]]):
    """Asks a shard for the character spans of the terms' first `most` uses in one document."""

    terms: Terms
    source: str
    most: int


@dataclass(frozen=True)
class NearWords(Request[dict[str, tuple[int, int]]]):
    """Asks a shard for the words within `edits` edits of `word`.

    The answer has each word's number of edits and of occurrences. With `typed`, swapping two
    neighbouring letters is one edit, and only the nearest words are given.
    """

    word: str
    edits: int
    typed: bool = False


@dataclass(frozen=True)
class WordsAround(Request[dict[str, tuple[int, dict[str, int]]]]):
    """Asks a shard to count the words within `radius` words of a term, which is `stems` in a row.

    The answer covers the first `most` of `sources` that use the term. For each, it has the number
    of uses, and the count of each nearby word.
    """

    stems: list[str]
    sources: Sequence[str]
    radius: int
    most: int


@dataclass(frozen=True)
class UsesAround(Request[dict[str, Integers]]):
    """Asks a shard where, in each of `sources`, `word` is within `radius` words of a term.

    The term is `stems` in a row.
    """

    word: str
    stems: list[str]
    sources: Sequence[str]
    radius: int


def merge_scored(parts: Sequence[Scored], top: int) -> Scored:
    """Merge the hits of several segments, and keep each query's best `top`.

    They are sorted by query, then by falling score, first matching word and source.
    """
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
        groups = np.append(0, (~same).cumsum())[tied].tolist()
        names = sources.take(documents[order[tied]]).tolist()
        order[tied] = [
            hit for _, _, hit in sorted(zip(groups, names, order[tied].tolist(), strict=True))
        ]
    counts = np.bincount(queries)
    order = order[np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts) < top]

    used, documents = renumber(documents[order], len(sources))
    kept = (table.take(used).tolist() for table in tables)
    return Scored(queries[order], documents, scores[order].astype(float), firsts[order], *kept)


def renumber(documents: Integers, count: int) -> tuple[Integers, Integers]:
    """Renumber document indexes, which are below `count`, so that unused ones leave no gaps.

    Returns the distinct old indexes in order, and the new index of each item of `documents`.
    """
    occurs = np.zeros(count, np.bool_)
    occurs[documents] = True
    return occurs.nonzero()[0], occurs.cumsum()[documents] - 1
