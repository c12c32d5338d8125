"""One call's view of the shards: asks them all, and merges what they say."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fuzzy_coordinator.merge import merge_pages
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.matches import Hit
from fuzzy_core.queries import Where, several
from fuzzy_core.results import DocumentInfo, Match, MatchBatch
from fuzzy_core.streams import Stream
from fuzzy_engine.protocol.interface import Readers, Reply, ShardDownError
from fuzzy_engine.protocol.messages import (
    Best,
    Count,
    FieldNames,
    ListDocuments,
    MatchPage,
    Nearest,
    Read,
    Request,
    Result,
    Scope,
    Search,
    SegmentView,
    Within,
)

if TYPE_CHECKING:  # `check_answer` comes this way, with none of the libraries for storage
    from fuzzy_coordinator.corpus.generations import Generation

# Requests travel in groups, which saves round trips and still bounds a reply's size and time.
_GROUP = 32
_NO_PAGE = MatchPage(MatchBatch(), None)


@dataclass(frozen=True)
class Fanout:
    shards: Readers
    generation: "Generation"
    deadline: Deadline
    globs: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()  # origins
    heavy: bool = False  # whether even its first requests give way to short calls
    missing: set[int] | None = None  # if a partial answer will do, gathers the shards that fail
    where: tuple[str, ...] = ()

    def within(self, glob: str, where: Where = ()) -> "Fanout":
        fanout = replace(self, globs=(*self.globs, glob)) if glob else self
        if not where:
            return fanout
        self.check_fields(where)
        return replace(fanout, where=self.where + several(where))

    def field_names(self, wanted: Set[str] = frozenset()) -> set[str]:
        """The names of the fields that any document has.

        The generation remembers them, so the shards are asked only for a `wanted` one that is new.
        """
        known = self.generation.field_names
        if not (known and wanted <= known):
            known.update(*self.ask(FieldNames()))
        return known.copy()

    def check_fields(self, where: Where) -> None:
        """Refuse a condition on a field that no document has.

        Otherwise a mistyped name would pass for a corpus that lacks the answer.
        """
        from fuzzy_core.conditions import Condition

        asked = {Condition(each).name for each in several(where)}
        known = self.field_names(asked)
        if (unknown := asked - known) and not self.missing:
            names = f"the fields are {', '.join(sorted(known)):.500}"
            advice = names if known else "none has any, and --metadata can give them some"
            raise InvalidInputError(f"no document has the field {min(unknown)!r}; {advice}")

    def ask(self, request: Request[Result]) -> list[Result]:
        """Send a request to every shard, and give their answers."""
        (answers,) = self.ask_each([request])
        return list(answers.values())

    def ask_each(self, requests: Sequence[Request[Result]]) -> Stream[dict[int, Result]]:
        """Send many requests to every shard, and give the answers to each in turn, by shard.

        The shards work one group of requests ahead.
        """
        groups = [requests[start : start + _GROUP] for start in range(0, len(requests), _GROUP)]
        with self._outstanding() as ahead:
            for shard in self.generation.views if groups else ():
                ahead[shard] = self._send(shard, groups[0])
            for index, group in enumerate(groups, 1):
                answers = {}
                for shard, reply in ahead.items():
                    answers[shard] = self._wait(shard, reply)
                    if index < len(groups):
                        ahead[shard] = self._send(shard, groups[index], heavy=True)
                for position in range(len(group)):
                    yield {shard: own[position] for shard, own in answers.items() if own}

    def count(self) -> tuple[int, int]:
        """Count the documents in scope, and their words."""
        counts = self.ask(Count())
        return sum(documents for documents, _ in counts), sum(words for _, words in counts)

    def documents(self, start: str, count: int) -> list[DocumentInfo]:
        """List the first `count` documents whose sources do not sort before `start`."""
        return sorted(each for own in self.ask(ListDocuments(start, count)) for each in own)[:count]

    def stream(
        self, request: Search, firsts: dict[int, MatchPage] | None = None
    ) -> Stream[MatchBatch]:
        """Give every match of a search in order. `firsts` are the first pages, if already fetched.

        Each shard works one page ahead.
        """
        if firsts is None:
            (firsts,) = self.ask_each([request])
        pages = dict(firsts)
        with self._outstanding() as ahead:

            def fetch(shard: int) -> MatchPage:
                page = pages.pop(shard, None) or (self._wait(shard, ahead[shard]) or [_NO_PAGE])[0]
                if page.resume:
                    rest = replace(request, positions=page.positions)
                    ahead[shard] = self._send(shard, [rest], heavy=True)
                return page

            for groups in merge_pages(firsts, fetch):
                yield MatchBatch.join(groups).in_lists()

    def best(self, requests: Sequence[Best]) -> Stream[list[Hit]]:
        """For each request in turn, the best passages of the whole corpus, best first."""
        for request, pages in zip(requests, self.ask_each(requests), strict=True):
            hits: list[Hit] = []
            while pages:
                hits += (hit for page in pages.values() for hit in page.hits)
                hits = sorted(hits, key=Hit.rank)[: request.top]
                floor = hits[-1].score if len(hits) == request.top else request.threshold
                with self._outstanding() as ahead:
                    for shard, page in pages.items():
                        if page.resume:
                            rest = replace(request, threshold=floor, position=page.resume)
                            ahead[shard] = self._send(shard, [rest], heavy=True)
                    pages = {
                        shard: page
                        for shard, reply in ahead.items()
                        for page in self._wait(shard, reply)
                    }
            yield hits

    def nearest(self, words: list[str], most: int, *, only_exact: bool = False) -> list[Hit]:
        """The `most` nearest copies of `words` in the whole corpus, nearest first."""
        found = (hit for own in self.ask(Nearest(words, most, only_exact)) for hit in own)
        return sorted(found, key=Hit.rank)[:most]

    def read(self, hits: Sequence[Hit], context: int = 0) -> list[Match]:
        """Read the text and place of each hit. One that reaches past its document is cut short."""
        found = {}
        for own in self.ask(Read(hits, context)) if hits else ():
            found.update(own)
        return [found[hit] for hit in hits if hit in found]

    def _send(
        self, shard: int, requests: Sequence[Request[Result]], *, heavy: bool = False
    ) -> Reply[list[Result]]:
        views = self.generation.views[shard]
        if self.hidden:
            views = tuple(SegmentView(place, hidden | self.hidden) for place, hidden in views)
        scope, seconds = Scope(views, self.globs, self.where), self.deadline.remaining()
        return self.shards.send(shard, Within(scope, requests, heavy or self.heavy, seconds))

    def _wait(self, shard: int, reply: Reply[list[Result]]) -> list[Result]:
        """Wait for a shard's answers. A shard that is missing from a partial answer has none."""
        self.deadline.check()
        self.generation.check()
        try:
            return reply.wait(self.deadline)
        except ShardDownError:
            if self.missing is None:
                raise
            self.missing.add(shard)
            return []

    @contextmanager
    def _outstanding(self) -> Iterator[dict[int, Reply[Any]]]:
        """Give a dictionary for the replies under way, by shard. Unread ones are cancelled."""
        replies: dict[int, Reply[Any]] = {}
        try:
            yield replies
        finally:
            for reply in replies.values():
                reply.cancel()
