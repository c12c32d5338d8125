"""The pages that `fuzzy-site` indexes: from files, or from a crawl."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.results import Skipped
from fuzzy_documents.corpus import Corpus
from fuzzy_documents.documents import Document
from fuzzy_documents.listing import list_files, printable_name
from fuzzy_documents.readers import limits
from fuzzy_documents.readers.errors import UnreadableError, reading
from fuzzy_documents.readers.guard import run_guarded
from fuzzy_documents.readers.html import page_title, parse_page, text_parted_at_tags

_PAGES = ("*.[hH][tT][mM]", "*.[hH][tT][mM][lL]")


def read_pages(given: str, threads: int) -> list[Document | Skipped]:
    """Read the HTML file at a path, or every one under a folder."""
    listing = list_files(Corpus(Path(given), include=_PAGES))
    is_folder, shown = Path(given).is_dir(), printable_name(given)

    def location(name: str) -> str:
        return f"{shown.rstrip('/')}/{name}" if is_folder else shown

    def read(name: str) -> Document | Skipped:
        try:
            data = Path(listing.files[name].path).read_bytes()
        except OSError as error:
            return Skipped(location(name), f"unreadable: {error.strerror}")
        return _read_page(data, location(name))

    # The globs also let in any file in a folder that is named like a page.
    names = [
        name for name in listing.files if name.lower().endswith((".htm", ".html")) or not is_folder
    ]
    with ThreadPoolExecutor(threads) as pool:
        pages = list(pool.map(read, names))
    return [*pages, *(Skipped(location(name), reason) for name, reason in listing.skipped)]


def crawl_pages(url: str, limit: int) -> Iterator[Document | Skipped]:
    """Fetch and read up to `limit` pages of a site, starting from `url`."""
    from fuzzy_coordinator.crawl.fetcher import Rules
    from fuzzy_coordinator.crawl.guard import CrawlPolicy
    from fuzzy_coordinator.crawl.loop import BreadthFirst, crawl
    from fuzzy_coordinator.crawl.pages import start_address

    start = start_address(url)
    guard = CrawlPolicy.NAMED.guard([start.raw_host or ""])
    rules = Rules(may_connect=guard, wanted="text/html".__eq__)
    for address, page, problem in crawl(BreadthFirst(start, limit), rules, Deadline()):
        if page:
            yield _read_page(page.data, str(page.url), page.charset)
        elif address == start:
            raise InvalidInputError(f"cannot fetch {start}: {problem}")
        else:
            yield Skipped(str(address), problem)


def _read_page(data: bytes, origin: str, charset: str = "") -> Document | Skipped:
    work = partial(_parse, data, origin, charset)
    try:
        (document,) = run_guarded(work, len(data), limits.Allowance(len(data)))
    except UnreadableError as error:
        return Skipped(origin, error.reason)
    return document


def _parse(data: bytes, origin: str, charset: str) -> Iterator[Document]:
    """Read an HTML page so that every tag separates words, and nothing is set aside."""
    with reading("HTML"):
        tree = parse_page(data, charset)
        text = text_parted_at_tags(tree)
    limits.check_words(text)
    yield Document(origin, text, title=page_title(tree)[: limits.MOST_LABEL_CHARACTERS])
