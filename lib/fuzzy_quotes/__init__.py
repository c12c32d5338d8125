"""Finds the quotes and citations of an essay, gives each a verdict, and writes the reports."""
