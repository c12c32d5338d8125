"""Edits XML at byte offsets, since writing a tree out again would change the rest of it."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

_START_TAG = re.compile(rb"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
# A package's parts are in UTF-8 or UTF-16. These codecs keep the byte order mark.
_WIDE = {
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})


def escaped(text: str) -> bytes:
    """Escape `text` for XML as ASCII bytes, which are valid whatever encoding a part declares."""
    return text.translate(_ESCAPES).encode("ascii", "xmlcharrefreplace")


@dataclass(eq=False, slots=True)
class Node:
    """An XML element, with the byte offsets of its tags."""

    name: str  # with its prefix
    attributes: dict[str, str]
    parent: "Node | None"
    start: int
    inside: int  # where its start tag ends
    closing: int = 0  # where its end tag starts; `end` if it has none
    end: int = 0
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """The element's namespace prefix with its colon, such as "w:", or "" if it has none."""
        return self.name.removesuffix(self.tag)

    def lineage(self) -> Iterator["Node"]:
        """Yield this element, and then each of its ancestors up to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Part:
    """One XML file of a DOCX: its elements in order, and edits to it, which must not overlap."""

    def __init__(self, data: bytes) -> None:
        self._codec = _WIDE.get(data[:2])
        self.data = data.decode(self._codec).encode() if self._codec else data
        self.nodes = _parse(self.data, "utf-8" if self._codec else None)
        self.root = self.nodes[0]
        self._edits: list[tuple[int, int, bytes]] = []

    def replace(self, start: int, end: int, markup: bytes) -> None:
        self._edits.append((start, end, markup))

    def insert(self, at: int, markup: bytes) -> None:
        self.replace(at, at, markup)

    def append(self, parent: Node, markup: bytes) -> None:
        """Add `markup` as the last content of `parent`. Call this at most once for each parent."""
        if parent.closing < parent.end:
            self.insert(parent.closing, markup)
        else:
            self.replace(parent.end - 2, parent.end, b">%b</%b>" % (markup, parent.name.encode()))

    def edited(self) -> bytes:
        """Return the file's bytes with all the edits applied."""
        pieces, done = list[bytes](), 0
        for start, end, markup in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += self.data[done:start], markup
            done = end
        data = b"".join([*pieces, self.data[done:]])
        return data.decode().encode(self._codec) if self._codec else data


def _parse(data: bytes, encoding: str | None) -> list[Node]:
    parser = expat.ParserCreate(encoding)
    nodes: list[Node] = []
    unclosed: list[Node] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = _START_TAG.match(data, parser.CurrentByteIndex)
        assert tag
        node = Node(name, attributes, unclosed[-1] if unclosed else None, *tag.span())
        if node.parent:
            node.parent.children.append(node)
        nodes.append(node)
        unclosed.append(node)

    def end(_name: str) -> None:
        node = unclosed.pop()
        if data.endswith(b"/>", 0, node.inside):
            node.closing = node.end = node.inside
        else:
            node.closing = parser.CurrentByteIndex
            node.end = data.index(b">", node.closing) + 1

    def add_text(text: str) -> None:
        if not unclosed[-1].children:
            unclosed[-1].text += text

    def refuse(*_declaration: object) -> None:
        raise ValueError("a part has a DTD, which Word refuses too")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = add_text, refuse
    parser.Parse(data, True)
    return nodes
