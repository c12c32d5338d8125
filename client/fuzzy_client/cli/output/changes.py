"""Prints what `add` and `remove` did."""

import logging
import sys
from collections.abc import Iterable

from fuzzy_client.cli.output.records import record_writer
from fuzzy_client.cli.output.styles import Painter
from fuzzy_core.display import counted
from fuzzy_core.results import Change

log = logging.getLogger(__name__)


def write_changes(changes: Iterable[Change], output_format: str) -> None:
    if output_format in ("jsonl", "csv"):
        write = record_writer(output_format, Change._fields)
        for change in changes:
            write(change.to_dict())
        return
    paint = Painter(sys.stdout)
    for change in changes:
        source, outcome, reason = change.source, change.outcome, change.reason
        if reason and outcome in ("added", "replaced"):
            log.warning("%s %s", source, reason)
        if outcome == "notice":
            log.warning("%s %s", source, reason)
        elif outcome == "skipped":
            log.warning("skipped %s: %s", source, reason)
        elif outcome == "missing":
            advice = f"there is no source {source}; give it as a search shows it"
            log.warning("%s", f"{source} {reason}" if reason else advice)
        elif output_format == "plain":
            print(outcome, paint(source), sep="\t")
        else:
            records = f" ({counted(change.documents, 'document')})" if change.documents > 1 else ""
            print(outcome.capitalize(), paint(source, "source") + records)
