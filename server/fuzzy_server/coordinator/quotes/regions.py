"""A stretch of a document that was read back from the shards."""

from functools import cached_property
from itertools import takewhile

import regex

from fuzzy_engine.analysis.analyzers import Analyzer
from fuzzy_engine.analysis.similarity import bigram_score
from fuzzy_protos.results import Match
from fuzzy_server.coordinator.quotes.tokens import Token, tokenize

_LINE_END = regex.compile(r"\r\n?|\n")


class Region:
    """A match together with its context."""

    def __init__(self, match: Match, analyzer: Analyzer) -> None:
        self.source = match.source
        self.text = match.before + match.excerpt + match.after
        self.start = match.start - len(match.before)
        self._match = match
        self._analyzer = analyzer

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    def match(self, start: int, end: int, words: list[str]) -> Match:
        """`text[start:end]` as a match, scored against `words`."""
        known, excerpt = self._match, self.text[start:end]
        cleaned = " ".join(self._analyzer.words(excerpt))
        word, line, page = (
            value - to_known + to_start
            for value, to_known, to_start in zip(
                (known.word, known.line, known.page),
                self._count_to(len(known.before)),
                self._count_to(start),
                strict=True,
            )
        )
        place = word, self.start + start, self.start + end, line, page
        return Match(self.source, cleaned, bigram_score(cleaned, " ".join(words)), *place, excerpt)

    def _count_to(self, offset: int) -> tuple[int, int, int]:
        """Words, lines and pages."""
        spans = takewhile(lambda span: span[1] <= offset, self._analyzer.spans(self.text))
        lines = _LINE_END.findall(self.text, 0, offset)
        return sum(1 for _ in spans), len(lines), self.text.count("\f", 0, offset)
