"""The answers that the client puts together from several messages."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuzzy_protos.hits import Hits, Ranked
from fuzzy_protos.results import Match, MatchBatch, SharedPassage, Suggestion


class Answer(NamedTuple):
    """What one phrase of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    matches: list[Match]
    error: str = ""


class BatchedAnswer(NamedTuple):
    """As `Answer`, with columns of matches that must be read before the next answer is."""

    query: str
    phrase: str
    batches: Iterable[MatchBatch] = ()
    error: str = ""


class RankAnswer(NamedTuple):
    """What one query of a batch found. `query` is its id; `error` is why it could not be run."""

    query: str
    hits: Hits
    error: str = ""


class RankedList(list[Ranked]):
    """On request, `suggestions` has the nearest spelling of each word that no document holds."""

    suggestions: Sequence[Suggestion] = ()


class PassageList(list[SharedPassage]):
    """`itself` names the sources that were left out as being the text itself."""

    itself: Sequence[str] = ()
