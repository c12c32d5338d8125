"""Globs for choosing files and sources, written as in .gitignore."""

import re
from collections.abc import Callable, Sequence

from fuzzy_protos.errors import InvalidInputError


def glob_matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """Whether a relative path, or a folder that holds it, matches. A folder's path ends in "/"."""
    if not globs:
        return lambda _path: False
    from pathspec import GitIgnoreSpec  # most runs have no globs, and need not load it

    # There, a leading "#" would start a comment and "./" would match nothing.
    lines = [re.sub(r"^\./", "/", re.sub("^#", r"\\#", glob)) for glob in globs]
    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except ValueError as error:
        raise InvalidInputError(f"a glob is malformed: {error}") from error


def source_matcher(glob: str) -> Callable[[str], bool]:
    """As `glob_matcher`, for sources: these may be URLs, and may be given just as they are."""
    # Plain names are far quicker than patterns, and a batch of quotes may claim a thousand.
    if (plain := _plain_name(glob)) is not None:
        name = f"/{plain}/"
        if glob.startswith("/"):
            return lambda source: source == glob or f"/{source.strip('/')}/".startswith(name)
        return lambda source: source == glob or name in f"/{source}/"
    matches = glob_matcher([glob.replace("://", ":/")])
    return lambda source: source == glob or matches(source.replace("://", ":/"))


def _plain_name(glob: str) -> str | None:
    is_pattern = re.search(r"[*?\[]|^\./", re.sub(r"\\.", "", glob))
    return None if is_pattern else re.sub(r"\\(.)", r"\1", glob).strip("/")


def literal_starts(glob: str) -> tuple[str, ...]:
    """Every source that matches starts with one of these. There are none if that is unknown."""
    name = glob.startswith("/") and _plain_name(glob)
    return (name, "/" + name, "//", glob) if name else ()


def exact_glob(source: str) -> str:
    return "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", source)


def literal_part(glob: str) -> str:
    """Some text that every source which matches must hold. It may be empty."""
    parts = re.split(r"\\.|\[.*\]|[*?/\[\s]", glob)
    return max((part for part in parts if part.strip(".")), key=len, default="")
