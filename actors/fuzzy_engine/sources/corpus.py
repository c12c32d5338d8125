"""Which files make a corpus and how they are read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import several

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
        vars(self).update(include=several(self.include), exclude=several(self.exclude))
        if self.analyzer not in ANALYZER_NAMES:
            choices = ", ".join(ANALYZER_NAMES)
            raise InvalidInputError(
                f"there is no analyzer {self.analyzer!r}; choose from {choices}"
            )

    def describe(self) -> dict[str, Any]:
        """Everything that decides what an index of it holds."""
        return vars(self) | {"path": self.path and str(self.path.resolve()), "data_dir": None}


def to_path(name: str | Path) -> Path:
    """An empty name is usually an unset variable, and must not mean the current folder."""
    if name == "":
        raise InvalidInputError("the name of the file or folder is empty")
    return Path(name)
