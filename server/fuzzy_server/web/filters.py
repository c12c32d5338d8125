"""Conditions on documents' fields, as rows of a form. `parts.filter_box` draws them."""

from collections.abc import Mapping
from contextlib import suppress

from fuzzy_core.errors import FuzzyError
from fuzzy_core.queries import MOST_CONDITIONS
from fuzzy_server.web.context import client

TESTS = {
    "=": "is",
    "!=": "is not",
    ">=": "is from",
    "<=": "is up to",
    ">": "is after",
    "<": "is before",
}
_PARTS = ("field", "test", "value")
# A form is worth showing without its list of fields, if the server is slow to give that.
_PATIENCE_SECONDS = 2.0

Row = tuple[str, str, str]


def conditions(values: Mapping[str, str]) -> tuple[str, ...]:
    """Turn the form's filter rows into conditions for a request's `where`."""
    return tuple(f'{field}{test}"{value}"' for field, test, value in rows(values))


def carried(values: Mapping[str, str]) -> dict[str, str]:
    """Pick out the form fields that hold the filter, to pass on in a link or a draft."""
    return {
        f"{name}{number}": part
        for number, row in enumerate(rows(values))
        for name, part in zip(_PARTS, row, strict=True)
    }


def rows(values: Mapping[str, str]) -> list[Row]:
    """List the filter's rows that are filled in, each as a field, a test and a value."""
    found = []
    for number in range(MOST_CONDITIONS):
        field, test, value = (values.get(f"{name}{number}", "").strip() for name in _PARTS)
        if field and value:
            found.append((field, test if test in TESTS else "=", value))
    return found


def field_names() -> list[str]:
    """List the fields that the filter can offer, with "date" first. Give none on a failure."""
    with suppress(FuzzyError):
        names = client(_PATIENCE_SECONDS).describe(with_fields=True).field_names
        return sorted(names, key=lambda name: (name != "date", name))
    return []
