"""The pages that `fuzzy-site` indexes: from files, or from a crawl."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from fuzzy_engine.sources.corpus import Corpus
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.listing import list_files, printable_name
from fuzzy_engine.sources.readers import read_content
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.results import Skipped

_PAGES = ("*.[hH][tT][mM]", "*.[hH][tT][mM][lL]")


def read_pages(given: str, threads: int) -> list[Document | Skipped]:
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


def crawl_pages(url: str, limit: int) -> Iterator[Document | Skipped]:
    from fuzzy_server.crawl.fetcher import Rules
    from fuzzy_server.crawl.guard import CrawlPolicy
    from fuzzy_server.crawl.loop import BreadthFirst, crawl
    from fuzzy_server.crawl.pages import start_address

    start = start_address(url)
    guard = CrawlPolicy.NAMED.guard([start.raw_host or ""])
    rules = Rules(may_connect=guard, wanted="text/html".__eq__)
    for address, page, problem in crawl(BreadthFirst(start, limit), rules, Deadline()):
        if page:
            yield from read_content(
                page.data, str(page.url), media_type="text/html", charset=page.charset
            )
        elif address == start:
            raise InvalidInputError(f"cannot fetch {start}: {problem}")
        else:
            yield Skipped(str(address), problem)
