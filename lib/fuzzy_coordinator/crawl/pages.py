"""Resolves URLs, and extracts the links and text of fetched pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from yarl import URL

from fuzzy_core.errors import InvalidInputError
from fuzzy_documents.readers import UnreadableError
from fuzzy_documents.readers.formats import HTML, by_text
from fuzzy_documents.readers.guard import run_guarded
from fuzzy_documents.readers.html import page_text, page_title, parse_page
from fuzzy_documents.readers.limits import Allowance

HTML_TYPES = ("text/html", "application/xhtml+xml")
_LONGEST_URL = 4_096
_RAW_BYTES = re.compile("[\udc80-\udcff]+")


class Link(NamedTuple):
    url: URL
    text: str = ""


class Outline(NamedTuple):
    links: list[Link]  # in document order
    title: str = ""
    headings: Sequence[str] = ()
    text: str = ""


@dataclass
class Page:
    url: URL  # after redirects
    media_type: str
    charset: str
    data: bytes
    moved: bool = False  # whether the first redirect on the way was permanent

    def outline(self, *, with_text: bool = False) -> Outline | None:
        """Parse the page for its links, and optionally its text. Returns None if it is not HTML.

        Raises `UnreadableError` if parsing takes too much time or memory.
        """
        unlabelled = self.media_type == "application/octet-stream"
        sniffed = unlabelled and by_text(self.data[:4_096].decode("latin-1"), "html") == HTML
        if not sniffed and self.media_type not in HTML_TYPES:
            return None
        # The crawl waits for this, so a large page gets no more time or memory than a small one.
        found = list(run_guarded(partial(_outline, self, with_text), 0, Allowance(0)))
        return found[0] if found else None


def _outline(page: Page, with_text: bool) -> Iterator[Outline]:
    try:
        tree = parse_page(page.data, page.charset)
    except UnreadableError:
        return
    declared = tree.css_first("base[href]")
    base = (declared and resolve(page.url, declared.attributes["href"] or "")) or page.url
    links = [
        Link(url, anchor.text() if with_text else "")
        for anchor in tree.css("a[href], area[href]")
        if (url := resolve(base, anchor.attributes.get("href") or ""))
    ]
    outline = Outline(list(dict.fromkeys(links)))
    if with_text:
        headings = [node.text() for node in tree.css("h1, h2, h3, h4, h5, h6")]
        outline = Outline(outline.links, page_title(tree), headings, page_text(tree))
    yield outline


def resolve(base: URL, reference: str) -> URL | None:
    """Turn a link into an absolute http or https URL, or return None if it is not one.

    The fragment and any password are removed.
    """
    try:
        path, mark, query = reference.strip().partition("#")[0].partition("?")
        # Read a backslash as a slash, as browsers do. Bytes of a header that are not UTF-8 arrive
        # as lone surrogates.
        path = _RAW_BYTES.sub(lambda found: _escape(found[0]), path.replace("\\", "/"))
        url = base.join(URL(path)) if path else base
        if mark:  # a query's own escapes may be signed, so they stay as they are
            url = URL(f"{url.with_query(None)}?{_escape(query)}", encoded=True)
        if url.scheme not in ("http", "https") or not url.host or len(str(url)) > _LONGEST_URL:
            return None
        # Normalise the URL, so that one page has one address.
        url = url.with_user(None).with_port(None if url.is_default_port() else url.port)
        return url if url.raw_path != "/" else url.with_path("/", keep_query=True)
    except ValueError:
        return None


def _escape(text: str) -> str:
    return quote(text, "%/:?[]@!$&'()*+,;=", errors="surrogateescape")


def start_address(text: str) -> URL:
    if url := resolve(URL(), text):
        return url
    raise InvalidInputError(f"{text[:200]!r} is not a web address; start it with https://")
