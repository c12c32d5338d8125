"""Builds the families and pairs of copies that `Client.reprints` gives."""

import warnings
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from fuzzy_core.progress import ProgressReport
from fuzzy_core.queries import MOST_PAIRED_COPIES
from fuzzy_core.results import Match, Record, ReprintUpdate, records
from fuzzy_core.streams import Stream

_CROWDED = (
    f"in a family of over {MOST_PAIRED_COPIES} copies, each is paired with only a few others, "
    "and this corpus has {:,} of those; list families in place of pairs to see them whole"
)


class Family(NamedTuple):
    """All the copies of one passage in the corpus, the one with the earliest `date` first."""

    passages: tuple[Match, ...]

    def to_dict(self) -> Record:
        return {"passages": records(self.passages)}


class Pair(NamedTuple):
    """Two documents' copies of one passage. `first` has the earlier `date`."""

    first: Match
    second: Match

    def to_dict(self) -> Record:
        return {"first": self.first.to_dict(), "second": self.second.to_dict()}


def gather(
    updates: Stream[ReprintUpdate], pairs: bool, progress: ProgressReport
) -> Stream[Family | Pair]:
    """Group the passages of a `reprints` stream into families or pairs, reporting progress."""

    def numbered() -> Stream[tuple[int, Match]]:
        parts: list[Match] = []
        for update in updates:
            progress("Comparing", update.done, update.total)
            if update.crowded:
                warnings.warn(_CROWDED.format(update.crowded), stacklevel=3)
            if not (parts or update.more):
                yield from zip(update.groups, update.passages, strict=True)
                continue
            parts += update.passages
            if not update.more:
                yield update.groups[0], _joined(parts)
                parts = []

    with closing(updates):
        for _, group in groupby(numbered(), itemgetter(0)):
            passages = tuple(match for _, match in group)
            yield Pair(*passages) if pairs else Family(passages)


def _joined(parts: list[Match]) -> Match:
    """Put together a long passage that was sent in several parts."""
    return parts[0]._replace(
        text="".join(each.text for each in parts),
        excerpt="".join(each.excerpt for each in parts),
        asides=tuple(aside for each in parts for aside in each.asides),
    )
