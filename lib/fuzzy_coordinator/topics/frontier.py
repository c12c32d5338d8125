"""Chooses the pages of a focused crawl, by following links from the most relevant ones."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from yarl import URL

from fuzzy_coordinator.crawl.loop import Visit, same_page_as
from fuzzy_coordinator.crawl.pages import Link, Outline, Page
from fuzzy_coordinator.topics.relevance import Relevance
from fuzzy_core.analysis.term import Term
from fuzzy_core.queries import CloudRequest
from fuzzy_core.results import CloudSource, Skipped
from fuzzy_documents.documents import Document
from fuzzy_documents.readers import UnreadableError, read_content

# The weight of one occurrence of the term, by where it is. relevance.rules quotes these.
_ADDRESS, _TITLE, _HEADING, _PARAGRAPH = 150, 85, 45, 10


class _Candidate(NamedTuple):
    relevance: float
    depth: int
    links: list[URL]  # the most promising first


class Focused:
    def __init__(self, starts: Sequence[URL], term: Term, request: CloudRequest) -> None:
        self.visited: list[CloudSource] = []
        self.words = Counter[str]()
        self._term, self._request, self._relevance = term, request, Relevance(request.rules)
        self._beam = request.strategy == "beam"
        self._waiting = deque(list(dict.fromkeys(starts))[: request.limit])
        self._lineage = dict.fromkeys(self._waiting, (0, 0))  # by address: depth, parent's rank
        self._fetched: set[URL] = set()  # after redirects
        self._candidates: list[_Candidate] = []

    def take(self, most: int) -> list[URL]:
        # Choose more links only once every page so far is scored, as the choice depends on them
        # all.
        while len(self.visited) == len(self._lineage) < self._request.limit and self._candidates:
            self._candidates.sort(key=lambda each: -each.relevance)  # ties keep their order
            chosen = self._candidates[: self._request.width if self._beam else 1]
            self._candidates = [] if self._beam else self._candidates[1:]
            for rank, candidate in enumerate(chosen):
                self._expand(candidate, rank)
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def record(self, visit: Visit) -> None:
        depth, parent_rank = self._lineage[visit.url]
        if visit.page is None:
            self.visited.append(CloudSource(str(visit.url), 0, depth, 0, visit.problem))
            return
        page, count = visit.page, self._term.count
        self._fetched.add(page.url)
        try:
            anchors, title, headings, text = _outline(page)
        except UnreadableError as error:
            self.visited.append(CloudSource(str(page.url), 0, depth, 0, str(error)))
            return
        occurrences = count(text)
        in_headings = min(sum(map(count, headings)), occurrences)
        weighted = _ADDRESS * count(page.url.human_repr()) + _TITLE * count(title)
        weighted += _HEADING * in_headings + _PARAGRAPH * (occurrences - in_headings)
        relevance = self._relevance(weighted, depth, parent_rank)
        self.visited.append(CloudSource(str(page.url), relevance, depth, occurrences))
        self.words.update(self._term.words_around(text))
        if depth < self._request.depth:
            links = [link.url for link in sorted(anchors, key=self._is_unpromising)]
            if links := self._unseen(links)[: self._request.limit + self._request.branching]:
                self._candidates.append(_Candidate(relevance, depth, links))

    def objection(self, url: URL, target: URL) -> str:
        return same_page_as(target) if target in self._fetched else ""

    def _expand(self, candidate: _Candidate, rank: int) -> None:
        room = min(self._request.branching, self._request.limit - len(self._lineage))
        for url in self._unseen(candidate.links)[:room]:
            self._lineage[url] = candidate.depth + 1, rank
            self._waiting.append(url)

    def _unseen(self, links: list[URL]) -> list[URL]:
        return [
            url
            for url in dict.fromkeys(links)
            if url not in self._lineage and url not in self._fetched
        ]

    def _is_unpromising(self, link: Link) -> bool:
        """Whether neither a link's text nor its URL names the term, even as part of a longer
        word."""
        named = f"{link.text} {link.url.path}"
        joined = "".join(self._term.analyzer.words(named))
        # A stem need not be part of its word: that of "berry" is "berri".
        return not (all(stem in joined for stem in self._term.stems) or self._term.count(named))


def _outline(page: Page) -> Outline:
    if outline := page.outline(with_text=True):
        return outline
    url, kind = str(page.url), page.media_type
    items = list(read_content(page.data, url, media_type=kind, charset=page.charset, guarded=True))
    texts = [item.text for item in items if isinstance(item, Document)]
    if not texts and (reasons := [item.reason for item in items if isinstance(item, Skipped)]):
        raise UnreadableError(reasons[0])
    return Outline([], text="\n".join(texts))
