"""A review of a manuscript's quotes, as a file to hand over."""

from fuzzy_quotes.reports.docx import docx_report
from fuzzy_quotes.reports.html import html_report

__all__ = ["docx_report", "html_report"]
