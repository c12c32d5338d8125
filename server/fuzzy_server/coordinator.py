"""Every command, as a fan-out to the shards. gRPC and `--dir` are thin adapters on this."""

import contextlib
from collections.abc import Callable, Iterable
from itertools import chain

from fuzzy_engine import requests
from fuzzy_engine.analyzers import ANALYZERS
from fuzzy_engine.local_shards import LocalShards
from fuzzy_engine.merge import merge_pages
from fuzzy_engine.requests import Answer, Cursor, Page, Request, SegmentView
from fuzzy_engine.shards import Reply, Shards
from fuzzy_protos.backend import Stream
from fuzzy_protos.corpus import Corpus
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import InvalidInputError, UnavailableError
from fuzzy_protos.queries import MOST_PHRASE_WORDS, Query, Removal, StatusRequest, Upload
from fuzzy_protos.results import Change, MatchBatch, Status
from fuzzy_protos.terminal import ProgressReport, no_progress
from fuzzy_server.library import Library
from fuzzy_server.manifests import Manifest
from fuzzy_server.store import Store


class Coordinator:
    def __init__(self, corpus: Corpus, shards: Shards, store: Store | None = None) -> None:
        self._analyzer = ANALYZERS[corpus.analyzer]
        self._shards = shards
        self.library = Library(corpus, shards, store)
        self._manifests = self.library.manifests

    @classmethod
    def local(
        cls, corpus: Corpus, progress: ProgressReport = no_progress, shards: int | None = None
    ) -> "Coordinator":
        """A loaded coordinator whose shards are threads of this process."""
        coordinator = cls(corpus, LocalShards(shards))
        try:
            coordinator.library.open(progress)
        except BaseException:
            coordinator.close()
            raise
        return coordinator

    def search(self, query: Query, deadline: Deadline) -> Stream[MatchBatch]:
        words = self._words(query.phrase)
        with self._manifests.pin(deadline) as manifest:
            shards = list(manifest.views)

            def ask(shard: int, cursor: Cursor) -> Reply[Page]:
                request = requests.Search(manifest.views[shard], query, words, cursor)
                return self._shards.send(shard, request)

            # Each shard works one page ahead of the reader and no further.
            ahead = [ask(shard, Cursor()) for shard in shards]

            def fetch(index: int, _cursor: Cursor) -> Page:
                deadline.check()
                manifest.check()
                page = ahead[index].wait(deadline)
                if page.resume:
                    ahead[index] = ask(shards[index], page.resume)
                return page

            try:
                for runs, _ in merge_pages([Cursor()] * len(shards), fetch):
                    if runs:
                        yield MatchBatch.join(runs)
            finally:
                for reply in ahead:
                    reply.cancel()

    def status(self, _request: StatusRequest, deadline: Deadline) -> Status:
        if not self._manifests.opened.is_set():
            return Status(0, 0, [], self._shards.status(), ready=False)
        counts = []
        with self._manifests.pin(deadline) as manifest:
            replies = [
                self._shards.send(shard, requests.Count(manifest.views.get(shard, ())))
                for shard in range(self._shards.count)
            ]
            for reply in replies:
                with contextlib.suppress(UnavailableError):
                    counts.append(reply.wait(deadline))
        return Status(
            documents=sum(documents for documents, _ in counts),
            words=sum(words for _, words in counts),
            skipped=manifest.skipped,
            shards=self._shards.status(),
            ready=len(counts) == len(replies),
        )

    def add(self, uploads: Iterable[Upload], deadline: Deadline) -> Stream[Change]:
        from fuzzy_server import updates  # loads the readers, which a search may not need

        self._manifests.await_opening(deadline)
        yield from updates.add(self.library, self._shards, uploads)

    def remove(self, removal: Removal, deadline: Deadline) -> Stream[Change]:
        from fuzzy_server import updates

        possible = [source for source in removal.sources if "#" in source]
        with self._manifests.pin(deadline) as manifest:
            found = self._ask_all(
                manifest, lambda own: requests.FindRecords(own, possible), deadline
            )
        yield from updates.remove(self.library, removal.sources, set(chain.from_iterable(found)))

    def ready(self) -> bool:
        """Whether every shard has a live replica."""
        return self._manifests.opened.is_set() and all(
            any(replica.state == "ready" for replica in shard.replicas)
            for shard in self._shards.status()
        )

    def close(self) -> None:
        self._shards.close()
        self.library.close()

    def _ask_all(
        self,
        manifest: Manifest,
        request: Callable[[tuple[SegmentView, ...]], Request[Answer]],
        deadline: Deadline,
    ) -> list[Answer]:
        replies = [self._shards.send(shard, request(own)) for shard, own in manifest.views.items()]
        try:
            return [reply.wait(deadline) for reply in replies]
        finally:
            for reply in replies:
                reply.cancel()

    def _words(self, phrase: str) -> list[str]:
        words = self._analyzer.words(phrase)
        if not words:
            raise InvalidInputError(
                f"the phrase has no words: the {self._analyzer.name} analyzer finds none in it"
            )
        if len(words) > MOST_PHRASE_WORDS:
            raise InvalidInputError(
                f"the phrase has {len(words):,} words; the limit is {MOST_PHRASE_WORDS:,}"
            )
        return words
