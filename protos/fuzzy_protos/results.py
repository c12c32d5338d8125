"""Answers. `v1/fuzzygrid.proto` describes their fields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from itertools import accumulate, chain, repeat
from typing import Any, Literal, NamedTuple

from fuzzy_protos.fields import NO_FIELDS, Fields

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


class Run(NamedTuple):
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

    def runs(self) -> Iterator[Run]:
        ends = list(accumulate(self.counts))
        return map(
            Run, self.sources, repeat(self), [0, *ends], ends, self.fields or repeat(NO_FIELDS)
        )

    @classmethod
    def join(cls, runs: Iterable[Run]) -> "MatchBatch":
        columns: list[list[Any]] = [[] for _ in cls._fields]
        slices: list[list[Any]] = []  # neighbours in one batch are copied together
        for source, batch, start, end, fields in runs:
            columns[0].append(source)
            columns[1].append(end - start)
            columns[-1].append(fields)
            if slices and slices[-1][0] is batch and slices[-1][2] == start:
                slices[-1][2] = end
            else:
                slices.append([batch, start, end])
        for batch, start, end in slices:
            for column, values in zip(columns[_COLUMNS], batch[_COLUMNS], strict=True):
                column += values[start:end]
        for name, blank in _BLANKS.items():
            if 0 < len(column := columns[cls._fields.index(name)]) < len(columns[2]):
                column[:] = chain.from_iterable(
                    getattr(batch, name)[start:end] or [blank] * (end - start)
                    for batch, start, end in slices
                )
        if not any(columns[-1]):
            columns[-1].clear()
        return cls(*columns)

    def part(self, start: int, end: int) -> "MatchBatch":
        """Matches `start` to `end`."""
        clipped = (
            run._replace(start=max(run.start, start), end=min(run.end, end)) for run in self.runs()
        )
        part = self.join(run for run in clipped if run.start < run.end)
        return part._replace(missing_shards=self.missing_shards)


class QueryResult(NamedTuple):
    query: int
    matches: MatchBatch | None = None
    error: str = ""


DifferenceKind = Literal[
    "number",
    "negation",
    "omission",
    "addition",
    "spelling",
    "wording",
    "symbol",
    "case",
    "punctuation",
    "editorial",
]
CautionKind = Literal["denial", "joined", "bracket", "short", "draft"]


class Difference(NamedTuple):
    kind: DifferenceKind
    quote: str
    source: str
    quote_start: int
    quote_end: int
    start: int
    end: int

    def to_dict(self) -> Record:
        return self._asdict()


class Caution(NamedTuple):
    """Why a quote may mislead, although its words are the source's."""

    kind: CautionKind
    text: str

    def to_dict(self) -> Record:
        return self._asdict()


class Verification(NamedTuple):
    id: str
    verdict: Literal["verbatim", "altered", "not_found", "error"]
    match: Match | None = None
    changes: Sequence[Difference] = ()
    gaps: Sequence[str] = ()
    exact: bool = False
    occurrences: int = 0
    weak: bool = False
    attribution: Literal["", "claimed", "elsewhere", "unknown_source"] = ""
    quote: str = ""
    error: str = ""
    cautions: Sequence[Caution] = ()
    page_attribution: Literal["", "cited", "elsewhere", "unknown"] = ""

    def to_dict(self) -> Record:
        return self._asdict() | {
            "match": self.match and match_record(self.match),
            "changes": records(self.changes),
            "gaps": list(self.gaps),
            "cautions": records(self.cautions),
        }


class Finding(NamedTuple):
    match: Match
    similarity: float = 0.0
    stands_out: bool = False

    def to_dict(self) -> Record:
        return self.match.to_dict() | {"similarity": self.similarity, "stands_out": self.stands_out}


class FindingList(NamedTuple):
    findings: Sequence[Finding] = ()


class SharedPassage(NamedTuple):
    start: int
    end: int
    match: Match
    coverage: float = 0.0
    boilerplate: bool = False
    holders: int = 1
    row: int = 0


class ReuseUpdate(NamedTuple):
    done: int
    total: int
    passages: Sequence[SharedPassage] = ()
    itself: Sequence[str] = ()
    coverages: Sequence[float] = ()


