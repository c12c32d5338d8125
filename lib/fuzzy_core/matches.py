"""A place in a document, which most answers carry: one at a time, or many as columns."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from fuzzy_core.fields import NO_FIELDS, Fields

# What `to_dict` gives: an answer's object in `--format jsonl`, as plain lists and dictionaries.
Record = dict[str, Any]

AsideKind = Literal["note", "head", "marker", "number", "markup", "furniture", "page"]


class Aside(NamedTuple):
    """Part of a document's text that its sentences flow over."""

    start: int
    end: int
    kind: AsideKind
    label: str = ""

    def to_dict(self) -> Record:
        return self._asdict()


class AsideList(NamedTuple):
    asides: tuple[Aside, ...] = ()


class Match(NamedTuple):
    """A window that reached the threshold. `before` and `after` are filled on request."""

    source: str
    text: str
    score: float
    word: int
    start: int
    end: int
    line: int
    page: int
    excerpt: str
    before: str = ""
    after: str = ""
    page_label: str = ""
    end_page_label: str = ""
    asides: tuple[Aside, ...] = ()
    fields: Fields = NO_FIELDS

    def to_dict(self) -> Record:
        return match_record(self)

    def in_context(self) -> "MatchInContext":
        """This match, as one whose `to_dict` includes `before` and `after`."""
        return MatchInContext._make(self)


class MatchInContext(Match):
    """Of a call that asked for context, so its record has `before` and `after`, even if empty."""

    __slots__ = ()

    def to_dict(self) -> Record:
        return match_record(self, FIELDS_WITH_CONTEXT)


# The keys of a match's record, in order: with the words around the match, and without them.
FIELDS_WITH_CONTEXT = tuple(name for name in Match._fields if name != "asides")
MATCH_FIELDS = tuple(name for name in FIELDS_WITH_CONTEXT if name not in ("before", "after"))
# The columns of a `MatchBatch` that have an item for each match. The others go by source.
_PER_MATCH = tuple(name for name in Match._fields if name not in ("source", "fields"))
_per_match_columns = attrgetter(*_PER_MATCH)
# Columns that one batch of an answer may have and another lack, and what stands for them.
_BLANKS = {"page_label": "", "end_page_label": "", "asides": AsideList()}


def match_record(match: Match, fields: Sequence[str] = MATCH_FIELDS) -> Record:
    return {name: getattr(match, name) for name in fields} | {"fields": dict(match.fields)}


class SourceMatches(NamedTuple):
    """Matches `start` to `end` of a batch, all in one source."""

    source: str
    batch: "MatchBatch"
    start: int
    end: int
    fields: Fields


