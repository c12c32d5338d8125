"""Tells a reader, who may see only part of the corpus, what was skipped."""

from collections.abc import Sequence

from fuzzy_core.display import counted
from fuzzy_core.results import Status, Unread
from fuzzy_documents.globs import source_matcher
from fuzzy_documents.skips import stands_for


def count_skipped(status: Status) -> int:
    """The number of skipped files and records, with those that are counted but not listed."""
    return sum(map(stands_for, status.skipped))


def describe_unread(unread: Unread) -> str:
    """A clause that says how many files or records could not be read, with the first example."""
    clause = f"{counted(unread.total, 'file or record', 'files or records')} could not be read"
    if not unread.examples:
        return clause
    first = unread.examples[0]
    return (
        f"{clause}, {'such as' if unread.total > 1 else 'namely'} {first.source} ({first.reason})"
    )


def naming_only(status: Status, glob: str, where: Sequence[str]) -> Status:
    """Without the names that lie beyond `glob`. A skipped file has no fields to pass `where`."""
    if where:
        return status._replace(skipped=[], notices=[])
    if not glob:
        return status
    matches = source_matcher(glob)
    return status._replace(
        skipped=[each for each in status.skipped if matches(each.source)],
        notices=[each for each in status.notices if matches(each.source)],
    )
