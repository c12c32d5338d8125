"""Writes an equation, in Office's markup or in MathML, on one line."""

from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from fuzzy_documents.composer import RAISED
from fuzzy_documents.readers.docx_styles import attribute
from fuzzy_documents.readers.paragraphs import Contents, Paragraph, Piece

GAP = Piece("", "gap")
# Read as plain text, these would lose what their numbers mean.
STACKED_MATHML = frozenset({"mfrac", "msup", "msubsup", "msqrt", "mroot"})
STRUCTURES = frozenset({"f", "sup", "sub", "lim", "rad", "d", "nary", "func", "m", "eqArr"})


def office_math(element: Element, read: Callable[[Element], list[Piece]]) -> list[Piece]:
    """Write one Office Math structure, such as a fraction or a root, as pieces of text on a line.

    The element's tag is one of `STRUCTURES`. `read` gives the pieces of an element's children.
    """

    def part(tag: str) -> list[Piece]:
        return [piece for child in element.findall(tag) for piece in read(child)]

    def sign(name: str, default: str) -> Piece:
        return Piece(attribute(element.find(f"{element.tag}Pr/{name}"), default=default))

    match element.tag:
        case "f":
            return _fraction(part("num"), part("den"))
        case "sup":
            return _power(read(element))
        case "sub" | "lim":
            return _index(read(element))
        case "rad":
            return _root(part("e"), part("deg"))
        case "d":
            inside = _joined(map(read, element.findall("e")), sign("sepChr", "|"))
            return [sign("begChr", "("), *inside, sign("endChr", ")")]
        case "nary":
            limits = *_index(part("sub")), *_power(part("sup"))
            return [sign("chr", "∫"), *limits, Piece(" "), *part("e")]
        case _:
            cells = (each for path in ("fName", "e", "mr/e") for each in element.iterfind(path))
            return _joined(map(read, cells), Piece(" "))


def bare_office_math(parent: Element) -> list[Piece]:
    """Write an RTF equation as pieces of text. Its text runs have their text in `val`,
    unformatted."""
    pieces = [Piece(parent.get("val", ""))] if parent.tag == "r" else []
    for child in parent:
        structure = child.tag in STRUCTURES
        pieces += office_math(child, bare_office_math) if structure else bare_office_math(child)
    return [GAP, *pieces, GAP] if parent.tag == "oMath" else pieces


def mathml(element: Element) -> list[Piece]:
    parts = [mathml(child) for child in element if not child.tag.startswith("annotation")]
    match element.tag, parts:
        case "mfrac", [above, below]:
            return _fraction(above, below)
        case "msup", [base, power]:
            return base + _power(power)
        case "msub" | "munder", [base, index]:
            return base + _index(index)
        case "msubsup" | "munderover", [base, index, power]:
            return base + _index(index) + _power(power)
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root(_joined(parts, GAP), [])
        case _, []:
            return [Piece((element.text or "").strip())]
        case _:
            return _joined(parts, Piece(" ") if element.tag in ("mtable", "mtr") else GAP)


def mathml_line(element: Element) -> str:
    return Contents([Paragraph(mathml(element))]).document("").text.strip()


def _fraction(above: list[Piece], below: list[Piece]) -> list[Piece]:
    return [GAP, *_grouped(above), Piece("/"), *_grouped(below), GAP]


def _root(base: list[Piece], degree: list[Piece]) -> list[Piece]:
    return [*_power(degree), Piece("√"), *_grouped(base), GAP]


def _power(pieces: list[Piece]) -> list[Piece]:
    if all(ord(character) in RAISED for piece in pieces for character in piece.text):
        return [*(each._replace(text=each.text.translate(RAISED)) for each in pieces), GAP]
    return [Piece("^("), *pieces, Piece(")")]


def _index(pieces: list[Piece]) -> list[Piece]:
    return [*(each._replace(kind="lowered") for each in pieces if each.text), GAP]


def _grouped(pieces: list[Piece]) -> list[Piece]:
    simple = "".join(piece.text for piece in pieces).replace(".", "").isalnum()
    return pieces if simple else [Piece("("), *pieces, Piece(")")]


def _joined(parts: Iterable[list[Piece]], between: Piece) -> list[Piece]:
    return [piece for part in parts for piece in (between, *part)][1:]
