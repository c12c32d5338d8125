"""Reads a call's stream of messages, and closes it when the reader stops."""

import warnings
from contextlib import closing

from fuzzy_client.answers.lists import Answer, BatchedAnswer
from fuzzy_core import results
from fuzzy_core.errors import PartialAnswerWarning
from fuzzy_core.progress import ProgressReport
from fuzzy_core.streams import Stream
from fuzzy_protos.methods import Given


def follow(updates: Stream[Given], task: str, progress: ProgressReport) -> list[Given]:
    """Read a stream of updates to its end, reporting each one's progress, and return them all."""
    seen = []
    with closing(updates):
        for update in updates:
            progress(task, update.done, update.total)  # type: ignore[attr-defined]
            seen.append(update)
    return seen


def collect(answers: Stream[BatchedAnswer], context: bool) -> Stream[Answer]:
    """Turn each phrase's batches of columns into an `Answer` with a list of matches."""
    with closing(answers):
        for answer in answers:
            yield answer.collect(context=context)


def flatten(batches: Stream[results.MatchBatch], context: bool) -> Stream[results.Match]:
    """Yield the matches of each batch in turn, with a warning if the answer is partial."""
    with closing(batches):
        for batch in batches:
            if batch.missing_shards:
                warnings.warn(PartialAnswerWarning(batch.missing_shards), stacklevel=2)
            yield from batch.matches(context=context)
