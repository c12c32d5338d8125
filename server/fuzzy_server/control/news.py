"""What a front end and the controller tell each other."""

from importlib import metadata
from typing import TYPE_CHECKING, NamedTuple

from fuzzy_coordinator.corpus.generations import Generation
from fuzzy_core.errors import FuzzyError
from fuzzy_documents.corpus import Corpus
from fuzzy_engine.storage import packs

if TYPE_CHECKING:
    from fuzzy_actors.followed_shards import Roster

CONTROLLER = "controller"
# The controller answers at least this often. It stops waiting for a front end to see a change
# once that has not asked for the second.
POLL_SECONDS, LEASE_SECONDS = 0.5, 3.0


def release() -> str:
    return f"{metadata.version('fuzzygrid')} ({packs.FORMAT.decode()})"


class Plan(NamedTuple):
    """All that a controller needs, so that any front end can make one."""

    namespace: str
    corpus: Corpus
    watch: bool
    shards: int | None
    replicas: int
    environment: dict[str, str]  # which places the default folders
    made_by: str = release()


class Edition(NamedTuple):
    """Names a generation."""

    controller: str = ""
    number: int = 0


class Poll(NamedTuple):
    follower: str
    seen: Edition
    pinned: frozenset[Edition]  # that one, and those that its calls still read
    logged: Edition  # the last line that it has of that controller's log


class News(NamedTuple):
    plan: Plan
    node: str  # the controller's
    lines: list[tuple[int, str]]  # of its log, with their levels
    logged: Edition
    progress: tuple[str, int, int | None]
    failure: FuzzyError | None = None  # why the corpus cannot be opened
    roster: "Roster | None" = None  # once it is open
    fresh: tuple[Edition, Generation] | None = None  # if there is a newer one
