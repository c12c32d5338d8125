"""Views of what a reader made of a file."""

from fuzzy_core.asides import blanked, closed_up
from fuzzy_documents.documents import Document
from fuzzy_documents.readers import read_content


def items(data, name):
    return list(read_content(data.encode() if isinstance(data, str) else data, name))


def document_of(data, name):
    [document] = items(data, name)
    assert isinstance(document, Document), document
    return document


def body_of(document):
    return " ".join(closed_up(blanked(document.text, document.asides)).split())


def asides_of(document, *kinds):
    asides = (each for each in document.asides if each.kind in kinds)
    return [(each.kind, each.label, document.text[each.start : each.end]) for each in asides]


def outline_of(document):
    return [(kind, document.text[start:end]) for start, end, kind in document.outline]
