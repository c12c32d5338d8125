"""Formats a document's fields, such as its title, author and date, as one line for people."""

from collections.abc import Mapping

_FIRST = ("title", "author", "date")
_MOST_FIELDS, _LONGEST_VALUE = 6, 80


def byline(fields: Mapping[str, str], without: str = "") -> str:
    """Join a document's first few fields into one line, leaving out the one named `without`.

    The result is not escaped; that is the caller's job.
    """
    names = sorted(fields.keys() - {without}, key=lambda name: ((*_FIRST, name).index(name), name))
    shown = [f"{name}: {_clipped(fields[name])}" for name in names[:_MOST_FIELDS]]
    if len(names) > _MOST_FIELDS:
        shown.append(f"{len(names) - _MOST_FIELDS} more")
    return " · ".join(shown)


def _clipped(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else value[: _LONGEST_VALUE - 1] + "…"
