"""Reads HTML and XHTML."""

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from fuzzy_engine.sources.composer import Composer
from fuzzy_engine.sources.documents import Document
from fuzzy_engine.sources.readers import limits
from fuzzy_engine.sources.readers.text import decode_text


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Ruby readings (`rt`, `rp`) would interrupt the words that they gloss.
_UNSEEN = _names("head title script style template iframe noembed noframes rt rp -comment")
_PREFORMATTED = _names("pre textarea listing plaintext xmp")
_BLOCKS = _PREFORMATTED | _names(
    "address article aside blockquote br caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "optgroup option p search section summary table tr ul"
)
# These share a line with their neighbours, but not a word.
_BOXES = _names("td th button select input svg text")

_SPACES = re.compile(r"[\t\n\r\f][ \t\n\r\f]*| [ \t\n\r\f]+")
_XML_START = re.compile(r"<\?xml|<html[^>]*\sxmlns=")
_XML_ONLY = re.compile(
    r"<(title|script|style|template|textarea|iframe|pre|rt|rp)(?:\s[^<>]*)?/>"
    r"|<!\[CDATA\[(.*?)(?:\]\]>|\Z)",
    re.DOTALL,
)


def read_html(markup: str, origin: str) -> Document:
    tree = parse_markup(markup)
    return Document(origin, page_text(tree), title=page_title(tree))


def parse_page(data: bytes, charset: str = "", *, xml: bool = False) -> LexborHTMLParser:
    """The tree of a page. One thread at a time may use it."""
    return parse_markup(decode_text(data, charset), xml=xml)


def parse_markup(markup: str, *, xml: bool = False) -> LexborHTMLParser:
    """As `parse_page`, for decoded text. XHTML that declares itself needs no `xml`."""
    limits.check_size(len(markup), limits.MOST_MARKUP_BYTES)
    if xml or _XML_START.search(markup, endpos=1024):
        markup = _XML_ONLY.sub(_as_html, markup)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def page_title(tree: LexborHTMLParser) -> str:
    title = tree.css_first("title:not(svg title)")
    return " ".join(title.text().split()) if title else ""


def page_text(tree: LexborHTMLParser) -> str:
    """What a browser shows, a block a line."""
    lines: list[str] = []
    line: list[str] = []
    preformatted = 0

    def end_line() -> None:
        text = "".join(line)
        line.clear()
        text = text.strip("\n") if preformatted else _SPACES.sub(" ", text).strip(" ")
        if text:
            lines.append(text)

    for node, tag, opening in _walk(tree.root):
        if tag == "-text":
            line.append(node.text_content or "")
        elif tag in _BLOCKS:
            end_line()
            if tag in _PREFORMATTED:
                preformatted += 1 if opening else -1
        elif tag in _BOXES:
            line.append(" ")
    end_line()
    return "\n".join(lines)


def _walk(node: LexborNode | None) -> Iterator[tuple[LexborNode, str, bool]]:
    """Each text once, and each element as it opens and closes. Pages nest too deep to recurse."""
    parents: list[tuple[LexborNode, str]] = []
    while node is not None or parents:
        if node is None:
            node, tag = parents.pop()
            yield node, tag, False
        elif (tag := node.tag or "") not in _UNSEEN:
            yield node, tag, True
            if tag != "-text":
                parents.append((node, tag))
                node = node.first_child
                continue
        node = node.next


def _as_html(found: re.Match[str]) -> str:
    """To an HTML parser, `<title/>` swallows the rest of the page and CDATA is a comment."""
    return f"{found[0][:-2]}></{found[1]}>" if found[1] else escape(found[2], quote=False)


def write_html(composer: Composer, markup: str) -> None:
    """Adds what a browser shows of `markup` to a document."""
    composer.write(page_text(parse_markup(markup)))
