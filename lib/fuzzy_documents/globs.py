"""Globs for choosing files and sources, written as in .gitignore.

An archive counts as a folder, so `a.zip#b.txt` also matches what `a.zip/b.txt` would. Names are
compared in NFC, as a keyboard and a file system may spell one accented letter differently.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from fuzzy_core.errors import InvalidInputError

_ARCHIVE_ENDING = r"(?i:\.(?:zip|tgz|tar(?:\.\w+)?))"
_INTO_ARCHIVE = re.compile(rf"({_ARCHIVE_ENDING})#")
_AFTER_ARCHIVE = re.compile(rf"({_ARCHIVE_ENDING})[#/]")


class SourceMatcher(Protocol):
    def __call__(self, source: str, origin: str = "") -> bool:
        """`origin` is the source's file, if that is known. A "#" in its name starts no record."""


def composed(name: str) -> str:
    """A name in NFC."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def has_archive_ending(name: str) -> bool:
    return bool(re.search(f"{_ARCHIVE_ENDING}$", name))


def glob_matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """Whether a relative path, or a folder that holds it, matches. A folder's path ends in "/"."""
    if not globs:
        return lambda _path: False
    from pathspec import GitIgnoreSpec  # most runs have no globs, and need not load it

    # There, a leading "#" would start a comment and "./" would match nothing.
    lines = [re.sub(r"^\./", "/", re.sub("^#", r"\\#", composed(glob))) for glob in globs]
    try:
        as_written = GitIgnoreSpec.from_lines(lines)
        as_folders = GitIgnoreSpec.from_lines(map(_as_folders, lines))
    except ValueError as error:
        raise InvalidInputError(f"a glob is malformed: {error}") from error

    def matches(path: str) -> bool:
        path = composed(path)
        if "#" in path and (found := as_folders.check_file(_as_folders(path)).include) is not None:
            return found
        return as_written.match_file(path)

    return matches


def file_chooser(include: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    """Whether `--include` and `--exclude` choose a file, or an archive's member."""
    included, excluded = glob_matcher(include), glob_matcher(exclude)
    if not include:
        return lambda path: not excluded(path)
    # To reach `a.zip#b.txt`, `a.zip` must be opened.
    archives = [
        glob[: mark.end(1)]
        for glob in include
        for mark in _AFTER_ARCHIVE.finditer(glob)
        if not glob.startswith("!")
    ]
    is_opened = glob_matcher(archives)
    return lambda path: (
        (included(path) or (is_opened(path) and has_archive_ending(path))) and not excluded(path)
    )


def source_matcher(glob: str) -> SourceMatcher:
    """As `glob_matcher`, for sources: these may be URLs, and may be given just as they are.

    A record matches if its file does, in an archive too.
    """
    glob = composed(glob)
    # Plain names are far quicker than patterns, and a batch of quotes may claim a thousand.
    plain = _plain_name(glob)
    pattern = glob_matcher([glob.replace("://", ":/")] * (plain is None))

    def matches_name(name: str) -> bool:
        if plain is None:
            return name == glob or pattern(name.replace("://", ":/"))
        for path in (name, _as_folders(name)) if "#" in name else (name,):
            if glob.startswith("/"):
                if f"/{path.strip('/')}/".startswith(f"/{plain}/"):
                    return True
            elif f"/{plain}/" in f"/{path}/":
                return True
        return name == glob

    def matches(source: str, origin: str = "") -> bool:
        return any(matches_name(composed(name)) for name in enclosing_names(source, origin))

    return matches


def enclosing_names(source: str, origin: str = "") -> Iterator[str]:
    """The names of what holds a source, outermost first, and then its own.

    For `a.zip#r.jsonl#7` these are `a.zip`, `a.zip#r.jsonl` and `a.zip#r.jsonl#7`.
    """
    end = source.find("#", max(len(origin), 1))
    while end > 0:
        yield source[:end]
        end = source.find("#", end + 1)
    yield source


def _as_folders(name: str) -> str:
    return _INTO_ARCHIVE.sub(r"\1/", name)


def _plain_name(glob: str) -> str | None:
    is_pattern = re.search(r"[*?\[]|^\./", re.sub(r"\\.", "", glob))
    return None if is_pattern else re.sub(r"\\(.)", r"\1", glob).strip("/")


def literal_starts(glob: str) -> tuple[str, ...]:
    """Every source that matches starts, in NFC, with one of these. There may be none to give."""
    glob = composed(glob)
    if not (name := glob.startswith("/") and _plain_name(glob)):
        return ()
    if folder := re.search(f"{_ARCHIVE_ENDING}(?=/)", name):  # a source may have "#" there
        name = name[: folder.end()]
    return name, "/" + name, "//", glob


def exact_glob(source: str) -> str:
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", source)


def literal_part(glob: str) -> str:
    """Some text that every source which matches must hold, in NFC. It may be empty."""
    parts = re.split(r"\\.|\[.*\]|[*?/#\[\s]", composed(glob))
    return max((part for part in parts if part.strip(".")), key=len, default="")
