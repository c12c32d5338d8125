"""Sends keyword queries, and turns the columns that come back into hits.

A batch's cost in the client rivals the ranking itself, so rows are handled by `map` and `zip`.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, islice, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from fuzzy_protos.backend import Backend, Stream
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import MOST_PHRASE_CHARACTERS, RankRequest, check_text
from fuzzy_protos.results import Ranking, Suggestion

if TYPE_CHECKING:
    from fuzzy_formats.lists import Quote

_MOST_QUERIES = 2_048
# At up to four bytes each, this keeps a message under gRPC's 4 MiB.
_MOST_CHARACTERS = 900_000
_NO_WORDS = "the query has no words"


class Ranked(NamedTuple):
    """A document that a query found. `query` is its id in a batch, and otherwise its text.

    `highlights` are the half-open spans of the matching words in `snippet`, which starts at `line`
    and `page`. Without snippets, all four are empty or 0.
    """

    query: str
    source: str
    id: str
    title: str
    score: float
    snippet: str = ""
    highlights: Sequence[tuple[int, int]] = ()
    line: int = 0
    page: int = 0


class Hits(Sequence[Ranked]):
    """One query's hits, best first. Its columns are quicker to read than its items."""

    def __init__(self, query: str, ranking: Ranking, own: slice) -> None:
        self._query, self._ranking, self._own = query, ranking, own

    @property
    def sources(self) -> list[str]:
        return self._named(self._ranking.sources)

    @property
    def ids(self) -> list[str]:
        return self._named(self._ranking.ids)

    @property
    def scores(self) -> Sequence[float]:
        return self._ranking.scores[self._own]

    def __len__(self) -> int:
        return int(self._own.stop - self._own.start)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._items == list(other)

    def __repr__(self) -> str:
        return repr(self._items)

    @cached_property
    def _items(self) -> list[Ranked]:
        columns: list[Any] = [
            self.sources,
            self.ids,
            self._named(self._ranking.titles),
            self.scores,
        ]
        if snippets := self._ranking.snippets[self._own]:
            texts, bounds, _, _, lines, pages = zip(*snippets, strict=True)
            spans = [list(zip(each[::2], each[1::2], strict=True)) for each in bounds]
            columns += texts, spans, lines, pages
        return list(map(Ranked, repeat(self._query), *columns))

    def _named(self, names: Sequence[str]) -> list[str]:
        return list(map(names.__getitem__, self._ranking.documents[self._own]))


class RankAnswer(NamedTuple):
    """What one query of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    hits: Hits
    error: str = ""


class Group(NamedTuple):
    """The queries of one call, as columns. A bad one has no text, and so keeps its place."""

    ids: Sequence[str]
    texts: Sequence[str]
    errors: Sequence[str]


def rank_one(
    backend: Backend, words: str, template: RankRequest, deadline: Deadline
) -> tuple[list[Ranked], list[Suggestion]]:
    check_text("query", words, MOST_PHRASE_CHARACTERS)
    rankings = list(backend.rank(replace(template, queries=[words]), deadline))
    if any(count < 0 for ranking in rankings for count in ranking.counts):
        raise InvalidInputError(_NO_WORDS)
    return (
        [
            hit
            for ranking in rankings
            for hit in Hits(words, ranking, slice(0, len(ranking.scores)))
        ],
        [each for ranking in rankings for each in ranking.suggestions],
    )


def rank_groups(
    backend: Backend, groups: Iterable[Group], template: RankRequest, deadline: Deadline
) -> Stream[RankAnswer]:
    for group in chain.from_iterable(map(_small_enough, groups)):
        done = 0
        with closing(backend.rank(replace(template, queries=group.texts), deadline)) as rankings:
            for ranking in rankings:
                own = slice(done, done := done + len(ranking.counts))
                yield from _answers(ranking, group.ids[own], group.errors[own])


def in_groups(queries: "str | Quote | Iterable[str | Quote]") -> Iterator[Group]:
    """One that has no id gets its position, from 1."""
    from fuzzy_client.batches import as_rows
    from fuzzy_formats.lists import Quote

    items = iter([queries] if isinstance(queries, str | Quote) else queries)
    first = 1
    while chunk := list[Any](islice(items, _MOST_QUERIES)):
        if _are_sound_strings(chunk):
            yield Group(list(map(str, range(first, first + len(chunk)))), chunk, [""] * len(chunk))
        else:
            yield as_group(as_rows(chunk, first))
        first += len(chunk)


def as_group(rows: Iterable["Quote"]) -> Group:
    cells = [(row.id, "" if row.error else row.text, row.error) for row in rows]
    return Group(*zip(*cells, strict=True))


def _are_sound_strings(items: list[Any]) -> bool:
    try:
        "".join(items).encode()
    except (TypeError, UnicodeEncodeError):
        return False
    return max(map(len, items)) <= MOST_PHRASE_CHARACTERS


def _small_enough(group: Group) -> Iterator[Group]:
    if len(group.texts) == 1 or sum(map(len, group.texts)) <= _MOST_CHARACTERS:
        yield group
        return
    middle = len(group.texts) // 2
    for half in (slice(middle), slice(middle, None)):
        yield from _small_enough(Group(*(column[half] for column in group)))


def _answers(ranking: Ranking, ids: Sequence[str], errors: Sequence[str]) -> Iterator[RankAnswer]:
    counts = ranking.counts
    if min(counts, default=0) < 0:
        errors = [error or _NO_WORDS * (n < 0) for error, n in zip(errors, counts, strict=True)]
        counts = [max(count, 0) for count in counts]
    ends = list(accumulate(counts))
    return map(
        RankAnswer, ids, map(Hits, ids, repeat(ranking), map(slice, [0, *ends], ends)), errors
    )
