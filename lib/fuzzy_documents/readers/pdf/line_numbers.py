"""Takes the line numbers of a draft, a transcript or a poem out of the body."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fuzzy_documents.readers.pdf.lines import Line, Page

_STEPS = (1, 2, 5, 10)
_FEWEST_NUMBERS, _FEWEST_LINES, _RULED_LINES = 3, 12, 20


def take_line_numbers(pages: Sequence[Page]) -> None:
    """Move the line numbers in each page's margin out of the body, onto the lines that they number.

    They must stand in a strip of their own and count the lines, so a table's first column stays.
    Once one page proves that, strips at the same place on other pages are accepted too.
    """
    strips = [(page, strip) for page in pages for strip in _strips(page.body)]
    proven = [strip[-1] for page, strip in strips if _counts_lines(strip, page.body)]
    for page, strip in strips:
        if _ascends(strip) and any(strip[-1].overlaps(each) for each in proven):
            rest = [piece for piece in page.body if piece not in strip]
            for number in strip if rest else ():
                min(rest, key=lambda each: _distance(number, each)).numbers += number.text + " "
            page.body = rest or page.body


def _strips(pieces: list[Line]) -> Iterator[list[Line]]:
    """Yield each vertical strip of numbers, top down, that has no other text above or below it."""
    figures = [each for each in pieces if each.text.isdecimal() and len(each.text) < 6]
    while figures:
        strip = [each for each in figures if each.overlaps(figures[0])]
        figures = [each for each in figures[1:] if each not in strip]
        if strip:
            strip.sort(key=lambda each: -each.y)
            if not any(each.overlaps(strip[-1]) and each not in strip for each in pieces):
                yield strip


def _step(strip: list[Line]) -> int:
    """Return the usual step (1, 2, 5 or 10) between a strip's numbers, or 0 if there is none."""
    steps = [int(b.text) - int(a.text) for a, b in pairwise(strip)]
    return next((each for each in _STEPS if steps.count(each) >= max(0.7 * len(steps), 1)), 0)


def _ascends(strip: list[Line]) -> bool:
    return bool(_step(strip)) or all(int(each.text) % 5 == 0 for each in strip)


def _counts_lines(strip: list[Line], pieces: list[Line]) -> bool:
    step, prose = _step(strip), [piece for piece in pieces if piece.is_prose]
    if len(strip) < _FEWEST_NUMBERS or not step or not prose:
        return False
    beside = min(prose, key=lambda each: _distance(strip[len(strip) // 2], each))
    column = [each for each in pieces if each.overlaps(beside) and each not in strip]
    heights = {round(each.y + each.size / 2) for each in column}
    counts = [sum(b.y < y - beside.size < a.y for y in heights) for a, b in pairwise(strip)]
    if step * len(strip) < _FEWEST_LINES:  # too few to tell, unless they are one sentence
        one_sentence = not column[0].runs_on and _wrapped(column) == len(column) - 1
        return one_sentence and set(counts) == {step}
    if step > 1:
        return 2 * counts.count(step) > len(counts)
    # Pleading paper is numbered evenly down the sheet, however its lines are spaced.
    pitches = [a.y - b.y for a, b in pairwise(strip)]
    ruled = len(strip) >= _RULED_LINES and max(pitches) < 1.1 * min(pitches)
    if not ruled and 5 * sum(count > 1 for count in counts) > len(counts):
        return False
    return len(pieces) - len(strip) <= 3 * len(prose) and 4 * _wrapped(column) >= len(column)


def _wrapped(column: list[Line]) -> int:
    """Count the lines that continue a sentence from a line too full to hold their first word."""
    edge = max(line.right for line in column)
    return sum(
        b.runs_on and edge - a.right < 0.6 * b.size * (len(b.text.split()[0]) + 1)
        for a, b in pairwise(column)
    )


def _distance(number: Line, line: Line) -> float:
    return 20 * abs(line.y - number.y) + abs(line.left - number.left)
