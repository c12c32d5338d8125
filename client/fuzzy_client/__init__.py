"""Fuzzy passage search from Python: see `Client`."""

from fuzzy_client.client import Client
from fuzzy_protos.errors import (
    CancelledError,
    DeadlineError,
    FuzzyError,
    InvalidInputError,
    StorageError,
    UnavailableError,
)
from fuzzy_protos.queries import Query
from fuzzy_protos.results import (
    Change,
    Match,
    MatchBatch,
    ReplicaStatus,
    ShardStatus,
    Skipped,
    Status,
)

__all__ = [
    "CancelledError",
    "Change",
    "Client",
    "DeadlineError",
    "FuzzyError",
    "InvalidInputError",
    "Match",
    "MatchBatch",
    "Query",
    "ReplicaStatus",
    "ShardStatus",
    "Skipped",
    "Status",
    "StorageError",
    "UnavailableError",
]
