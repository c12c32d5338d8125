"""Takes running heads and feet, and page numbers, out of the body."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from fuzzy_documents.furniture import Furniture, Margin, find_furniture
from fuzzy_documents.readers.pdf.lines import Line, Page

_MOST_ROWS = 3
_SET_APART = 1.5  # the distance between baselines, in sizes of type, that parts a head from text


def take_furniture(pages: Sequence[Page], size: float) -> None:
    labels = [page.label for page in pages]
    # Some programs label every sheet by its position, whatever is printed on it.
    positional = all(label == str(number) for number, label in enumerate(labels, 1))
    folios = [""] * len(pages)
    for top in (True, False):
        edges = [_outer_rows(page.body, size, top=top) for page in pages]
        margins = [[_margin(row) for row in rows] for rows in edges]
        _settle_places(margins)
        found = find_furniture(margins)
        _add_by_place(found, margins, labels)
        for number, page in enumerate(pages):
            for row, margin, each in zip(
                edges[number], margins[number], found[number], strict=False
            ):
                page.body = [piece for piece in page.body if piece not in row]
                if top:
                    page.heads.append((each.kind, margin.text))
                else:
                    page.feet.insert(0, (each.kind, margin.text))
                folios[number] = folios[number] or each.folio
    _take_moved_folios(pages, folios, size)
    for page, folio in zip(pages, folios, strict=True):
        page.label = (folio or page.label) if positional else (page.label or folio)
    _fill_labels(pages)


def _take_moved_folios(pages: Sequence[Page], folios: list[str], size: float) -> None:
    """Find page numbers that are at the foot on one page only, as on a chapter's first page."""
    for number, (page, following) in enumerate(zip(pages, folios[1:], strict=False)):
        if not folios[number] and following.isdecimal():
            for first, *others in _outer_rows(page.body, size, top=False)[:1]:
                if not others and first.text == str(int(following) - 1):
                    page.body.remove(first)
                    page.feet.insert(0, ("number", first.text))
                    folios[number] = first.text


def _outer_rows(pieces: list[Line], size: float, *, top: bool) -> list[list[Line]]:
    """Return the rows at a page's top or bottom that may be a running head or a page number.

    They must be set apart from the rest by a gap, or end with a lone number.
    """
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=attrgetter("y"), reverse=top):
        if rows and rows[-1][0].is_level_with(piece):
            rows[-1].append(piece)
        elif len(rows) > _MOST_ROWS:
            break
        else:
            rows.append([piece])
    apart = 0
    for depth, row in enumerate(rows[:_MOST_ROWS], 1):
        # A title or a footnote may count up with the pages too.
        if any(each.size > 1.35 * size or _starts_raised(each) for each in row):
            break
        last = depth == len(rows) or (len(row) == 1 and row[0].text.isdecimal())
        if last or abs(row[0].y - rows[depth][0].y) > _SET_APART * row[0].size:
            apart = depth
    return rows[:apart]


def _starts_raised(piece: Line) -> bool:
    return piece.spans[0].role == "raised"


def _margin(row: list[Line]) -> Margin:
    text = " ".join(piece.text for piece in sorted(row, key=attrgetter("left")))
    return Margin(text, round(row[0].y))


def _settle_places(margins: list[list[Margin]]) -> None:
    """Give margin lines at nearly the same height the same place, since a scan's heights vary."""
    heights = Counter(margin.place for own in margins for margin in own)
    settled: dict[object, int] = {}
    for height, _ in heights.most_common():
        if height not in settled and isinstance(height, int):
            for near in range(height - 5, height + 6):
                settled.setdefault(near, height)
    for own in margins:
        own[:] = [Margin(text, settled[place]) for text, place in own]


def _add_by_place(
    found: list[list[Furniture]], margins: list[list[Margin]], labels: list[str]
) -> None:
    """Add to `found` each outer line that is the page's label, or is where most pages have a
    head."""
    places = Counter(own[0].place for own, known in zip(margins, found, strict=True) if known)
    for known, own, label in zip(found, margins, labels, strict=True):
        if own and not known:
            if own[0].text == label:
                known.append(Furniture("number", label))
            elif places[own[0].place] >= max(3, 0.6 * len(margins)):
                known.append(Furniture("head"))


def _fill_labels(pages: Sequence[Page]) -> None:
    """Number the pages that print no number, where the pages before and after them imply one."""
    known = [(at, int(page.label)) for at, page in enumerate(pages) if page.label.isdecimal()]
    for (first, low), (last, high) in pairwise(known):
        if last - first == high - low:
            for at in range(first + 1, last):
                pages[at].label = pages[at].label or str(low + at - first)
