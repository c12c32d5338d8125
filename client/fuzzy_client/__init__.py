"""Fuzzy passage search from Python: see `Client`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzy_client.client import Client
from fuzzy_client.ranking import RankAnswer, Ranked
from fuzzy_client.reading import Answer
from fuzzy_protos.errors import (
    CancelledError,
    DeadlineError,
    ForbiddenError,
    FuzzyError,
    InvalidInputError,
    OverloadedError,
    PartialAnswerWarning,
    StorageError,
    UnauthenticatedError,
    UnavailableError,
)
from fuzzy_protos.queries import Query
from fuzzy_protos.results import (
    Change,
    Cloud,
    Difference,
    Explanation,
    Match,
    MatchBatch,
    ReplicaStatus,
    ShardStatus,
    SharedPassage,
    Skipped,
    Status,
    Verification,
)

if TYPE_CHECKING:
    from fuzzy_formats.essays import extract_quotes
    from fuzzy_formats.lists import Place, Quote, read_rows

# Imported on first use, since every command's start would pay for them.
_LATE = {"Place": "lists", "Quote": "lists", "read_rows": "lists", "extract_quotes": "essays"}

__all__ = [
    "Answer",
    "CancelledError",
    "Change",
    "Client",
    "Cloud",
    "DeadlineError",
    "Difference",
    "Explanation",
    "ForbiddenError",
    "FuzzyError",
    "InvalidInputError",
    "Match",
    "MatchBatch",
    "OverloadedError",
    "PartialAnswerWarning",
    "Place",
    "Query",
    "Quote",
    "RankAnswer",
    "Ranked",
    "ReplicaStatus",
    "ShardStatus",
    "SharedPassage",
    "Skipped",
    "Status",
    "StorageError",
    "UnauthenticatedError",
    "UnavailableError",
    "Verification",
    "extract_quotes",
    "read_rows",
]

if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

    def __getattr__(name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"fuzzy_formats.{_LATE[name]}"), name)
