"""What `Client.reprints` gives."""

from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from fuzzy_protos.methods import Stream
from fuzzy_protos.progress import ProgressReport
from fuzzy_protos.results import Match, Record, ReprintUpdate, records


class Family(NamedTuple):
    """The copies of one passage, the earliest `date` first."""

    passages: tuple[Match, ...]

    def to_dict(self) -> Record:
        return {"passages": records(self.passages)}


class Pair(NamedTuple):
    """A passage as two documents have it. `first` has the earlier `date`."""

    first: Match
    second: Match

    def to_dict(self) -> Record:
        return {"first": self.first.to_dict(), "second": self.second.to_dict()}


def gather(
    updates: Stream[ReprintUpdate], pairs: bool, progress: ProgressReport
) -> Stream[Family | Pair]:
    def numbered() -> Stream[tuple[int, Match]]:
        for update in updates:
            progress("Comparing", update.done, update.total)
            yield from zip(update.groups, update.passages, strict=True)

    with closing(updates):
        for _, group in groupby(numbered(), itemgetter(0)):
            passages = tuple(match for _, match in group)
            yield Pair(*passages) if pairs else Family(passages)
