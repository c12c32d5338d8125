"""Parses dates in the forms that catalogues use.

A `Date` is a tuple of the parts that were given, from the year down, such as (1850, 3).
"""

import re
from datetime import datetime

Date = tuple[int, ...]

_TIME = (
    r"(?:(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([AP]M)? ?(?:Z|UTC|GMT|[-+][\d:]{2,5})?)?"
)
_YEAR_FIRST = re.compile(
    rf"(\d{{4}})(?:[-/](\d\d?)|([-/.])(\d\d?)\3(\d\d?){_TIME})?", re.IGNORECASE
)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}){_TIME}", re.IGNORECASE)
_DAY = r"(?:(\d\d?)(?:st|nd|rd|th|\.)?,?[- ])?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_IN_WORDS = re.compile(
    rf"{_WEEKDAY}{_DAY}([a-z]{{3,9}})\.?,?[- ]{_DAY}(\d{{4}}){_TIME}", re.IGNORECASE
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_DAY_IN_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_ZONED = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[-+][\d:]+)$")
ADVICE = "write 1850, 1850-03 or 1850-03-04"
_EARLIEST, _LATEST = (1, 1, 1, 0, 0, 0), (9999, 12, 31, 23, 59, 59)


def readings(text: str) -> list[Date]:
    """List the dates that a text may mean: none, one, or two if day and month could be swapped."""
    found: list[Date] = []
    if _DAY_IN_ISO.fullmatch(text):  # a filter may read one for every document
        day_only = int(text[:4]), int(text[5:7]), int(text[8:])
        return [day_only] if _exists(day_only) else []
    if parts := _YEAR_FIRST.fullmatch(text):
        year, lone_month, _, month, day, *time = parts.groups()
        found = [_numbers(year, lone_month or month, day) + _time(*time)]
    elif parts := _YEAR_LAST.fullmatch(text):
        first, mark, second, year, *time = parts.groups()
        # In a date written with dots, the day always comes first.
        orders = [(second, first), (first, second)][: 1 if mark == "." else 2]
        found = [_numbers(year, *order) + _time(*time) for order in orders]
    elif parts := _IN_WORDS.fullmatch(text):
        before, name, after, year, *time = parts.groups()
        day = before or after
        found = [
            _numbers(year, str(number), day) + (_time(*time) if day else ())
            for number, month in enumerate(_MONTHS, 1)
            if month.startswith(name.lower()) and not (before and after)
        ]
    return list(filter(_exists, dict.fromkeys(found)))


def tidied(text: str) -> str:
    """Rewrite the value of a date field in ISO form, or return it as it is if it is unclear.

    Since it is known to be a date, numbers such as 1850.0, 850 and 18500304 are read as dates too.
    """
    if parts := re.fullmatch(r"(?:(\d{3,4})|(\d{4})(\d\d)(\d\d))(?:[.,]0+)?", text):
        found = list(filter(_exists, [_numbers(*parts.groups())]))
    elif text[:4].isdigit() and _ZONED.search(text):
        return text
    else:
        # Spreadsheets add a time of midnight to a plain date, so that time is dropped.
        found = [each if any(each[3:]) else each[:3] for each in readings(text)]
    return written(found[0]) if len(found) == 1 else text


def span(date: Date) -> tuple[Date, Date]:
    """Give the first and last second of the period that a date covers, such as a year or a day."""
    last = date + _LATEST[len(date) :]
    while len(date) == 2 and not _exists(last):
        last = (*last[:2], last[2] - 1, *last[3:])
    return date + _EARLIEST[len(date) :], last


def written(date: Date) -> str:
    """Format a date in ISO 8601, in which dates sort correctly as text."""
    forms = "{:04}", "-{:02}", "-{:02}", "T{:02}", ":{:02}", ":{:02}"
    return "".join(forms[: len(date)]).format(*date)


def _numbers(*parts: str | None) -> Date:
    return tuple(int(part) for part in parts if part)


def _time(hour: str | None, minute: str | None, second: str | None, half: str | None) -> Date:
    if hour and half:
        hour = str(int(hour) % 12 + (12 if half.upper() == "PM" else 0))
    return _numbers(hour, minute, second)


def _exists(date: Date) -> bool:
    try:
        year, month, day, hour, minute, second = date + _EARLIEST[len(date) :]
        return bool(datetime(year, month, day, hour, minute, second))
    except ValueError:
        return False
