"""Which files make a corpus and how they are read, with the flags that both programs take."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzzy_protos.errors import InvalidInputError

ANALYZER_NAMES = ("standard", "ascii", "letters")


@dataclass(frozen=True)
class Corpus:
    path: Path | None = None  # a folder or a single file
    analyzer: str = ANALYZER_NAMES[0]
    data_dir: Path | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hidden: bool = False
    follow_links: bool = False

    def __post_init__(self) -> None:
        if self.analyzer not in ANALYZER_NAMES:
            choices = ", ".join(ANALYZER_NAMES)
            raise InvalidInputError(
                f"there is no analyzer {self.analyzer!r}; choose from {choices}"
            )

    def describe(self) -> dict[str, Any]:
        """Everything that decides what an index of it holds."""
        return vars(self) | {"path": self.path and str(self.path.resolve()), "data_dir": None}


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("indexing")
    group.add_argument(
        "--analyzer", choices=ANALYZER_NAMES, help="what a word is (default: standard)"
    )
    group.add_argument(
        "--data-dir",
        type=Path,
        metavar="D",
        help="for indexes and stored data (default: under XDG_CACHE_HOME and XDG_DATA_HOME)",
    )
    add_file_choice_arguments(parser)


def add_file_choice_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("choosing files").add_argument
    add(
        "--include", action="append", default=[], metavar="GLOB", help="read only these; repeatable"
    )
    add(
        "--exclude", action="append", default=[], metavar="GLOB", help="leave these out; repeatable"
    )
    add("--hidden", action="store_true", help="read hidden folders too")
    add("--follow-links", action="store_true", help="follow links that lead out of the folder")


def corpus_from_arguments(path: str | None, arguments: argparse.Namespace) -> Corpus:
    return Corpus(
        None if path is None else to_path(path),
        arguments.analyzer or Corpus.analyzer,
        arguments.data_dir,
        tuple(arguments.include),
        tuple(arguments.exclude),
        arguments.hidden,
        arguments.follow_links,
    )


def to_path(name: str | Path) -> Path:
    """An empty name is usually an unset variable, and must not mean the current folder."""
    if name == "":
        raise InvalidInputError("the name of the file or folder is empty")
    return Path(name)
