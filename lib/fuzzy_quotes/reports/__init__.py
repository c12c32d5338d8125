"""Writes the results of checking a manuscript's quotes as an HTML or DOCX report."""

from fuzzy_quotes.reports.docx import docx_report
from fuzzy_quotes.reports.html import html_report

__all__ = ["docx_report", "html_report"]
