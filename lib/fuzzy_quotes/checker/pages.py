"""Checks whether a passage is on the printed pages that a citation gives."""

import re
from typing import Literal

_RANGE = re.compile(r"([\w.]+?)(?:\s*[-–—‑]+\s*(\w+)|\s*(ff?)\.?)?\s*(?:[,;]|$)")
# How many pages "212 f." and "212 ff." may run on.
_FOLLOWING = {"": 0, "f": 1, "ff": 10}


def attribute_pages(
    cited: str, first: str, last: str
) -> Literal["", "cited", "elsewhere", "unknown"]:
    """Say whether a passage that is printed on pages `first` to `last` is on the `cited` pages.

    Citing either page is enough. The answer is "" if no page is cited, and "unknown" if the source
    has no printed page numbers.
    """
    if not cited.strip():
        return ""
    if not (first or last):
        return "unknown"
    ranges = _RANGE.findall(cited.lower())
    found = any(_holds(label.lower(), *each) for each in ranges for label in (first, last))
    return (
        "cited" if found or cited.strip().lower() in (first.lower(), last.lower()) else "elsewhere"
    )


def _holds(label: str, start: str, end: str, following: str) -> bool:
    """Whether the page `label` lies in a cited range, such as "212-14" or "212 ff."."""
    if not (start.isdecimal() and label.isdecimal() and (end or start).isdecimal()):
        return bool(label) and label in (start, end)
    end = start[: max(len(start) - len(end), 0)] + end  # "212-14"
    return int(start[-9:]) <= int(label[-9:]) <= int(end[-9:]) + _FOLLOWING[following]
