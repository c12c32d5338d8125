"""Decides a command's exit status, so that "nothing found" is said only if all was read."""

import argparse
import logging
from typing import NamedTuple

from fuzzy_client.console.programs import TROUBLE

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """A command's exit status, and whether any of its queries or quotes found nothing."""

    status: int
    empty: bool  # whether nothing was found for some query or quote


def settled_status(outcome: int | Outcome, arguments: argparse.Namespace) -> int:
    """The command's exit status, or 2 if it found nothing where some files were not read."""
    status, empty = outcome if isinstance(outcome, Outcome) else (outcome, outcome == 1)
    if not (empty and arguments.client and "source" in arguments):
        return status
    unread = arguments.client.unread(source=arguments.source, where=arguments.where)
    if not unread.total:
        return status
    from fuzzy_client.answers.statuses import describe_unread

    log.error(
        "the answer is incomplete: %s. `status` lists what was skipped, and --exclude leaves a "
        "file out of the corpus",
        describe_unread(unread),
    )
    return TROUBLE
