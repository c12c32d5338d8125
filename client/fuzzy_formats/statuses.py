"""Narrows a status for a reader who may see only part of the corpus."""

from collections.abc import Sequence

from fuzzy_engine.sources.globs import source_matcher
from fuzzy_protos.results import Status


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
