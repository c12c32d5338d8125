"""A place in a document, which most answers carry: one at a time, or many as columns."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from typing import Any, Literal, NamedTuple

from fuzzy_core.fields import NO_FIELDS, Fields

# The fields of a `MatchBatch` that have an item for each match.
_COLUMNS = slice(2, -2)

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


class MatchInContext(Match):
    """Of a call that asked for context, so its record has `before` and `after`, even if empty."""

    __slots__ = ()

    def to_dict(self) -> Record:
        return match_record(self, FIELDS_WITH_CONTEXT)


_LABELS = ("page_label", "end_page_label")
MATCH_FIELDS = (*Match._fields[: Match._fields.index("before")], *_LABELS, "fields")
FIELDS_WITH_CONTEXT = tuple(name for name in Match._fields if name != "asides")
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

    def columns(self, fields: Sequence[str] | None = None) -> list[Sequence[Any]]:
        """One for each of `fields`, or of those of `Match`."""
        sources = list(chain.from_iterable(map(repeat, self.sources, self.counts)))
        blank = [""] * len(sources)
        asides = [each.asides for each in self.asides] or [()] * len(sources)
        own = list(chain.from_iterable(map(repeat, self.fields, self.counts)))
        own = own or [NO_FIELDS] * len(sources)
        every = [sources, *(column or blank for column in self[2:-3]), asides, own]
        return every if fields is None else [every[Match._fields.index(name)] for name in fields]

    @classmethod
    def of(cls, matches: Sequence[Match], fields: Sequence[str]) -> "MatchBatch":
        """With only the columns of `fields`."""
        columns: dict[str, Any] = dict(zip(Match._fields, zip(*matches, strict=True), strict=True))
        columns["asides"] = list(map(AsideList, columns["asides"]))
        sources = columns.pop("source")
        return cls(sources, [1] * len(sources), **{k: v for k, v in columns.items() if k in fields})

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
        columns: list[Any] = [[] for _ in cls._fields]
        slices: list[list[Any]] = []  # neighbours in one batch are copied together
        for source, batch, start, end, fields in groups:
            columns[0].append(source)
            columns[1].append(end - start)
            columns[-1].append(fields)
            if slices and slices[-1][0] is batch and slices[-1][2] == start:
                slices[-1][2] = end
            else:
                slices.append([batch, start, end])
        for batch, start, end in slices:
            for at, values in enumerate(batch[_COLUMNS], _COLUMNS.start):
                if isinstance(values, array) and not columns[at]:
                    columns[at] = values[start:end]
                else:
                    columns[at] += values[start:end]
        for name, blank in _BLANKS.items():
            if 0 < len(column := columns[cls._fields.index(name)]) < len(columns[2]):
                column[:] = chain.from_iterable(
                    getattr(batch, name)[start:end] or [blank] * (end - start)
                    for batch, start, end in slices
                )
        if not any(columns[-1]):
            columns[-1].clear()
        return cls(*columns)

    def in_lists(self) -> "MatchBatch":
        """Shards give numbers in arrays, which cost nothing to send."""
        columns: list[Any] = [each.tolist() if isinstance(each, array) else each for each in self]
        return MatchBatch(*columns)

    def part(self, start: int, end: int) -> "MatchBatch":
        """Matches `start` to `end`."""
        clipped = (
            group._replace(start=max(group.start, start), end=min(group.end, end))
            for group in self.by_source()
        )
        part = self.join(group for group in clipped if group.start < group.end)
        return part._replace(missing_shards=self.missing_shards)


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
