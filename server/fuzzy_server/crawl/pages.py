"""Addresses, and what was fetched from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser
from yarl import URL

from fuzzy_engine.sources.readers import UnreadableError
from fuzzy_engine.sources.readers.formats import HTML, by_text
from fuzzy_engine.sources.readers.html import parse_page
from fuzzy_protos.errors import InvalidInputError

HTML_TYPES = ("text/html", "application/xhtml+xml")
_LONGEST_URL = 4_096
_RAW_BYTES = re.compile("[\udc80-\udcff]+")


class Link(NamedTuple):
    url: URL
    text: str = ""


@dataclass
class Page:
    url: URL  # after redirects
    media_type: str
    charset: str
    data: bytes
    moved: bool = False  # whether the first redirect on the way was permanent

    @cached_property
    def tree(self) -> LexborHTMLParser | None:
        unlabelled = self.media_type == "application/octet-stream"
        sniffed = unlabelled and by_text(self.data[:4_096].decode("latin-1"), "html") == HTML
        try:
            return (
                parse_page(self.data, self.charset)
                if sniffed or self.media_type in HTML_TYPES
                else None
            )
        except UnreadableError:
            return None

    def links(self) -> Iterator[Link]:
        """In document order."""
        if self.tree is None:
            return
        declared = self.tree.css_first("base[href]")
        base = (declared and resolve(self.url, declared.attributes["href"] or "")) or self.url
        for anchor in self.tree.css("a[href], area[href]"):
            if url := resolve(base, anchor.attributes.get("href") or ""):
                yield Link(url, anchor.text())


def resolve(base: URL, reference: str) -> URL | None:
    """An http or https address with no fragment and no password, or None."""
    try:
        path, mark, query = reference.strip().partition("#")[0].partition("?")
        # As browsers do. Bytes of a header that are not UTF-8 arrive as lone surrogates.
        path = _RAW_BYTES.sub(lambda found: _escape(found[0]), path.replace("\\", "/"))
        url = base.join(URL(path)) if path else base
        if mark:  # a query's own escapes may be signed, so they stay as they are
            url = URL(f"{url.with_query(None)}?{_escape(query)}", encoded=True)
        if url.scheme not in ("http", "https") or not url.host or len(str(url)) > _LONGEST_URL:
            return None
        # Written one way, so that one page has one address.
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
