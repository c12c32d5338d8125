"""Parses and tests a `--where` condition on a document's field, such as `date>=1850`."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from fuzzy_core import dates
from fuzzy_core.errors import InvalidInputError

_CONDITION = re.compile(r"([^<>=!]+)(!=|<=|>=|==?|<|>)(?![<>=])(.*)", re.DOTALL)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[ \xa0\u202f'’]\d{3})+(?:[.,]\d+)?")
_NO_SPACES = str.maketrans("", "", " \xa0\u202f'’")
# Spreadsheets and word processors curl these as they are typed.
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d{1,4})?")
_SHORT = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d$")  # a date with no century
LIST_SEPARATOR = "; "


class Condition:
    """One parsed condition: a field's `name`, an operator and a value to compare with."""

    def __init__(self, text: str) -> None:
        if not (parts := _CONDITION.fullmatch(text)) or not parts[1].strip():
            raise InvalidInputError(
                f"the condition {text!r} needs a field, one of = != < <= > >=, and a value, "
                "as in 'date>=1850'; in a shell, put it in quotation marks"
            )
        self.name, self._operator, value = folded(parts[1]), parts[2], parts[3].strip()
        if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        value = dates.tidied(value) if self.name == "date" and ":" not in value else value
        self._text, self._number, found = folded(value), _number(value), dates.readings(value)
        self._dates = dates.span(found[0]) if found else None
        if len(found) > 1:
            either = " or ".join(map(dates.written, found))
            raise InvalidInputError(f"the date in {text!r} is ambiguous; write {either}")
        ordering = self._operator[0] in "<>"
        if ordering and not value:
            raise InvalidInputError(f"the condition {text!r} has no value to compare with")
        if self.name == "date" and not found and (ordering or _SHORT.match(value)):
            raise InvalidInputError(f"{value!r} is no date; {dates.ADVICE}")

    def holds(self, value: str) -> bool:
        """Whether a field's value meets this condition. Pass "" if the document lacks the field."""
        if self._operator[0] in "<>":
            return bool(value) and self._compare(value)
        items = {value, *filter(None, value.split(LIST_SEPARATOR))}
        equal = any(folded(item) == self._text or self._compare(item) for item in items)
        return equal != (self._operator == "!=")

    def _compare(self, value: str) -> bool:
        """Compare a field's value with the condition's, as dates, numbers or text.

        A date such as 1850 covers a period, and passes only if the whole period does.
        """
        if not (spans := self._spans(value)):
            return False
        (first, last), (start, end) = spans
        match self._operator:
            case "<":
                return bool(last < start)
            case "<=":
                return bool(last <= end)
            case ">":
                return bool(first > end)
            case ">=":
                return bool(first >= start)
        return bool(start <= first and last <= end)

    def _spans(self, value: str) -> tuple[tuple[Any, Any], tuple[Any, Any]] | None:
        """Give the lowest and highest meaning of the field's value, and of the condition's.

        Gives None if the two cannot be compared, as a word and a number cannot.
        """
        if self._dates and (found := dates.readings(value)):
            spans = sorted(map(dates.span, found))
            return (spans[0][0], spans[-1][1]), self._dates
        if self._number is not None and not (self._dates and self.name == "date"):
            number = _number(value)
            return None if number is None else ((number, number), (self._number, self._number))
        return None if self._dates else ((folded(value),) * 2, (self._text,) * 2)


def folded(text: str) -> str:
    """Normalise text for comparing, so that case, spacing and curly quotes make no difference."""
    text = " ".join(text.split()).casefold()
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_STRAIGHT)


def _number(text: str) -> Decimal | None:
    if _GROUPED.fullmatch(text):
        return Decimal(text.replace(",", ""))
    if _SPACED.fullmatch(text):
        text = text.translate(_NO_SPACES)
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
