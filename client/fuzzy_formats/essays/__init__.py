"""Finds the quotes in an essay or a model's answer."""

from fuzzy_formats.essays.kinds import is_essay
from fuzzy_formats.essays.places import line_finder
from fuzzy_formats.essays.reading import Essay, extract_quotes, read_essay

__all__ = ["Essay", "extract_quotes", "is_essay", "line_finder", "read_essay"]
