"""Writes the file of `verify --report`."""

import argparse
from pathlib import Path

from fuzzy_client import InvalidInputError
from fuzzy_client.files.saving import save_file
from fuzzy_quotes.findings import Review


def check_report(arguments: argparse.Namespace) -> None:
    """Refuse a `--report` path that cannot be written, before the long work of checking starts."""
    report, file = arguments.report, Path(arguments.file)
    if report.suffix.lower() not in (".html", ".htm", ".docx"):
        raise InvalidInputError("--report must end in .html or .docx")
    if not report.parent.is_dir():
        raise InvalidInputError(f"cannot write {report}: its folder does not exist")
    if report.exists() and file.exists() and report.samefile(file):
        raise InvalidInputError("--report would overwrite FILE; give it another name")
    if report.suffix.lower() == ".docx" and not (
        arguments.extract and file.suffix.lower() == ".docx"
    ):
        raise InvalidInputError("a .docx report is a copy of a .docx FILE, checked with --extract")


def write_report(review: Review, arguments: argparse.Namespace) -> None:
    """Save the review as an HTML page, or as a copy of the DOCX essay with comments."""
    from fuzzy_quotes.reports import docx_report, html_report

    if arguments.report.suffix.lower() == ".docx":
        content = docx_report(review, Path(arguments.file).read_bytes())
    else:
        content = html_report(review).encode(errors="replace")
    save_file(arguments.report, content)
