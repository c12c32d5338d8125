"""`fuzzy-site`."""

import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

from fuzzy_engine.analyzers import ANALYZERS
from fuzzy_engine.documents import Document
from fuzzy_engine.listing import list_files, printable_name
from fuzzy_engine.readers import UnreadableError, decode_text, read_content
from fuzzy_protos.corpus import Corpus
from fuzzy_protos.errors import FuzzyError, InvalidInputError
from fuzzy_protos.results import Skipped
from fuzzy_protos.terminal import NoticeHandler
from fuzzy_server.coordinator import Coordinator
from fuzzy_server.site import reports
from fuzzy_server.site.flags import USAGE, Flags, parse_flags

log = logging.getLogger(__name__)

_ANALYZER = ANALYZERS["letters"]
_PAGES = ("*.[hH][tT][mM]", "*.[hH][tT][mM][lL]")


def main() -> int:
    logging.getLogger().addHandler(NoticeHandler("fuzzy-site"))
    if not sys.argv[1:] or {"-h", "-help", "--help"}.intersection(sys.argv[1:]):
        print(USAGE, end="")
        return 0
    try:
        _run(parse_flags(sys.argv[1:]))
    except KeyboardInterrupt:
        return 130
    except FuzzyError as error:
        log.error("%s", error)
        return 2
    except OSError as error:
        log.error("%s: %s", error.filename, error.strerror)
        return 2
    return 0


def _run(flags: Flags) -> None:
    lines = _read_queries(flags.query) if flags.query else []
    pages = []
    for item in _read_pages(flags.path, flags.threads) if flags.path else ():
        if isinstance(item, Skipped):
            log.warning("skipped %s: %s", *item)
        else:
            pages.append(item)
    with closing(Coordinator.in_memory(pages, _ANALYZER.name, flags.threads)) as coordinator:
        if flags.index:
            reports.write_json(flags.index, reports.inverted_index(coordinator))
        if flags.results:
            results = reports.rankings(coordinator, _ANALYZER, lines, exact=flags.exact)
            reports.write_json(flags.results, results)


def _read_queries(path: Path) -> list[str]:
    try:
        return decode_text(path.read_bytes()).splitlines()
    except UnreadableError as error:
        raise InvalidInputError(f"cannot read {path}: {error}") from error


def _read_pages(given: str, threads: int) -> list[Document | Skipped]:
    listing = list_files(Corpus(Path(given), include=_PAGES))
    is_folder, shown = Path(given).is_dir(), printable_name(given)

    def location(name: str) -> str:
        return f"{shown.rstrip('/')}/{name}" if is_folder else shown

    def read(name: str) -> list[Document | Skipped]:
        try:
            data = Path(listing.files[name].path).read_bytes()
        except OSError as error:
            return [Skipped(location(name), f"unreadable: {error.strerror}")]
        return list(read_content(data, location(name), media_type="text/html"))

    # The globs also let in any file in a folder that is named like a page.
    names = [
        name for name in listing.files if name.lower().endswith((".htm", ".html")) or not is_folder
    ]
    with ThreadPoolExecutor(threads) as pool:
        pages = list(chain.from_iterable(pool.map(read, names)))
    return [*pages, *(Skipped(location(name), reason) for name, reason in listing.skipped)]
