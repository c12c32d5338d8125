"""Finds the quotes in an essay or a model's answer."""

from typing import NamedTuple

from fuzzy_engine.sources.documents import Document
from fuzzy_formats.essays.marks import extract_quotes, line_finder, unclosed_lines
from fuzzy_formats.lists import Place, Quote

__all__ = ["Essay", "extract_quotes", "line_finder", "read_essay", "unclosed_lines"]


class Essay(NamedTuple):
    quotes: list[Quote]  # to be checked, in reading order
    set_apart: list[Quote]  # titles and scare quotes of a few words
    unchecked: list[Quote]  # seen, but not checkable; `error` says why


def read_essay(document: Document) -> Essay:
    quotes = extract_quotes(document.text)
    lines = unclosed_lines(document.text, quotes)
    open_ = [Quote("", str(n), place=Place(0, 0, n), error="has no closing mark") for n in lines]
    return Essay(quotes, [], open_)