class MatchBatch(NamedTuple):
    """Consecutive matches as columns. A column that was not asked for is empty."""

    sources: Sequence[str] = ()
    counts: Sequence[int] = ()
    text: Sequence[str] = ()
    score: Sequence[float] = ()
    word: Sequence[int] = ()
    start: Sequence[int] = ()
    end: Sequence[int] = ()
    line: Sequence[int] = ()
    page: Sequence[int] = ()
    excerpt: Sequence[str] = ()
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    page_label: Sequence[str] = ()
    end_page_label: Sequence[str] = ()
    asides: Sequence[AsideList] = ()
    missing_shards: Sequence[int] = ()
    fields: Sequence[Fields] = ()  # by source

    def matches(self, *, context: bool = False) -> Iterator[Match]:
        """`context` says that it was asked for, if only of no words."""
        kind = MatchInContext if context or self.before else Match
        # Twice as quick as calling `Match`.
        return map(tuple.__new__, repeat(kind), zip(*self.columns(), strict=True))

    def to_dict(self) -> Record:
        """A list for each field of its matches' records."""
        fields = FIELDS_WITH_CONTEXT if self.before else MATCH_FIELDS
        record = dict(zip(fields, map(list, self.columns(fields)), strict=True))
        return record | {"fields": list(map(dict, record["fields"]))}

    def columns(self, names: Sequence[str] = Match._fields) -> list[Sequence[Any]]:
        """The column for each of the named fields of `Match`, with one item for each match."""
        size = sum(self.counts)
        return [self._column(name, size) for name in names]

    def _column(self, name: str, size: int) -> Sequence[Any]:
        if name == "source":
            return self._repeated(self.sources)
        if name == "fields":
            return self._repeated(self.fields) or [NO_FIELDS] * size
        if name == "asides":
            return [each.asides for each in self.asides] or [()] * size
        return getattr(self, name) or [""] * size

    def _repeated(self, by_source: Sequence[Any]) -> list[Any]:
        """Repeat each source's value once for each of that source's matches."""
        return list(chain.from_iterable(map(repeat, by_source, self.counts)))

    @classmethod
    def of(cls, matches: Sequence[Match], fields: Sequence[str]) -> "MatchBatch":
        """With only the columns of `fields`."""
        columns: dict[str, Any] = dict(zip(Match._fields, zip(*matches, strict=True), strict=True))
        columns["asides"] = list(map(AsideList, columns["asides"]))
        sources = columns.pop("source")
        wanted = {name: column for name, column in columns.items() if name in fields}
        return cls(sources=sources, counts=[1] * len(sources), **wanted)

    def by_source(self) -> Iterator[SourceMatches]:
        ends = list(accumulate(self.counts))
        return map(
            SourceMatches,
            self.sources,
            repeat(self),
            [0, *ends],
            ends,
            self.fields or repeat(NO_FIELDS),
        )

    @classmethod
    def join(cls, groups: Iterable[SourceMatches]) -> "MatchBatch":
        """A column that is an array in each batch stays one."""
        sources, counts, own_fields = list[str](), list[int](), list[Fields]()
        slices: list[tuple[MatchBatch, int, int]] = []
        last_batch, last_end, first = None, 0, 0
        for source, batch, start, end, fields in groups:
            sources.append(source)
            counts.append(end - start)
            own_fields.append(fields)
            if batch is last_batch and start == last_end:  # neighbours are copied together
                slices[-1] = batch, first, end
            else:
                slices.append((batch, first := start, end))
            last_batch, last_end = batch, end
        return cls(
            sources=sources,
            counts=counts,
            missing_shards=[],
            fields=own_fields if any(own_fields) else [],
            **_joined_columns(slices),
        )

    def in_lists(self) -> "MatchBatch":
        """Shards give numbers in arrays, which cost nothing to send."""
        return MatchBatch._make(
            [each.tolist() if isinstance(each, array) else each for each in self]
        )

    def part(self, start: int, end: int) -> "MatchBatch":
        """Matches `start` to `end`."""
        clipped = (
            group._replace(start=max(group.start, start), end=min(group.end, end))
            for group in self.by_source()
        )
        part = self.join(group for group in clipped if group.start < group.end)
        return part._replace(missing_shards=self.missing_shards)


def _joined_columns(slices: Sequence[tuple[MatchBatch, int, int]]) -> dict[str, Any]:
    """Join matches `start` to `end` of each batch, and give each per-match column by its name."""
    joined: list[Any] = [[] for _ in _PER_MATCH]
    for batch, start, end in slices:
        for at, values in enumerate(_per_match_columns(batch)):
            if not values:
                continue
            if not joined[at] and isinstance(values, array):
                joined[at] = values[start:end]
            else:
                joined[at] += values[start:end]
    columns = dict(zip(_PER_MATCH, joined, strict=True))
    for name, blank in _BLANKS.items():
        if 0 < len(columns[name]) < len(columns["text"]):
            columns[name][:] = chain.from_iterable(
                getattr(batch, name)[start:end] or [blank] * (end - start)
                for batch, start, end in slices
            )
    return columns


class Hit(NamedTuple):
    """Some of a document's words. It is read within the run of its `anchor`, or else its first."""

    source: str
    word: int
    length: int
    score: float = 0.0
    anchor: int | None = None

    def rank(self) -> tuple[float, str, int]:
        """Sorts passages best first. No two start at one word, so this is a total order."""
        return -self.score, self.source, self.word
