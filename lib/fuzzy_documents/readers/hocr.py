"""Reads hOCR, the HTML in which OCR programs describe pages."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from fuzzy_documents.documents import Document
from fuzzy_documents.readers.scanned_pages import (
    Block,
    BlockKind,
    Line,
    Raised,
    ScannedPage,
    compose_pages,
)

_LINES = ".ocr_line, .ocrx_line"
_WORDS = ".ocrx_word, .ocr_word"
_KINDS: dict[str, BlockKind] = {
    "ocr_header": "head",
    "ocr_footer": "head",
    "ocr_pageno": "number",
    "ocr_footnote": "note",
    "ocr_title": "heading",
}
_ALTERNATIVES = ("lstm_choices", "symbol", "timestep")  # the ids that Tesseract gives them
_PRINTED_NUMBER = re.compile(r'\blpageno\s+"?([^";]*)')


def is_hocr(tree: LexborHTMLParser) -> bool:
    return tree.css_first(".ocr_page") is not None


def read_hocr(tree: LexborHTMLParser, origin: str, title: str) -> Document:
    pages = []
    for page in tree.css(".ocr_page"):
        number = _PRINTED_NUMBER.search(page.attributes.get("title") or "")
        pages.append(ScannedPage(list(_blocks(page)), number[1].strip() if number else ""))
    return compose_pages(pages, origin, title)


def _blocks(page: LexborNode) -> Iterator[Block]:
    """Yield the blocks of text on an hOCR page, one for each element that holds lines."""
    waiting: list[tuple[LexborNode, BlockKind]] = [(page, "body")]
    block, holder = Block("body", []), None
    while waiting:
        node, kind = waiting.pop()
        name = (node.attributes.get("class") or "").strip() if node.is_element_node else ""
        # Tesseract calls a line of a heading `ocr_header`, and gives it words but no lines.
        line = _is_line(node)
        own = kind if line and name == "ocr_header" else _KINDS.get(name, kind)
        if not line:
            waiting += [(child, own) for child in node.iter(include_text=True)][::-1]
        elif node.tag not in ("script", "style", "-comment") and (pieces := _line(node)):
            if (here := (node.parent and node.parent.mem_id, own)) != holder:
                yield block
                block, holder = Block(own, []), here
            block.lines.append(pieces)
    yield block


def _is_line(node: LexborNode) -> bool:
    if not node.is_element_node:
        return True
    # A query also tries the element that it starts from.
    inner = (each for each in node.css(f"{_LINES}, .ocr_par, br") if each.mem_id != node.mem_id)
    if next(inner, None):
        return False
    word = node.css_first(_WORDS)
    return not word or node.tag != "div" or bool(word.parent and word.parent.mem_id == node.mem_id)


def _line(node: LexborNode) -> Line:
    words = node.css(_WORDS) if node.is_element_node else []
    if not words:
        return [text] if (text := " ".join(node.text().split())) else []
    line: Line = []
    for word in words:
        if line:
            line.append(" ")
        for part in word.iter(include_text=True):
            # Alternative readings are in `del`, or in spans of their own.
            if not (part.is_element_node and (part.id or "").startswith(_ALTERNATIVES)):
                best = part.css_first("ins") if part.is_element_node else None
                text = " ".join((best or part).text().split())
                line.append(Raised(text) if part.tag == "sup" and text else text)
    return line
