"""Finds the quotes in an essay or a model's answer."""

from fuzzy_quotes.essays.kinds import is_essay
from fuzzy_quotes.essays.places import line_finder
from fuzzy_quotes.essays.reading import Essay, extract_quotes, read_essay

__all__ = ["Essay", "extract_quotes", "is_essay", "line_finder", "read_essay"]
