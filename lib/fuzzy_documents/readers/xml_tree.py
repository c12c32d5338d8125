"""Parses XML with no entity expansion and no outside reference, and walks it to any depth."""

import re
from collections.abc import Callable, Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fuzzy_documents.readers.errors import UnreadableError
from fuzzy_documents.readers.flow import Flow

# Writes an element, and yields each child at the moment when that is to be written.
Visit = Iterator[Element]

_REFERENCE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#)(?:([^\s&;<>\"']+);)?", re.DOTALL)


def parse_xml(markup: str) -> tuple[Element, set[str]]:
    """Parse XML. Returns the root, with tag prefixes removed, and the entities left unexpanded."""
    unknown = set()

    def settle(found: re.Match[str]) -> str:
        if found[0][0] == "<":
            return found[0]
        if characters := html5.get(f"{found[1]};"):
            return "".join(f"&#{ord(each)};" for each in characters)
        if found[1]:
            unknown.add(found[0])
        return "&#38;" + found[0][1:]

    # The parser meets no reference, so it has nothing to expand. It is not told of namespaces,
    # since JATS and DocBook declare their prefixes in a DTD, which is never fetched.
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(_REFERENCE.sub(settle, markup) if "&" in markup else markup, True)
    except expat.ExpatError as error:
        problem = f"{expat.ErrorString(error.code)} at line {error.lineno}"
        raise UnreadableError(f"damaged: not a valid XML file: {problem}") from error
    root = builder.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
    return root, unknown


def walk(root: Element, visit: Callable[[Element], Visit]) -> None:
    visits = [visit(root)]
    while visits:
        if (child := next(visits[-1], None)) is None:
            visits.pop()
        else:
            visits.append(visit(child))


def content(flow: Flow, element: Element) -> Visit:
    flow.add(element.text or "")
    for child in element:
        yield child
        flow.add(child.tail or "")


def text_in(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())
