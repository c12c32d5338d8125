"""Which files make a corpus and how they are read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypedDict, cast

from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import check_text, several

ANALYZER_NAMES = ("standard", "ascii", "letters")
_MOST_OPTION_CHARACTERS = 1_000


class ReadingOptions(TypedDict, total=False):
    text_field: str  # of a record, or a table's column
    id_field: str
    encoding: str  # for files whose encoding would be a guess


def reading_options(values: Mapping[str, Any]) -> ReadingOptions:
    """Those among `values` that are given, checked."""
    given = {name: values[name] for name in ReadingOptions.__annotations__ if values.get(name)}
    for name, value in given.items():
        check_text(name, value, _MOST_OPTION_CHARACTERS)
    if encoding := given.get("encoding"):
        from fuzzy_engine.sources.readers.text import codec_named

        if not codec_named(encoding):
            raise InvalidInputError(
                f"there is no encoding {encoding!r}; name one such as windows-1252 or shift_jis"
            )
    return cast(ReadingOptions, given)


@dataclass(frozen=True)
class Corpus:
    path: Path | None = None  # a folder or a single file
    analyzer: str = ANALYZER_NAMES[0]
    data_dir: Path | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hidden: bool = False
    follow_links: bool = False
    text_field: str = ""
    id_field: str = ""
    encoding: str = ""
    metadata: str | Path | None = None  # a table of fields for its documents

    def __post_init__(self) -> None:
        vars(self).update(include=several(self.include), exclude=several(self.exclude))
        reading_options(vars(self))
        if self.metadata is not None:
            to_path(self.metadata)
        if self.analyzer not in ANALYZER_NAMES:
            choices = ", ".join(ANALYZER_NAMES)
            raise InvalidInputError(
                f"there is no analyzer {self.analyzer!r}; choose from {choices}"
            )

    def anchored(self) -> Self:
        """The same corpus to a process in another folder."""
        given = {name: vars(self)[name] for name in ("path", "data_dir", "metadata")}
        return replace(self, **{k: Path(v).absolute() for k, v in given.items() if v})  # type: ignore[arg-type]

    def describe(self) -> dict[str, Any]:
        """Everything that decides what an index of it holds. It names the index's folder."""
        unset = ReadingOptions.__annotations__.keys() - reading_options(vars(self)).keys()
        about = {name: value for name, value in vars(self).items() if name not in unset}
        if catalog := about.pop("metadata"):
            about["metadata"] = str(Path(catalog).resolve())
        return about | {"path": self.path and str(self.path.resolve()), "data_dir": None}


def to_path(name: str | Path) -> Path:
    """An empty name is usually an unset variable, and must not mean the current folder."""
    if name == "":
        raise InvalidInputError("the name of the file or folder is empty")
    return Path(name)
