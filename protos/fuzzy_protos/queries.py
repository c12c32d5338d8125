"""Requests, which check themselves when made. `v1/fuzzygrid.proto` describes their fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzzy_protos.errors import InvalidInputError

DEFAULT_THRESHOLD = 0.75
MOST_PHRASE_WORDS = 2_000
MOST_PHRASE_CHARACTERS = 100_000
MOST_CONTEXT_WORDS = 1_000
MOST_SOURCE_CHARACTERS = 8_192


@dataclass(frozen=True)
class Query:
    phrase: str
    threshold: float | None = None
    text_only: bool = False
    context: int = 0

    def __post_init__(self) -> None:
        check_text("phrase", self.phrase, MOST_PHRASE_CHARACTERS)
        check_range("context", self.context, 0, MOST_CONTEXT_WORDS)
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            hint = f". Did you mean {self.threshold / 100:g}?" if 2 <= self.threshold <= 100 else ""
            raise InvalidInputError(f"threshold is {self.threshold:g}; it runs from 0 to 1{hint}")

    @property
    def least_score(self) -> float:
        return DEFAULT_THRESHOLD if self.threshold is None else float(self.threshold)


@dataclass(frozen=True)
class StatusRequest:
    pass


@dataclass(frozen=True)
class Upload:
    source: str
    data: bytes = b""
    more: bool = False
    media_type: str = ""
    charset: str = ""

    def __post_init__(self) -> None:
        check_text("source", self.source, MOST_SOURCE_CHARACTERS)


@dataclass(frozen=True)
class Removal:
    sources: Sequence[str]

    def __post_init__(self) -> None:
        for source in self.sources:
            check_text("source", source, MOST_SOURCE_CHARACTERS)


def check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InvalidInputError(f"{name} is {value}; it runs from {least} to {most:,}")


def check_text(name: str, text: str, most: int) -> None:
    if not text.strip():
        raise InvalidInputError(f"the {name} is empty")
    if len(text) > most:
        raise InvalidInputError(f"the {name} has {len(text):,} characters; the limit is {most:,}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InvalidInputError(f"the {name} is not valid UTF-8") from error
