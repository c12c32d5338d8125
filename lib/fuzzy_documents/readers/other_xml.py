"""Reads XML of any vocabulary as its text. It knows the commonest names of JATS and DocBook."""

from contextlib import AbstractContextManager, nullcontext
from itertools import count
from xml.etree.ElementTree import Element

from fuzzy_documents.composer import Composer
from fuzzy_documents.documents import Document
from fuzzy_documents.readers.equations import STACKED_MATHML, mathml_line
from fuzzy_documents.readers.flow import LONGEST_SCRIPT, Flow, names, note_label
from fuzzy_documents.readers.html import parse_markup, write_tree
from fuzzy_documents.readers.html_roles import find_roles
from fuzzy_documents.readers.xml_tree import Visit, content, text_in, walk

_UNSEEN = names("indexterm annotation binary binary-data binData style script")
_QUOTES = names("blockquote disp-quote epigraph")
_PREFORMATTED = names("pre preformat programlisting screen literallayout")
_BLOCKS = (
    _QUOTES
    | _PREFORMATTED
    | names(
        "p para simpara div title list list-item listitem li itemizedlist orderedlist table tr row "
        "fig figure caption verse-line line br break"
    )
)
_CELLS = names("td th mn")
# These may stand in mid-word, even where no bare text shows that their parent is prose.
_STYLES = names(
    "b i u em strong span italic bold underline sc emphasis sup sub superscript subscript"
)
_SCRIPTS = {"sup": True, "superscript": True, "sub": False, "subscript": False}
_NOTES = names("fn footnote")
_SECTIONS = names("sec section chapter appendix preface sect1 sect2 sect3 sect4 sect5 simplesect")
_FEED_TEXTS = names("description encoded content summary")


def read_other_xml(root: Element, origin: str) -> Document:
    composer = Composer()
    flow = Flow(composer)
    walk(root, _Writer(flow, root).visit)
    flow.end_block()
    paths = ("front//article-title", "title", "info/title", "bookinfo/title", "channel/title")
    title = next(filter(None, (text_in(root.find(path)) for path in paths)), "")
    return composer.document(origin, title)


class _Writer:
    def __init__(self, flow: Flow, root: Element) -> None:
        self._flow = flow
        self._feed = root.tag in ("rss", "feed", "RDF")
        self._parents = {child: parent for parent in root.iter() for child in parent}
        self._prose: set[Element] = set()  # has text of its own, or lies in a line of such text
        self._labels: dict[str, str] = {}
        self._numbers = count(1)

    def visit(self, element: Element) -> Visit:
        flow, tag = self._flow, element.tag
        if tag in _UNSEEN or self._write_whole(element):
            return
        parent = self._parents.get(element)
        inline = tag in _CELLS or (tag not in _BLOCKS and parent in self._prose)
        if inline or _has_text(element) or all(child.tag in _STYLES for child in element):
            self._prose.add(element)
        if not inline:
            flow.end_block()
        flow.preformatted += tag in _PREFORMATTED
        with self._span(element, parent):
            if tag in _CELLS:
                flow.add(" ")
            before = None
            for child in content(flow, element):
                # Two fields that touch, such as a surname and a given name, are two words.
                if before is not None and not before.tail and _are_fields(before, child):
                    flow.add(" ")
                yield (before := child)
            if tag in _CELLS:
                flow.add(" ")
        if not inline:
            flow.end_block()
        flow.preformatted -= tag in _PREFORMATTED

    def _span(self, element: Element, parent: Element | None) -> AbstractContextManager[None]:
        if element.tag in _NOTES:
            label = self._labels.get(element.get("id", "")) or element.findtext("label")
            return self._flow.within("note", note_label(label or str(next(self._numbers))))
        if element.tag in _QUOTES:
            return self._flow.within("quote")
        if parent is not None and element.tag == "title" and parent.tag in _SECTIONS:
            return self._flow.within("heading")
        if parent is not None and element.tag == "label" and parent.tag in _NOTES:
            return self._flow.within("number")
        return nullcontext()

    def _write_whole(self, element: Element) -> bool:
        flow, tag = self._flow, element.tag
        if self._feed and tag in _FEED_TEXTS and not len(element) and _holds_html(element):
            tree = parse_markup(element.text or "")
            flow.end_block()
            write_tree(flow, tree, find_roles(tree, {}))
            return True
        if tag in STACKED_MATHML:
            flow.add(f" {mathml_line(element)} ")
            return True
        if tag not in _SCRIPTS and tag not in ("xref", "page-number"):
            return False
        if len(text := text_in(element)) > LONGEST_SCRIPT:
            return False
        if tag == "page-number":  # a law report's star page
            flow.start_page(element.get("label") or text.strip("* "))
            flow.aside("number", text)
        elif tag == "xref":
            if not self._is_marker(element):
                return False
            self._labels[element.get("rid", "")] = note_label(text)
            flow.aside("marker", text, note_label(text))
        elif element.find("xref") is None:
            flow.script(text, raised=_SCRIPTS[tag])
        else:
            return False
        return True

    def _is_marker(self, link: Element) -> bool:
        raised = link.find("sup") is not None or self._parents.get(link, link).tag == "sup"
        return raised or link.get("ref-type") in ("fn", "table-fn")


def _has_text(element: Element) -> bool:
    return any(text and not text.isspace() for text in (element.text, *(e.tail for e in element)))


def _are_fields(*elements: Element) -> bool:
    return not any(
        each.tag in _STYLES or each.tag in _NOTES or each.tag == "xref" for each in elements
    )


def _holds_html(element: Element) -> bool:
    """Whether a feed's element may contain HTML. Atom declares it, and in RSS it always may."""
    return element.tag in ("description", "encoded") or "html" in element.get("type", "")
