"""The passages that `reuse` finds, placed in the caller's text and summed up by source."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from fuzzy_core import results
from fuzzy_core.results import Match, Record, match_record


class _PassageItems(NamedTuple):
    start: int
    end: int
    match: Match
    coverage: float = 0.0
    boilerplate: bool = False


class SharedPassage(_PassageItems):
    """`line` and `excerpt`, of the caller's text, and `holders` are no items of the tuple."""

    line = 0
    excerpt = ""
    holders = 1

    @classmethod
    def placed(cls, passage: results.SharedPassage, line: int, excerpt: str) -> Self:
        placed = cls._make(passage[: len(cls._fields)])
        placed.line, placed.excerpt, placed.holders = line, excerpt, passage.holders
        return placed

    def _replace(self, **fields: Any) -> Self:
        changed = super()._replace(**fields)
        vars(changed).update(vars(self))
        return changed

    def to_dict(self) -> Record:
        names = ("start", "end", "line", "excerpt", "coverage", "boilerplate", "holders")
        return {name: getattr(self, name) for name in names} | {"match": match_record(self.match)}


def placed_in(text: str, updates: Iterable[results.ReuseUpdate]) -> Iterator[SharedPassage]:
    from fuzzy_quotes.essays import line_finder

    line_at = line_finder(text)
    for update in updates:
        for each in update.passages:
            yield SharedPassage.placed(each, line_at(each.start), text[each.start : each.end])


def by_source(passages: Sequence[SharedPassage]) -> list[tuple[SharedPassage, int]]:
    """Each source's first passage, and how many it has. The one that covers most comes first."""
    counts = Counter(each.match.source for each in passages)
    firsts = {each.match.source: each for each in reversed(passages)}
    ordered = sorted(firsts.values(), key=lambda each: (-each.coverage, each.match.source))
    return [(each, counts[each.match.source]) for each in ordered]


def percentage(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "<0.1%"
