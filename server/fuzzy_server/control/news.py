"""The messages that pass between a front end and the controller."""

from importlib import metadata
from typing import TYPE_CHECKING, NamedTuple

from fuzzy_coordinator.corpus.generations import Generation
from fuzzy_core.errors import FuzzyError
from fuzzy_documents.corpus import Corpus
from fuzzy_engine.storage import packs

if TYPE_CHECKING:
    from fuzzy_actors.followed_shards import Roster

CONTROLLER = "controller"
# The controller answers a poll within POLL_SECONDS. A change does not wait for a front end that
# has not polled for LEASE_SECONDS.
POLL_SECONDS, LEASE_SECONDS = 0.5, 3.0


def release() -> str:
    return f"{metadata.version('fuzzygrid')} ({packs.FORMAT.decode()})"


class Plan(NamedTuple):
    """The settings that a controller is started with. Every front end keeps a copy."""

    namespace: str
    corpus: Corpus
    watch: bool
    shards: int | None
    replicas: int
    environment: dict[str, str]  # the variables that locate the default folders
    made_by: str = release()


class Edition(NamedTuple):
    """Identifies a generation or a log line, by its controller's name and its number."""

    controller: str = ""
    number: int = 0


class Poll(NamedTuple):
    """A front end's request for news, which says what it already has."""

    follower: str
    seen: Edition
    pinned: frozenset[Edition]  # `seen`, and the generations that its calls still read
    logged: Edition  # the last line that it has of that controller's log


class News(NamedTuple):
    """The controller's answer to a `Poll`."""

    plan: Plan
    node: str  # the controller's
    lines: list[tuple[int, str]]  # of its log, with their levels
    logged: Edition
    progress: tuple[str, int, int | None]
    failure: FuzzyError | None = None  # why the corpus cannot be opened
    roster: "Roster | None" = None  # once it is open
    fresh: tuple[Edition, Generation] | None = None  # if there is a newer one
