"""The flags of `fuzzy-site`. Each is `-name`, with or without a value, in any order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import DEFAULT_CRAWL_LIMIT, check_range

USAGE = """\
usage: fuzzy-site [-path P] [-url U] [-limit N] [-index [F]] [-query F] [-exact] [-results [F]]
                  [-threads [N]] [-port [N]]

  -path P       an HTML file, or a folder to search for .html and .htm files
  -url U        crawl from U, on its own site
  -limit N      try at most N addresses (default: 50)
  -index [F]    write each word's positions as JSON (default: index.json)
  -query F      rank the pages for each line of F
  -exact        match whole words, not prefixes
  -results [F]  write the rankings as JSON (default: results.json)
  -threads [N]  use N threads (default: 5; without the flag, 1)
  -port [N]     then serve the web page on loopback (default: 8080)
"""
_NAMES = frozenset(re.findall(r"^  (-\w+)", USAGE, re.MULTILINE))
_MOST_THREADS = 256


@dataclass(frozen=True)
class Flags:
    path: str | None  # as given, since locations begin with it
    url: str | None
    limit: int
    index: Path | None
    query: Path | None
    exact: bool
    results: Path | None
    threads: int
    port: int | None

    def __post_init__(self) -> None:
        check_range("-port", self.port, 1, 65_535)


def parse_flags(argv: Sequence[str]) -> Flags:
    given: dict[str, str | None] = {}
    last = None
    for argument in argv:
        if argument in _NAMES:
            given[last := argument] = None
        elif last and last != "-exact" and not re.match(r"-+[a-z]", argument):
            given[last], last = argument, None
        else:
            raise InvalidInputError(f"{argument!r} is not a flag (see `fuzzy-site -help`)")

    def needed(name: str) -> str | None:
        if name in given and not given[name]:
            raise InvalidInputError(f"{name} needs a value")
        return given.get(name)

    def output(name: str, default: str) -> Path | None:
        return Path(given[name] or default) if name in given else None

    def number(name: str, default: int) -> int:
        text = given.get(name) or ""
        return int(text) if re.fullmatch("[0-9]{1,9}", text) and int(text) else default

    query = needed("-query")
    return Flags(
        path=needed("-path"),
        url=needed("-url"),
        limit=number("-limit", DEFAULT_CRAWL_LIMIT),
        port=number("-port", 8080) if "-port" in given else None,
        index=output("-index", "index.json"),
        query=Path(query) if query else None,
        exact="-exact" in given,
        results=output("-results", "results.json"),
        threads=min(number("-threads", 5), _MOST_THREADS) if "-threads" in given else 1,
    )