class ReprintUpdate(NamedTuple):
    done: int
    total: int
    passages: Sequence[Match] = ()
    groups: Sequence[int] = ()
    more: bool = False
    crowded: int = 0


class Snippet(NamedTuple):
    text: str = ""
    highlights: Sequence[int] = ()
    word: int = 0
    start: int = 0
    line: int = 1
    page: int = 1
    fields: Fields = NO_FIELDS


class Suggestion(NamedTuple):
    word: str
    nearest: str

    def to_dict(self) -> Record:
        return self._asdict()


class Ranking(NamedTuple):
    counts: Sequence[int]
    documents: Sequence[int] = ()
    scores: Sequence[float] = ()
    first_words: Sequence[int] = ()
    snippets: Sequence[Snippet] = ()
    sources: Sequence[str] = ()
    ids: Sequence[str] = ()
    titles: Sequence[str] = ()
    suggestions: Sequence[Suggestion] = ()
    more: bool = False


class Explanation(NamedTuple):
    words: int
    occurrences: int
    groups: int
    groups_holding: int
    groups_minmax: int
    groups_bloom: int
    seconds_minmax: float
    seconds_bloom: float
    filter_bytes: int
    word_bytes: int

    def to_dict(self) -> Record:
        return self._asdict()


class Skipped(NamedTuple):
    source: str
    reason: str

    def to_dict(self) -> Record:
        return self._asdict()


class DocumentInfo(NamedTuple):
    source: str
    title: str
    url: str
    words: int  # of its body
    fields: Fields = NO_FIELDS

    def to_dict(self) -> Record:
        return self._asdict() | {"fields": dict(self.fields)}


class DocumentList(NamedTuple):
    documents: Sequence[DocumentInfo]


class Notice(NamedTuple):
    source: str
    text: str

    def to_dict(self) -> Record:
        return self._asdict()


ReplicaState = Literal["ready", "loading", "down"]


class ReplicaStatus(NamedTuple):
    node: str
    pid: int
    state: ReplicaState

    def to_dict(self) -> Record:
        return self._asdict()


class ShardStatus(NamedTuple):
    replicas: Sequence[ReplicaStatus]

    def to_dict(self) -> Record:
        return {"replicas": records(self.replicas)}


class Status(NamedTuple):
    documents: int
    words: int
    skipped: Sequence[Skipped]
    shards: Sequence[ShardStatus]
    ready: bool
    notices: Sequence[Notice] = ()

    def to_dict(self) -> Record:
        nested = ("skipped", "shards", "notices")
        return self._asdict() | {name: records(getattr(self, name)) for name in nested}


class Change(NamedTuple):
    source: str
    outcome: Literal["added", "replaced", "removed", "skipped", "missing", "notice"]
    documents: int = 0
    reason: str = ""

    def to_dict(self) -> Record:
        return self._asdict()


class CrawlUpdate(NamedTuple):
    done: int
    total: int
    changes: Sequence[Change]


class WordCount(NamedTuple):
    word: str
    count: int  # type: ignore[assignment]


class CloudSource(NamedTuple):
    source: str
    score: float
    depth: int
    occurrences: int
    problem: str = ""

    def to_dict(self) -> Record:
        return self._asdict()


class Cloud(NamedTuple):
    words: Sequence[WordCount]
    category: str | None = None
    confidence: float | None = None
    sources: Sequence[CloudSource] = ()
    notice: str = ""

    def to_dict(self) -> Record:
        words = list(map(list, self.words))
        return self._asdict() | {"words": words, "sources": records(self.sources)}


class CloudUpdate(NamedTuple):
    done: int
    total: int
    cloud: Cloud | None = None


def records(answers: Iterable[Any]) -> list[Record]:
    return [answer.to_dict() for answer in answers]


def as_record(value: Any) -> Any:
    """A request or an answer as nested dictionaries and lists."""
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        nested = value and not isinstance(value[0], str | int | float)
        return [as_record(item) for item in value] if nested else value
    if isinstance(value, Fields):
        return {"values": value}
    if hasattr(value, "_fields") or is_dataclass(value):
        fields = value._asdict() if isinstance(value, tuple) else vars(value)  # type: ignore[attr-defined]
        return {name: as_record(item) for name, item in fields.items()}
    return value
