"""Which files make a corpus and how they are read, with the flags that both programs take."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from fuzzy_protos.errors import InvalidInputError

ANALYZER_NAMES = ("standard", "ascii", "letters")


@dataclass(frozen=True)
class Corpus:
    path: Path | None = None  # a folder or a single file
    analyzer: str = ANALYZER_NAMES[0]
    data_dir: Path | None = None

    def __post_init__(self) -> None:
        if self.analyzer not in ANALYZER_NAMES:
            choices = ", ".join(ANALYZER_NAMES)
            raise InvalidInputError(
                f"there is no analyzer {self.analyzer!r}; choose from {choices}"
            )


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a folder")
    group.add_argument(
        "--analyzer", choices=ANALYZER_NAMES, help="what a word is (default: standard)"
    )
    group.add_argument(
        "--data-dir",
        type=Path,
        metavar="D",
        help="for indexes and stored data (default: under XDG_CACHE_HOME and XDG_DATA_HOME)",
    )


def corpus_from_arguments(path: str | None, arguments: argparse.Namespace) -> Corpus:
    if path == "":
        raise InvalidInputError("the folder's name is empty")
    return Corpus(
        None if path is None else Path(path),
        arguments.analyzer or Corpus.analyzer,
        arguments.data_dir,
    )
