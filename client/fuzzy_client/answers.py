"""The answers that the client puts together from several messages."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuzzy_client.shared_passages import SharedPassage
from fuzzy_core.hits import Hits, Ranked
from fuzzy_core.results import Match, MatchBatch, Record, Suggestion, records


class Answer(NamedTuple):
    """What one phrase of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    matches: list[Match]
    error: str = ""

    def to_dict(self) -> Record:
        """Its `matches` are the lines that `search --queries` gives for this phrase."""
        lines = [{"query": self.query} | match.to_dict() for match in self.matches]
        return self._asdict() | {"matches": lines}


class BatchedAnswer(NamedTuple):
    """As `Answer`, with columns of matches that must be read before the next answer is."""

    query: str
    phrase: str
    batches: Iterable[MatchBatch] = ()
    error: str = ""

    def collect(self, *, context: bool = False) -> Answer:
        """Reads its batches."""
        matches = [match for batch in self.batches for match in batch.matches(context=context)]
        return Answer(self.query, matches, self.error)

    def to_dict(self) -> Record:
        """Reads its batches."""
        return self.collect().to_dict()


class RankAnswer(NamedTuple):
    """What one query of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    hits: Hits
    error: str = ""

    def to_dict(self) -> Record:
        """Its `hits` are the lines that `rank --queries` gives for this query."""
        return self._asdict() | {"hits": records(self.hits)}


class ReuseAnswer(NamedTuple):
    """What the corpus holds of one row. `query` is its id; `error` is why it could not be run."""

    query: str
    coverage: float
    passages: list[SharedPassage]
    error: str = ""

    def to_dict(self) -> Record:
        passages = [each.to_dict() for each in self.passages]
        record = {"query": self.query, "coverage": self.coverage, "passages": passages}
        return record | ({"error": self.error} if self.error else {})


class RankedList(list[Ranked]):
    """On request, `suggestions` has the nearest spelling of each word that no document holds."""

    suggestions: Sequence[Suggestion] = ()


class PassageList(list[SharedPassage]):
    """`itself` names the sources that were left out as being the text itself.

    `too_short` says that the text has fewer words than a passage needs.
    """

    itself: Sequence[str] = ()
    too_short = False
