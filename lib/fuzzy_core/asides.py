"""Takes the asides out of a text, for comparing it or for showing it."""

from collections.abc import Collection, Iterable, Iterator

from fuzzy_core.results import Aside, Match

SEARCHED_APART = frozenset({"note", "head"})
# What the index passes over. Plain text keeps its furniture there.
UNINDEXED = SEARCHED_APART | {"marker", "number", "markup"}
# Stands for each character of an aside. It is white space that no document needs.
BLANK = "\x1f"


def outermost(asides: Iterable[Aside]) -> Iterator[Aside]:
    """Those that have text, and lie in no other. A note may have asides of its own."""
    done = 0
    for aside in asides:
        if done <= aside.start < aside.end:
            done = aside.end
            yield aside


def blanked(
    text: str, asides: Iterable[Aside], offset: int = 0, kinds: Collection[str] | None = None
) -> str:
    """`text`, which starts at `offset` of its document, with `BLANK` for the asides of `kinds`."""
    parts, done = list[str](), 0
    for aside in outermost(each for each in asides if kinds is None or each.kind in kinds):
        start, end = max(aside.start - offset, 0), min(aside.end - offset, len(text))
        if start < end:
            parts += text[done:start], BLANK * (end - start)
            done = end
    return "".join([*parts, text[done:]]) if parts else text


def closed_up(text: str) -> str:
    """Blanked text with its blanks gone, but for a space where two words would touch."""
    if BLANK not in text:
        return text
    first, *rest = filter(None, f"\0{text}\0".split(BLANK))
    parts = [first]
    for part in rest:
        if parts[-1][-1].isalnum() and part[0].isalnum():
            parts.append(" ")
        parts.append(part)
    return "".join(parts)[1:-1]


def as_read(match: Match) -> Match:
    """For people: its three texts without their asides, so that its spans no longer fit them."""
    if not match.asides:
        return match
    places = (
        (match.before, match.start - len(match.before)),
        (match.excerpt, match.start),
        (match.after, match.end),
    )
    before, excerpt, after = (closed_up(blanked(text, match.asides, at)) for text, at in places)
    return match._replace(before=before, excerpt=excerpt, after=after, asides=())


def pages_of(match: Match) -> str:
    """Such as "p. 212" or "pp. 212-213" where the printed page is known, or else "page 3"."""
    first, last = match.page_label, match.end_page_label
    if first and last not in ("", first):
        return f"pp. {first}–{last}"
    return page_name(first, match.page)


def page_name(label: str, sheet: int = 1) -> str:
    return f"p. {label}" if label else f"page {sheet}" if sheet > 1 else ""
